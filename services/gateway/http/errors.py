"""Turns exceptions into `{"error": MESSAGE}` responses with the right status."""

from pydantic import ValidationError
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response

from common.bus.requester import RequestFailed
from common.runtime.errors import UserError, first_error
from common.storage.database import CannotStore
from services.gateway.auth.errors import NotSaved, NotSignedIn, TryLater

_STATUSES = {
    NotSignedIn: 401,
    TryLater: 429,
    RequestFailed: 503,
    CannotStore: 507,
    NotSaved: 507,
    OSError: 507,
    UserError: 400,
    ValidationError: 400,
    ClientDisconnect: 400,
}


async def _error_response(_: Request, error: Exception) -> Response:
    status = next(status for kind, status in _STATUSES.items() if isinstance(error, kind))
    if isinstance(error, RequestFailed) and error.code == "bad_request":
        status = 400
    headers = {"Retry-After": str(error.wait_s)} if isinstance(error, TryLater) else {}
    return JSONResponse({"error": _message(error)}, status, headers)


def _message(error: Exception) -> str:
    if isinstance(error, ValidationError):
        place, message = first_error(error)
        return f"{place or 'The request'}: {message}."
    if isinstance(error, OSError):
        return f"Nothing was saved ({error.strerror}). Check the disk, and the file's permissions."
    return str(error)


HANDLERS = dict.fromkeys(_STATUSES, _error_response)
