"""A piece for the eye, and for the ear."""

import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from common.lang.en.rewrite import to_caption, to_spoken
from tests.support.talk import table

SPOKEN = """
Low -4°F, wind 10-15 mph => Low minus four degrees Fahrenheit, wind ten to fifteen miles per hour
sunrise 7:05, add 3/4 tsp => sunrise seven oh five, add three quarters of a teaspoon
costs $4.05 => costs four dollars and five cents
Henry VIII died in 1547. => Henry the Eighth died in fifteen forty-seven.
Dr. Lee is 5 km away on the 22nd. => Doctor Lee is five kilometers away on the twenty-second.
John 3:16 => John chapter three, verse sixteen
1 John 4:7-8 => First John chapter four, verses seven to eight
Psalm 23:1 => Psalm twenty-three, verse one
Meet John at 3:16. => Meet John at three sixteen.
May I go? The part I like is Malcolm X. => May I go? The part I like is Malcolm X.
Elizabeth I was queen. => Elizabeth the First was queen.
World War II => World War two
A carrot has vitamin A in it. => A carrot has vitamin eigh in it.
It's 12:00 PM, not 3:00. => It's twelve P-M, not three o'clock.
3-4 p.m. today => three to four P-M today
March 1st, 2027 => March first, twenty twenty-seven
on 2006-08-05 => on August fifth, two thousand six
the 25th of Dec => the twenty-fifth of December
You may 2 times. => You may two times.
the 1980s => the nineteen eighties
1547 people => one thousand five hundred and forty-seven people
in 1547 kings died => in fifteen forty-seven kings died
£1.01 and $0.50 => one pound and one penny and fifty cents
$2.5 million => two point five million dollars
a 5 km walk and a $5 bill => a five kilometer walk and a five dollar bill
1½ cups => one and a half cups
5² and 10 m² => five squared and ten square meters
10-4=6 => ten minus four equals six
100 km/h => one hundred kilometers per hour
3.05% => three point zero five percent
5'3" => five foot three
Call 911 or 112. => Call nine one one or one one two.
911 people => nine hundred and eleven people
R2D2 has 5G. => R two D two has five G.
See https://www.example.org/a?b=1. => See example dot org.
Mt. Fuji, e.g. on Elm St. today => Mount Fuji, for example on Elm Street today
Cat is spelled: C, A, T. => Cat is spelled: C, A, T.
"""


def test_written_forms_become_words():
    assert [(written, to_spoken(written)) for written, _ in table(SPOKEN)] == table(SPOKEN)


@pytest.mark.parametrize(
    ("written", "shown", "spoken"),
    [
        ("It's 7:05 AM.", "It's 7:05 AM.", "It's seven oh five A-M."),
        ("## A **big** [dog](page)", "A big dog", "A big dog"),
        ("- It is *very* _hot_.", "It is very hot.", "It is very hot."),
        ("*smiles warmly* Hello! *waves*", "Hello!", "Hello!"),
        ("A cat *jumps* high.", "A cat jumps high.", "A cat jumps high."),
        ("6 * 7", "6 × 7", "six times seven"),
        ("❤️", "❤️", ""),
        ("---", "", ""),
    ],
)
def test_markup_is_gone_and_captions_keep_their_digits(written, shown, spoken):
    assert (to_caption(written), to_spoken(written)) == (shown, spoken)


def test_the_households_names_are_said_its_way():
    names = {"Siobhán": "shiv-awn", "O'Neil": "oh-kneel", "R2": r"artoo \1"}
    said = to_spoken("SIOBHÁN’s R2 met O’Neil, not R22 or Siobháns.", names)
    assert said == "shiv-awn’s artoo one met oh-kneel, not R twenty-two or Siobháns."


FRAGMENTS = [*"0123456789.,:/-$%°' x^²½٣①", "am", "km", "th", "May ", "John ", "II", "9" * 40]


@settings(deadline=None, derandomize=True, max_examples=500)
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=14).map("".join) | st.text(max_size=30))
def test_no_digit_reaches_a_voice(text):
    assert not any(map(str.isdigit, to_spoken(text)))


@pytest.mark.parametrize("unit", ["1", "1,", "1-", "1 ", "1.", "_", "*a ", "[", "$1", "1/"])
def test_a_long_piece_is_quick(unit):
    began = time.process_time()
    to_spoken(unit * (1500 // len(unit)))
    assert time.process_time() - began < 0.5
