"""What the skills remember within a conversation. The gateway keeps it between turns."""

from typing import Any

from pydantic import BaseModel

from services.brain.consent import Proposal
from services.brain.skill import Note


class Dialogue(BaseModel):
    subject: str = ""  # the skill that may be followed up
    notes: dict[str, dict[str, Any]] = {}
    last_answer: str = ""  # all of it, whereas history has only what was played
    proposal: Proposal | None = None  # open until the subject changes

    def after(self, subject: str, note: Note | None) -> "Dialogue":
        if note is None:
            return self.model_copy(update={"subject": "", "proposal": None})
        notes = self.notes | {subject: note}
        return self.model_copy(update={"subject": subject, "notes": notes, "proposal": None})
