"""Every message and frame survives its wire. The classes are found by reflection."""

import json

import msgpack
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import BaseModel

from common import protocol
from common.bus.codec import MESSAGE_TYPES, BadMessage, decode, encode
from common.messages.stt import Transcript

FRAMES = protocol.CLIENT_FRAMES | protocol.SERVER_FRAMES

_TEXT = st.text(st.characters(categories=("L", "N", "P")), min_size=1, max_size=20)


def values(schema, definitions):
    """A strategy for whatever a field's JSON schema allows."""
    if "$ref" in schema:
        return values(definitions[schema["$ref"].rpartition("/")[2]], definitions)
    if "anyOf" in schema:
        return st.one_of([values(option, definitions) for option in schema["anyOf"]])
    if "const" in schema or "enum" in schema:
        return st.sampled_from(schema.get("enum") or [schema["const"]])
    if "pattern" in schema:
        return st.from_regex(schema["pattern"], fullmatch=True)
    if "properties" in schema:
        fields = schema["properties"].items()
        return st.fixed_dictionaries({name: values(one, definitions) for name, one in fields})
    if "prefixItems" in schema:
        return st.tuples(*(values(item, definitions) for item in schema["prefixItems"]))
    if "items" in schema:
        return st.lists(values(schema["items"], definitions), max_size=3)
    if isinstance(each := schema.get("additionalProperties"), dict):
        return st.dictionaries(_TEXT, values(each, definitions), max_size=3)
    return {
        "binary": st.binary(),
        "string": _TEXT,
        "integer": st.integers(schema.get("minimum", 0), schema.get("maximum", 2**31 - 1)),
        "number": st.floats(
            schema.get("minimum"), schema.get("maximum"), allow_nan=False, allow_infinity=False
        ),
        "boolean": st.booleans(),
        "null": st.none(),
        "object": st.dictionaries(_TEXT, st.integers(0, 99), max_size=3),
    }[schema.get("format") or schema["type"]]


def instances(kind: type[BaseModel]):
    schema = kind.model_json_schema()
    return values(schema, schema.get("$defs", {})).map(kind.model_validate)


@pytest.mark.parametrize("name", MESSAGE_TYPES)
@settings(max_examples=10, deadline=None)
@given(st.data())
def test_a_bus_message_round_trips(name, data):
    message = data.draw(instances(MESSAGE_TYPES[name]))
    assert decode(encode(message)) == message


@pytest.mark.parametrize("name", FRAMES)
@settings(max_examples=10, deadline=None)
@given(st.data())
def test_a_socket_frame_round_trips(name, data):
    frame = data.draw(instances(FRAMES[name]))
    assert protocol.parse(frame.to_json(), FRAMES) == frame


def test_reply_audio_has_the_published_header():
    audio = protocol.ReplyAudio(turn=1, offset=258, pcm=b"ab")
    assert audio.to_bytes() == b"\1\0\0\0\2\1\0\0ab"
    assert protocol.ReplyAudio.from_bytes(audio.to_bytes()) == audio


def test_unknown_fields_and_frame_types_are_ignored():
    assert decode(msgpack.packb({"type": "Transcript", "text": "a", "x": 1})) == Transcript(
        text="a"
    )
    assert protocol.parse(json.dumps({"type": "ping", "x": 1}), FRAMES) == protocol.Ping()
    assert protocol.parse(json.dumps({"type": "dance"}), FRAMES) is None


@pytest.mark.parametrize(
    "payload",
    [b"", b"\xc1", *map(msgpack.packb, [7, [], {"type": "Nothing"}, {"type": "Transcript"}])],
)
def test_a_bad_bus_message_is_refused(payload):
    with pytest.raises(BadMessage):
        decode(payload)
