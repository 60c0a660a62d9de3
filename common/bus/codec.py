"""Encodes bus messages as msgpack, and decodes them."""

import importlib
import pkgutil

import msgpack

from common import messages
from common.messages import Message

MESSAGE_TYPES: dict[str, type[Message]] = {
    name: member
    for module in pkgutil.iter_modules(messages.__path__, f"{messages.__name__}.")
    for name, member in vars(importlib.import_module(module.name)).items()
    if isinstance(member, type) and issubclass(member, Message)
}


class BadMessage(ValueError):
    """Raised for bytes that are not a valid bus message."""


def encode(message: Message) -> bytes:
    payload: bytes = msgpack.packb({"type": type(message).__name__, **message.model_dump()})
    return payload


def decode(payload: bytes) -> Message:
    try:
        fields = msgpack.unpackb(payload)
        return MESSAGE_TYPES[fields["type"]].model_validate(fields)
    except (ValueError, KeyError, TypeError) as error:
        raise BadMessage(f"Not a bus message: {error!r}") from error
