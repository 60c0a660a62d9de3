"""Stores a host's copies of the family's voices."""

import re
from contextlib import suppress
from pathlib import PurePosixPath

from common.messages.host import KeepVoices, PutVoiceFile, Taken
from common.runtime.errors import UserError
from common.speech.voice_library import FamilyVoice, VoiceLibrary, normalise_name
from common.storage.home import Home


class VoiceMirror:
    """Saves the voice files that the main machine sends, and deletes those that it drops."""

    def __init__(self, home: Home) -> None:
        self._library = VoiceLibrary(home)

    def stamps(self) -> list[str]:
        found = []
        for name in self._library.names():
            with suppress(UserError):  # the main machine will send it again
                found.append(self._library.get(name).stamp)
        return found

    def write_file(self, request: PutVoiceFile) -> Taken:
        path = PurePosixPath(request.path)
        is_inside = bool(path.parts) and not path.is_absolute() and ".." not in path.parts
        if not (is_inside and re.fullmatch(r"[0-9a-f]{16}", request.stamp)):
            raise UserError("That is not a file of a voice's.")
        file = self._library.folder(FamilyVoice(stamp=request.stamp)) / path
        try:
            file.parent.mkdir(parents=True, exist_ok=True)
            with file.open("r+b" if request.offset else "wb") as stream:
                stream.seek(request.offset)
                stream.write(request.data)
        except OSError as error:
            raise UserError(f"It could not be saved ({error.strerror}).") from None
        return Taken()

    def keep_only(self, request: KeepVoices) -> Taken:
        voices = [
            one.model_copy(update={"name": normalise_name(one.name)}) for one in request.voices
        ]
        self._library.replace_all(voices)
        return Taken()
