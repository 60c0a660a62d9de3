"""Numbers as people say them, and as Whisper writes them."""

from fractions import Fraction

from hypothesis import given, settings
from hypothesis import strategies as st
from num2words import num2words

from services.brain.language.normalise import normalise
from tests.support.talk import table

SEEDED = settings(deadline=None, derandomize=True, max_examples=300)

FORMS = """
7x8 => 7 x 8
7 x 8. => 7 x 8
1,200 divided by 8 => 1200 divided by 8
a 12-minute timer => a 12 minute timer
1.5 hours => 1.5 hours
6.45 a.m. => 6:45 am
Um, hey Inglenook, what’s today’s date, please? => what is today date
two and a half minutes => 5/2 minutes
three quarters of an hour => 3/4 of an hour
1 1/2 hours => 3/2 hours
1½ cups => 3/2 cups
5² => 5 ^ 2
$2.50 at 15% => 2.50 dollars at 15 percent
half a million => 500000
one point five million => 1500000
two dozen => 24
nineteen hundred and five => 1905
between two hundred and three hundred => between 200 and 300
a hundred and two thirds => 302/3
three sixteen => 3 16
twenty, one => 20 1
seven oh five => 7 05
a thirty second timer => a 30 second timer
the twenty second of May => the 22nd of may
May twenty-second => may 22nd
no one knows => nobody knows
"""


def test_every_way_of_saying_it_has_one_form():
    assert [(said, normalise(said)) for said, _ in table(FORMS)] == table(FORMS)


@SEEDED
@given(st.integers(0, 10**4) | st.integers(0, 10**17), st.booleans())
def test_any_whole_number_is_read_back(number, american):
    words = num2words(number)
    assert normalise(words.replace(" and ", " ") if american else words) == str(number)
    assert normalise(f"{number:,}.") == str(number)


@SEEDED
@given(st.integers(3, 10**6))
def test_any_ordinal_is_read_back(number):
    said = f"{num2words(number, to='ordinal')} of them"
    assert normalise(said) == f"{num2words(number, to='ordinal_num')} of them"


@SEEDED
@given(st.integers(0, 10**6), st.text("0123456789", min_size=1, max_size=6))
def test_any_decimal_is_read_back(whole, decimals):
    said = f"{num2words(whole)} point {' '.join(map(num2words, decimals))}"
    assert normalise(said) == normalise(f"{whole:,}.{decimals}") == f"{whole}.{decimals}"


@SEEDED
@given(st.integers(1, 9999), st.integers(2, 18), st.integers(1, 17))
def test_any_mixed_number_is_read_back(whole, above, more):
    below = min(above + more, 19)
    said = f"{num2words(whole)} and {num2words(above)} {num2words(below, to='ordinal')}s"
    assert Fraction(normalise(said)) == whole + Fraction(above, below)
