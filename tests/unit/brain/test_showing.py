"""What the brain gives the screen: the model's emotion tag, and the skills' cards."""

import pytest

from common.cards import EquationCard, Period, Source, SpellingCard, VerseCard
from common.messages.brain import AnswerText
from tests.support.loopback import tool_call


@pytest.mark.parametrize("step", [1, 3, 100])
@pytest.mark.parametrize(
    ("written", "emotion", "said"),
    [
        ("[happy] Cats purr.", "happy", "Cats purr."),
        ("\n**[Excited]** Cats purr.", "excited", "Cats purr."),
        ("[emotion: sad] Cats purr.", "sad", "Cats purr."),
        ("(curious) Cats purr.", "curious", "Cats purr."),
        ("<happy>Cats purr.</happy>", "happy", "Cats purr."),
        ("<think>[sad]</think>[happy][sad] Cats purr.", "happy", "Cats purr."),
        ("[gleeful] Cats purr.", None, "Cats purr."),
        ("Cats purr. [happy] Dogs wag.", None, "Cats purr. Dogs wag."),
        ("Happy cats purr (sad ones hide).", None, "Happy cats purr (sad ones hide)."),
    ],
)
async def test_a_tag_moves_the_face_and_is_never_said(talk, llm, written, emotion, said, step):
    llm.tokens = [written[at : at + step] for at in range(0, len(written), step)]
    assert await talk.reply("Why do cats purr?") == said
    assert {one.emotion for one in talk.chunks if isinstance(one, AnswerText)} == {emotion}


@pytest.mark.parametrize(
    ("question", "card"),
    [
        ("Seven times eight", EquationCard(kind="sum", asked="7 × 8", result="56")),
        ("2 feet in inches", EquationCard(kind="conversion", asked="2 feet", result="24 inches")),
        ("Spell giraffe", SpellingCard(word="giraffe")),
        ("John 11 verse 35", VerseCard(reference="John 11:35", text="Jesus wept.")),
    ],
)
async def test_a_skill_gives_its_card(talk, question, card):
    assert (await talk.ask(question)).cards == [card]


async def test_the_forecast_card_has_the_day_that_was_asked_for(talk, outside):
    talk.go_online(outside, place="Portland, Maine", units="us")
    (card,) = (await talk.ask("What's the weather tomorrow?")).cards
    wet = Period(when="tomorrow", sky="rain", summary="rainy", high=71, low=51, chance=90)
    assert (card.place, card.scale, card.periods) == ("Portland, Maine", "F", [wet])


async def test_a_search_shows_its_sources_and_no_link(talk, llm, outside):
    talk.go_online(outside)
    outside.hits = [
        {"title": "Koalas", "url": "https://www.Zoo.example/koala?x=1"},
        {"title": "Naps", "url": "javascript:alert(1)"},
    ]
    llm.rounds = [tool_call("web_search", {"query": "koalas"})]
    (card,) = (await talk.ask("Look up koalas")).cards
    assert card.sources == [
        Source(title="Koalas", site="zoo.example"),
        Source(title="Naps", site=""),
    ]
