"""Messages to bytes and back."""

import msgpack

from common import bridge_messages, host_messages, messages, mic_messages
from common.messages import Message

MESSAGE_TYPES: dict[str, type[Message]] = {
    name: member
    for module in (messages, mic_messages, host_messages, bridge_messages)
    for name, member in vars(module).items()
    if isinstance(member, type) and issubclass(member, Message)
}


class BadMessage(ValueError):
    pass


def encode(message: Message) -> bytes:
    payload: bytes = msgpack.packb({"type": type(message).__name__, **message.model_dump()})
    return payload


def decode(payload: bytes) -> Message:
    try:
        fields = msgpack.unpackb(payload)
        return MESSAGE_TYPES[fields["type"]].model_validate(fields)
    except (ValueError, KeyError, TypeError) as error:
        raise BadMessage(f"Not a bus message: {error!r}") from error
