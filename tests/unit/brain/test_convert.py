import pytest

from tests.support.talk import table

REPLIES = """
How many seconds in an hour and a half? => 1.5 hours is 5,400 seconds.
How many seconds is two and a half minutes? => 2.5 minutes is 150 seconds.
three quarters of an hour in seconds => 0.75 hours is 2,700 seconds.
Convert 1 1/2 hours to seconds. => 1.5 hours is 5,400 seconds.
1.5 hours in minutes => 1.5 hours is 90 minutes.
one hour and ten minutes in minutes => 1 hour 10 minutes is 70 minutes.
What is five foot three in centimetres? => 5 feet 3 inches is 160.02 centimeters.
5'3" in cm | And in metres? => 5 feet 3 inches is 1.6002 meters.
160 cm in feet and inches => 160 centimeters is about 5 feet 3 inches.
182.8 cm in feet and inches => 182.8 centimeters is about 6 feet 0 inches.
11 stone 4 in kilos => 11 stone 4 pounds is about 71.67 kilograms.
How do you convert miles to km? => 1 mile is about 1.61 kilometers.
60 mph in km/h => 60 miles per hour is about 96.56 kilometers per hour.
What's 350 degrees in Celsius? => 350 degrees Fahrenheit is about 177 degrees Celsius.
-40°C to °F => -40 degrees Celsius is -40 degrees Fahrenheit.
How many ounces are in a cup? => 1 cup is 8 fluid ounces.
How many ounces are in a pound? => 1 pound is 16 ounces.
How many cups is 4 tablespoons? => 4 tablespoons is 1/4 of a cup.
How many tablespoons in a stick of butter? => 1 stick is 8 tablespoons.
How many ml in a UK pint? => 1 UK pint is about 568.3 milliliters.
How many days are in two months? => 2 months is about 60.8 days.
How many grams is two cups of flour? => 2 cups of flour is about 250 grams.
How many grams in a cup? => That depends on the ingredient. Which one is it?
How many grams in a cup? | Sugar. => 1 cup of sugar is about 200 grams.
How many grams in a cup? | Quinoa. => I don't know how much a cup of quinoa weighs.
Grams to miles => I can't turn grams into miles. One measures weight, and the other length.
minus 500 Celsius in Fahrenheit => Nothing can be that cold. It's below absolute zero.
What's 350 in Celsius? => 350 degrees Fahrenheit is about 177 degrees Celsius.
How many mils in a dessert spoon? => 1 dessert spoon is 10 milliliters.
What's gas mark 4 in Celsius? => Gas mark 4 is about 180 degrees Celsius.
What is 180 fan in gas mark? => 180 degrees Celsius with a fan is about gas mark 6.
What gas mark is 325? => 325 degrees Fahrenheit is about gas mark 3.
What's 200 for a fan oven? => 200 degrees Celsius is about 180 degrees Celsius with a fan.
What's 180 fan in Fahrenheit? => 180 degrees Celsius with a fan is about 400 degrees Fahrenheit.
Half of 3/4 cup in tablespoons => 1/2 of 3/4 of a cup is 6 tablespoons.
What's gas mark 12? => Gas marks are a quarter, a half, and 1 to 9.
Halve three quarters of a cup. => 1/2 of 3/4 of a cup is 3/8 of a cup, or 6 tablespoons.
What's double two thirds of a cup of milk? => Double 2/3 of a cup is 1 1/3 cups.
What's a third of 450 grams? => 1/3 of 450 grams is 150 grams.
What's 500 grams divided by 3? => 500 grams divided by 3 is about 166.7 grams.
Half a cup plus a quarter cup => 1/2 of a cup plus 1/4 of a cup is 3/4 of a cup.
How many half teaspoons in a tablespoon? => That's 6 lots of 1/2 of a teaspoon.
"""


async def test_amounts_are_converted(talk):
    assert [(asked, await talk.reply(asked)) for asked, _ in table(REPLIES)] == table(REPLIES)


@pytest.mark.parametrize(
    ("settings", "pint", "cup"),
    [
        ({"zone": "America/Denver"}, "473.2", "236.6"),
        ({"zone": "Europe/London"}, "568.3", "250"),
        ({"zone": "Europe/London", "units": "us"}, "473.2", "236.6"),
    ],
)
async def test_measures_follow_the_household(talk, settings, pint, cup):
    talk.configure(**settings)
    assert f" {pint} milliliters" in await talk.reply("How many ml in a pint?")
    assert f" {cup} milliliters" in await talk.reply("How many ml in a cup?")


@pytest.mark.parametrize("question", ["2 hours and a bit in minutes", "3 cups 4 in ml"])
async def test_a_part_of_an_amount_is_never_taken_for_the_whole(talk, question):
    answer = await talk.ask(question, commit=False)
    assert answer.route == "llm" or not answer.ok
