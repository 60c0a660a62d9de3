import pytest
from num2words import num2words

from common.lang.en.bible_books import BOOKS
from services.brain.knowledge.scripture import Verse, adjacent_verse, text_of, verse_counts
from services.brain.language.normalise import normalise
from services.brain.skills import bible
from tests.support.talk import table

CITED = """
John three sixteen => John 3:16.
What does John 3.16 say? => John 3:16.
John 316 => John 3:16.
Read verse 16 of John chapter 3. => John 3:16.
First Corinthians thirteen, four to seven => 1 Corinthians 13:4-7.
Second Kings chapter two, verses 11 and 12 => 2 Kings 2:11-12.
Can I hear I John 4:8? => 1 John 4:8.
The Gospel according to St. Mathew 5:9 => Matthew 5:9.
Phil. 4:13 => Philippians 4:13.
Song of Songs 2:1 => Song of Solomon 2:1.
Jude 5 => Jude 1:5.
Psalm 1 to 2 => Psalm 1:1-6.
Psalm twenty-three => Psalm 23:1-6.
the twenty-third psalm => Psalm 23:1-6.
Psalm one nineteen, one oh five => Psalm 119:105.
Read the second chapter of the book of Acts. => Acts 2:1-8.
John 3:16 | Next verse. => John 3:17.
John 3:36 | Next verse. => John 4:1.
Malachi 4:6 | Next verse. | Previous verse. => Malachi 4:6.
John 3:16 | What about verse 2? => John 3:2.
Genesis 1:31-2:3 | Go on. => Genesis 2:1-3.
John 3:99 => There's no verse 99. John chapter 3 has only 36 verses.
John 3:35-37 => There's no verse 37. John chapter 3 has only 36 verses.
John 22:1 => There's no chapter 22. John has only 21 chapters.
Psalm 151 => There's no Psalm 151. There are 150 psalms.
3 John 1:15 => There's no verse 15. 3 John chapter 1 has only 14 verses.
John 3:16-2 => Those verses run backwards. Please say the first one first.
Tobit 1:1 => Tobit is in the Apocrypha. I only have the 66 books.
Hezekiah chapter 3 verse 16 => I don't know that book of the Bible.
Revelation 22:21 | Next verse. => That's the end of the Bible.
"""


async def test_references_are_found_or_said_not_to_exist(talk):
    replies = [(asked, (await talk.reply(asked)).split("\n")[0]) for asked, _ in table(CITED)]
    assert replies == table(CITED)


async def test_the_text_is_word_for_word(talk):
    assert (
        await talk.reply("Psalm 23:1") == "Psalm 23:1.\nThe LORD is my shepherd; I shall not want."
    )


@pytest.mark.parametrize("form", ["{} chapter {} verse {}", "{} {} verse {}"])
def test_every_verse_is_reached_by_its_spoken_reference(form):
    said = [num2words(number) for number in range(177)]
    verse, count = Verse("Genesis", 1, 1), 0
    while verse:
        book = (
            num2words(verse.book[0], to="ordinal") + verse.book[1:]
            if verse.book < "A"
            else verse.book
        )
        action = bible.match(normalise(form.format(book, said[verse.chapter], said[verse.verse])))
        assert (action.book, action.chapter, action.verse) == verse
        assert text_of(verse) and "[" not in text_of(verse)
        verse, count = adjacent_verse(verse, 1), count + 1
    assert count == sum(sum(verse_counts(book)) for book in BOOKS) == 31_102


async def test_a_long_chapter_comes_in_parts_that_miss_nothing(talk):
    parts = [(await talk.reply("Psalm 119")).split("\n")]
    while len(parts[-1]) == 3:
        parts.append((await talk.reply("Go on.")).split("\n"))
    assert max(len(part[1]) for part in parts) <= 900
    whole = " ".join(text_of(Verse("Psalm", 119, number)) for number in range(1, 177))
    assert " ".join(part[1] for part in parts) == whole


async def test_the_model_sees_the_verse_and_the_place_is_kept(talk, llm):
    assert (await talk.reply("Next verse.")).startswith("Tell me where to start")
    assert await talk.reply("John 11:35 | What does that mean?") == "Hello there."
    assert "Jesus wept." in llm.bodies[0]["messages"][-2]["content"]
    assert (await talk.reply("Next verse.")).startswith("John 11:36.")
