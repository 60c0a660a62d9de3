import json

import numpy as np
import pytest
import soundfile

from common.runtime.errors import UserError
from inglenook.eval.audio import read_clip
from inglenook.eval.cases import filter_cases, load_cases
from services.brain.skills import SKILLS

CLEAN = """\
id,say,route,action,args,must,must_not
egg,"Set an egg timer, for 5 minutes",timer,timer.start,seconds=300,"egg, 5 minutes",
egg,How long is left?,timer,,,left,
,What is two to the tenth?,math,,,"1,024",can't|cannot
"""
MEANT = [
    {
        "id": "egg",
        "turns": [
            {
                "say": "Set an egg timer, for 5 minutes",
                **{"route": ["timer"], "action": ["timer.start"], "args": {"seconds": "300"}},
                "must": ["egg", "5 minutes"],
            },
            {"say": "How long is left?", "route": ["timer"], "must": ["left"]},
        ],
    },
    {
        "id": "What is two to the tenth?",
        "turns": [
            {
                **{"say": "What is two to the tenth?", "route": ["math"]},
                **{"must": ["1,024"], "must_not": ["can't|cannot"]},
            }
        ],
    },
]
SEMICOLONS = """\
id;say;route;action;args;must;must_not
egg;Set an egg timer, for 5 minutes;timer;timer.start;seconds=300;"egg; 5 minutes";
egg;How long is left?;timer;;;left;
;What is two to the tenth?;math;;;1,024;can't|cannot
"""
HEADER, _, BODY = CLEAN.partition("\n")


@pytest.fixture
def read(tmp_path):
    def read(content, name="cases.csv"):
        (file := tmp_path / name).write_bytes(content.encode() if type(content) is str else content)
        cases = load_cases([file], read.warnings.append, read_clip)
        return [case.model_dump(exclude_defaults=True) for case in cases]

    read.warnings = []
    return read


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        SEMICOLONS,
        f"sep=;\n{SEMICOLONS}",
        SEMICOLONS.replace('"egg; 5', '"egg, 5').replace(";", "\t"),
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\n,,,,,,\n\n"),
        CLEAN.replace("\n", ",,\n").rstrip(),
        f"Our questions, March,,,,,\n\n{CLEAN}",
        f"ID, Question ,Expected Route,ACTION,Args,Must say,mustNot\n{BODY}",
        CLEAN.replace("timer,timer.start", " Timer , TIMER.Start").replace("egg,How", "EGG ,How"),
        CLEAN.replace("\n,What", f"\n{HEADER}\n,What"),
    ],
)
def test_a_csv_however_it_is_saved(read, content):
    assert read(content) == MEANT
    assert read.warnings == []


def test_jsonl_and_what_the_command_prints(read):
    lines = [json.dumps(case) for case in MEANT]
    assert read("\ufeff# ours\r\n" + "\r\n\r\n".join(lines), "Cases.JSONL") == MEANT
    flat = '{"Question": "Two plus two?", "ROUTE": "Math", "must": 4, "note": "easy"}'
    assert read(flat, "cases.jsonl.txt")[0]["turns"] == [
        {"say": "Two plus two?", "route": ["math"], "must": ["4"]}
    ]


def test_one_column_keeps_its_commas(read):
    assert read("Question\nWell, why?\n")[0]["turns"] == [{"say": "Well, why?"}]
    assert read('Question\n"Well, why?"\n')[0]["turns"] == [{"say": "Well, why?"}]


def test_the_same_question_twice_is_two_cases(read):
    assert len({case["id"] for case in read("say\nFlip a coin\nFlip a coin")}) == 2


def test_an_unknown_column_is_named(read):
    assert read("say,Asked by\nHello,Sam")[0]["turns"] == [{"say": "Hello"}]
    assert "'Asked by' is ignored" in read.warnings[0]


def test_a_recording_is_found_beside_its_file(read, tmp_path):
    (tmp_path / "clips").mkdir()
    soundfile.write(file := tmp_path / "clips" / "one.wav", np.zeros(8000), 16000)
    assert read("audio,route\nclips\\one.wav,clock")[0]["turns"][0]["audio"] == str(file)


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        ("Title\n\nsay,route\nHi,llm\n\nHi,tmer", "a.csv", r"row 6: .*did you mean timer"),
        ('say,must\n"Two\nlines",a\n,b', "a.csv", "row 3: there is no question"),
        ("say,route\nWell, why?,llm", "a.csv", "row 2: 'llm' is under no heading"),
        ('say,route\nHi,llm\n"Hi,llm\nHo,llm', "a.csv", "row 3: a quote is never closed"),
        ("say,must_nt\nHi,x", "a.csv", r"row 1: .*did you mean must_not"),
        ("say,question\nHi,Ho", "a.csv", "row 1: two columns both mean say"),
        ("say,max_words\nHi,few", "a.csv", "row 2: max_words is wrong"),
        ("say,args\nHi,300", "a.csv", "row 2: args is wrong: write it as seconds=300"),
        ("say,action\nHi,start", "a.csv", "row 2: write the action with its skill"),
        ("say,must_not\nHi,?!", "a.csv", "row 2: .* has no word"),
        ("id,say\na,Hi\nb,Hi\na,Hi", "a.csv", "row 4: the id 'a' was used earlier"),
        ("say,audio\nHi,gone.wav", "a.csv", "row 2: Could not read .*gone.wav"),
        (f"say\n{'x' * 1501}", "a.csv", "row 2: say is wrong"),
        ("say\n" + "Hi\n" * 2001, "a.csv", "at most 2,000 turns"),
        ("Hello,llm", "a.csv", "has no header"),
        ("say,route\n", "a.csv", "has no cases"),
        ("say\nHi\nCafé".encode("cp1252"), "a.csv", r"not UTF-8 text \(line 3\)"),
        ("say\nHi".encode("utf-16"), "a.csv", "not UTF-8"),
        (b"PK", "a.xlsx", "Save it as CSV"),
        ('{"say": "Hi"}\n\n{“say”: “Hi”}', "a.jsonl", "row 3: this is not JSON"),
        ('["Hi"]', "a.jsonl", "row 1: write one"),
        ('{"route": "llm", "turns": [{"say": "Hi"}]}', "a.jsonl", "row 1: route belongs to one"),
    ],
)
def test_a_mistake_names_its_row(read, content, name, message):
    with pytest.raises(UserError, match=message):
        read(content, name)


def test_the_starter_covers_every_skill():
    cases = load_cases([], pytest.fail, read_clip)
    routes = {route for case in cases for step in case.turns for route in step.route}
    assert len(cases) >= 100
    assert {case.labelled_by for case in cases} == {"model"}
    # The search has no words of its own, and a model may refuse as well as `grown_up` does.
    assert routes == {"llm", *(skill.name for skill in SKILLS)} - {"web", "grown_up"}
    assert {case.group for case in filter_cases(cases, ["Math", "coin"])} == {"math", "chance"}
    with pytest.raises(UserError, match="The groups are: clock, math"):
        filter_cases(cases, ["sums"])
