"""Stores the devices that are signed in, with their tokens and settings."""

import json
from contextlib import suppress
from dataclasses import dataclass

from common.runtime.errors import UserError
from common.storage.database import CannotStore, transaction
from services.gateway.auth.settings import DeviceSettings, checked_name
from services.gateway.auth.store import Store, hashed, new_secret

SIGNED_IN_S = 90 * 24 * 60 * 60
_NOTE_USE_EVERY_S = 10 * 60  # no more often, since each write waits for the disk
_LAST_USED = "coalesce(last_used, created)"


@dataclass(frozen=True)
class Device:
    """A signed-in tablet, browser, satellite or script."""

    id: int
    name: str


class Devices(Store):
    """The table of devices. One that goes unused for `SIGNED_IN_S` is signed out."""

    def add(self, name: str) -> str:
        """Returns the new device's token, which cannot be read again."""
        token = new_secret()
        with transaction(self._db):
            self._insert(name, hashed(token))
        return token

    def enrol(self, name: str, token: str) -> None:
        """Adds a satellite under the token that the bridge derives for it, unless it is known."""
        if not self.identify(token):
            with transaction(self._db):
                self._db.execute("DELETE FROM devices WHERE token_hash = ?", (hashed(token),))
                self._insert(name, hashed(token))

    def remove(self, token: str) -> None:
        with transaction(self._db):
            self._db.execute("DELETE FROM devices WHERE token_hash = ?", (hashed(token),))

    def revoke(self, device: int) -> None:
        with transaction(self._db):
            self._db.execute("DELETE FROM devices WHERE id = ?", (device,))

    def identify(self, token: str | None) -> Device | None:
        """Returns the device that has this token, and records that it was used."""
        found = self._signed_in("token_hash = ?", hashed(token))
        if found:
            self.note_use(found[0].id)
        return found[0] if found else None

    def get(self, device: int) -> Device | None:
        return next(iter(self._signed_in("id = ?", device)), None)

    def all(self) -> list[Device]:
        return self._signed_in("1")

    def find(self, typed: str) -> Device:
        """Finds a device by its name, or by its number if several share the name."""
        wanted, devices = " ".join(typed.split()).casefold(), self.all()
        found = [one for one in devices if one.name.casefold() == wanted]
        found = found or [one for one in devices if str(one.id) == wanted.removeprefix("#")]
        if len(found) == 1:
            return found[0]
        listed = ", ".join(f"{one.id} ({one.name})" for one in found or devices)
        cause = "Several devices are" if found else "No device is"
        fix = f"Give one of these numbers, oldest first: {listed}." if listed else "Sign one in."
        raise UserError(f"{cause} called {typed}. {fix}")

    def last_used(self, device: int) -> float:
        query = f"SELECT {_LAST_USED} FROM devices WHERE id = ?"
        row = self._db.execute(query, (device,)).fetchone()
        return float(row[0]) if row else 0.0

    def note_use(self, device: int) -> None:
        now = self._clock()
        if abs(now - self.last_used(device)) >= _NOTE_USE_EVERY_S:
            with suppress(CannotStore), transaction(self._db):  # a full disk locks no one out
                self._db.execute("UPDATE devices SET last_used = ? WHERE id = ?", (now, device))

    def settings_of(self, device: int) -> DeviceSettings:
        query = "SELECT name, voice, settings FROM devices WHERE id = ?"
        name, voice, others = self._db.execute(query, (device,)).fetchone() or ("", "", "{}")
        return DeviceSettings(name=name, voice=voice, **json.loads(others))

    def change(self, device: int, changes: DeviceSettings) -> None:
        """Updates only the fields that were explicitly set in `changes`."""
        with transaction(self._db):
            new = self.settings_of(device).model_copy(update=changes.model_dump(exclude_unset=True))
            others = new.model_dump_json(exclude={"name", "voice"}, exclude_defaults=True)
            self._db.execute(
                "UPDATE devices SET name = ?, voice = ?, settings = ? WHERE id = ?",
                (checked_name(new.name), new.voice, others, device),
            )

    def voice_of(self, device: int) -> str:
        """Returns the device's own voice, or "" if it uses the household's."""
        return self.settings_of(device).voice

    def voices(self) -> list[str]:
        return list(dict.fromkeys(filter(None, (self.voice_of(one.id) for one in self.all()))))

    def set_voice(self, device: int, voice: str) -> None:
        self.change(device, DeviceSettings(voice=voice))

    def _insert(self, name: str, token_hash: str) -> Device:
        query = "INSERT INTO devices (name, token_hash, created) VALUES (?, ?, ?)"
        name = checked_name(name)
        added = self._db.execute(query, (name, token_hash, self._clock()))
        return Device(added.lastrowid or 0, name)

    def _signed_in(self, condition: str, *values: object) -> list[Device]:
        query = f"SELECT id, name FROM devices WHERE {_LAST_USED} > ? AND {condition} ORDER BY id"
        rows = self._db.execute(query, (self._clock() - SIGNED_IN_S, *values))
        return [Device(*row) for row in rows]
