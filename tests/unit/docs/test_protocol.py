"""The socket's tables. `?` marks what a client may leave out, or the server may send as null."""

import re
from typing import Literal, get_args, get_origin

import pytest

from common import protocol
from services.brain.skills import SKILLS
from services.gateway.turn.timing import Stage
from tests.support.docs import assert_same, prose, rows, spans

PAGE = "docs/engineering/protocol.md"


def may_be_left_out(field):
    return not field.is_required()


def may_be_null(field):
    return type(None) in get_args(field.annotation)


def fields(model, is_optional):
    return [
        name + "?" * is_optional(field)
        for name, field in model.model_fields.items()
        if name != "type"
    ]


def parts(name, names):
    return [name, *(f"{name}.{field}" for field in names)]


def first_column(heading):
    return [span for row in rows(PAGE, heading) for span in spans(row[0])]


@pytest.mark.parametrize(
    ("heading", "frames", "is_optional"),
    [
        ("Client sends", protocol.CLIENT_FRAMES, may_be_left_out),
        ("Server sends", protocol.SERVER_FRAMES, may_be_null),
    ],
    ids=["client", "server"],
)
def test_every_frame_and_field_is_listed_and_no_other(heading, frames, is_optional):
    documented, real = [], []
    for frame in first_column(heading):
        name, *names = re.findall(r"[a-z_]+\??", frame)
        documented += parts(name, names)
    for name, model in frames.items():
        real += parts(name, fields(model, is_optional))
    assert_same(PAGE, documented=documented, real=real)


def test_the_fields_of_resume_are_listed():
    [listed] = re.findall(r"`resume` is `\{(.*?)\}`", prose(PAGE))
    assert_same(PAGE, documented=listed.split(", "), real=fields(protocol.Resume, may_be_left_out))


def test_every_value_that_a_field_can_have_is_named():
    values = {
        value
        for model in (*protocol.CLIENT_FRAMES.values(), *protocol.SERVER_FRAMES.values())
        for name, field in model.model_fields.items()
        if name not in ("type", "protocol") and get_origin(field.annotation) is Literal
        for value in get_args(field.annotation)
    }
    assert_same(PAGE, documented=values & set(spans(prose(PAGE))), real=values)


@pytest.mark.parametrize(
    ("heading", "real"),
    [
        ("Code", get_args(protocol.ErrorCode)),
        ("Key", get_args(Stage)),
        ("`mode`", get_args(protocol.MicMode)),
        ("Action", [f"{skill.name}.{one.verb}" for skill in SKILLS for one in skill.touches]),
    ],
    ids=["errors", "timings", "modes", "touches"],
)
def test_a_table_has_every_name_and_no_other(heading, real):
    assert_same(PAGE, documented=first_column(heading), real=real)
