import ast
import operator
import time
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from num2words import num2words

from services.brain.knowledge.calculator import Value, evaluate
from services.brain.language.arithmetic import read_sum
from services.brain.language.normalise import normalise
from services.brain.skill import Cannot
from tests.support.talk import table

REPLIES = """
7x8 => 7 times 8 is 56.
Watts 7 plus 8? => 7 plus 8 is 15.
Wuff is 7 plus 8? => 7 plus 8 is 15.
Log 100 times 2 => Hello there.
What's 1,200 divided by 8? => 1,200 divided by 8 is 150.
two plus three times four => 2 plus 3 times 4 is 14.
(2 + 3) * 4 => That's 20.
What is 0.1 + 0.2? => 0.1 plus 0.2 is 0.3.
What is 10/2? => 10/2 is 5.
2^6/2 => 2 to the power of 6 divided by 2 is 32.
ten divided by three => 10 divided by 3 is 3 1/3, or about 3.3333.
a third plus a sixth => 1/3 plus 1/6 is 1/2, or 0.5.
a half divided by a quarter => 1/2 divided by 1/4 is 2.
half of ten plus two => 1/2 of 10 plus 2 is 7.
What is 15% of 200? => 15 percent of 200 is 30.
What's 30% off $25? => 30 percent off 25 is $17.50.
100 plus 10 percent => 100 plus 10 percent is 110.
What percent of 80 is 20? => 20 divided by 80 is 25 percent.
two to the sixty-fourth power => 2 to the power of 64 is 18,446,744,073,709,551,616.
2 to the power of 500 => 2 to the power of 500 is about 3.2734 times 10 to the power of 150.
the square root of 16 plus 9 => The square root of 16 plus 9 is 13.
the square root of two => The square root of 2 is about 1.4142.
the cube root of negative 27 => The cube root of minus 27 is -3.
Subtract 100 from 12. => 12 minus 100 is -88.
How many times does 8 go into 2000? => 2,000 divided by 8 is 250.
the average of 2, 4 and 9 => That's 5.
seven times eight | And times two? => 56 times 2 is 112.
one divided by three | Repeat that. | Times three? => 1/3 times 3 is 1.
2 minus 5 | Square that. => That's 9.
7x8 | Add 4. | Divide that by 6. | Minus one. => 10 minus 1 is 9.
7x8 | What time is it? | And times two? => Hello there.
9 to the power of 9 to the power of 9 => That number is too big for me to work out.
1000000 factorial => That number is too big for me to work out.
0.5 to the power of 99999 => That number is too small for me to work out.
5 divided by 0 => You can't divide by zero.
0 to the power of minus 1 => You can't divide by zero.
the square root of minus 4 => A negative number has no real root like that.
What's 3 groups of 4? => 3 times 4 is 12.
What are six sevens? => 6 times 7 is 42.
How many 5s are in 20? => 20 divided by 5 is 4.
Does 7 times 8 equal 54? => 7 times 8 is 56.
How many is a dozen? => That's 12.
Is a million more than a billion? => 1,000,000,000 is bigger than 1,000,000.
Which is smaller, a half or a third? => 1/3 is smaller than 1/2.
Which is bigger, -5 or -2? => Minus 2 is bigger than minus 5.
Is 0.5 bigger than a half? => 0.5 is the same as 1/2.
Is seven an even number? => 7 is odd.
Is 10 odd or even? => 10 is even.
Is 49 a prime number? => 49 is not prime. It's 7 times 7.
Is 2 prime? => 2 is prime.
Is 1 prime? => 1 is not prime.
What comes after ninety nine? => The number after 99 is 100.
What number comes before 20? => The number before 20 is 19.
How many zeros are in a million? => 1,000,000 has 6 zeros.
Round 25 to the nearest 10. => 25 rounds to 30.
Is 5 plus 3 more than 9? => 9 is bigger than 5 plus 3.
Count from 1 to 3 backwards. => 3, 2, 1.
Count to five. => 1, 2, 3, 4, 5.
Count backwards from 5. => 5, 4, 3, 2, 1.
Count from 12 down to 9. => 12, 11, 10, 9.
Can you count by twos to ten? => 2, 4, 6, 8, 10.
Count in 5s. => 5, 10, 15, 20, 25, 30, 35, 40, 45, 50.
Count to a million. => That would take too long. I can count 100 numbers at a time.
"""
WORDS = {"+": "plus", "-": "minus", "*": "times", "/": "divided by"}
OPERATORS = {ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul}
SEEDED = settings(deadline=None, derandomize=True, max_examples=300)


async def test_a_times_table_goes_up_to_twelve(talk):
    rows = (await talk.reply("Say the seven times table.")).split(". ")
    assert (len(rows), rows[0], rows[-1]) == (12, "1 times 7 is 7", "12 times 7 is 84.")


async def test_sums_are_answered(talk):
    assert [(asked, await talk.reply(asked)) for asked, _ in table(REPLIES)] == table(REPLIES)


@pytest.mark.parametrize(
    ("question", "reason"),
    [("1+" * 700 + "1", "too long"), ("(" * 60 + "1" + ")" * 60, "layers")],
    ids=["long", "deep"],
)
async def test_a_sum_past_the_limits_is_refused(talk, question, reason):
    answer = await talk.ask(question)
    assert (answer.ok, answer.problem, reason in answer.text) == (False, None, True)


def as_python_reads_it(node):
    if isinstance(node, ast.Constant):
        return Fraction(node.value)
    operate = OPERATORS.get(type(node.op), operator.truediv)
    return operate(as_python_reads_it(node.left), as_python_reads_it(node.right))


@SEEDED
@given(
    st.integers(0, 10**6),
    st.lists(st.tuples(st.sampled_from("+-*/"), st.integers(1, 10**4)), max_size=6),
)
def test_any_sum_is_exact_and_the_same_said_or_written(first, steps):
    written = str(first) + "".join(f" {sign} {number}" for sign, number in steps)
    said = num2words(first) + "".join(f" {WORDS[sign]} {num2words(n)}" for sign, n in steps)
    right = Value(as_python_reads_it(ast.parse(written, mode="eval").body))
    assert [evaluate(read_sum(normalise(form)).tree) for form in (written, said)] == [right] * 2


NUMBERS = st.sampled_from(["0", "1", "9", "0.5", "999999999", "1/999999999", "9" * 300, "pi"])
WILD = st.recursive(
    NUMBERS,
    lambda sums: (
        st.tuples(sums, st.sampled_from("^*/-"), sums).map("( {0[0]} ) {0[1]} ( {0[2]} )".format)
        | sums.map("( {} ) factorial".format)
        | sums.map("999999999th root ( {} )".format)
    ),
    max_leaves=8,
)


@SEEDED
@given(WILD)
def test_any_sum_ends_quickly_with_a_value_or_a_reason(text):
    began = time.thread_time()
    try:
        assert abs(evaluate(read_sum(text).tree).number) < 2**1024
    except Cannot as reason:
        assert str(reason).endswith(".")
    assert time.thread_time() - began < 0.25
