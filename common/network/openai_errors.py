"""Errors for the routes under `/v1`."""

from starlette.responses import JSONResponse

from common.runtime.errors import UserError


class ApiError(UserError):
    """An HTTP error in the shape that OpenAI's clients read."""

    def __init__(
        self, status: int, message: str, code: str | None = None, param: str | None = None
    ) -> None:
        super().__init__(message)
        self.status = status
        kind = "server_error" if status >= 500 else "invalid_request_error"
        kind = "rate_limit_error" if status == 429 else kind
        self.body = {"error": {"message": message, "type": kind, "param": param, "code": code}}

    def response(self) -> JSONResponse:
        headers = {"Retry-After": "2"} if self.status in (429, 503) else {}
        return JSONResponse(self.body, self.status, headers)
