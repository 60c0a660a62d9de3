"""Defines the result of a `doctor` check."""

from typing import Literal, Self

from pydantic import BaseModel


class Finding(BaseModel):
    """The result of one check."""

    check: str
    state: Literal["ok", "warning", "failed", "skipped"]
    detail: str  # if something is wrong, with its fix

    @classmethod
    def ok(cls, check: str, detail: str) -> Self:
        return cls(check=check, state="ok", detail=detail)

    @classmethod
    def warning(cls, check: str, detail: str) -> Self:
        return cls(check=check, state="warning", detail=detail)

    @classmethod
    def failed(cls, check: str, detail: str) -> Self:
        return cls(check=check, state="failed", detail=detail)

    @classmethod
    def skipped(cls, check: str, detail: str) -> Self:
        return cls(check=check, state="skipped", detail=detail)
