"""An error as OpenAI's API reports it."""

from typing import Any

from starlette.responses import JSONResponse

from ..state.errors import ContextOverflowError, InputError, RipienoError

_TYPES = {401: "authentication_error", 403: "permission_error", 429: "rate_limit_error"}


class Refusal(Exception):
    def __init__(
        self, status: int, code: str, message: str, /, *, param: str | None = None, **extra: Any
    ) -> None:
        super().__init__(message)
        kind = _TYPES.get(status, "invalid_request_error" if status < 500 else "server_error")
        self.status = status
        self.body = {"error": {"message": message, "type": kind, "param": param, "code": code, **extra}}

    @classmethod
    def of(cls, error: RipienoError) -> "Refusal":
        if isinstance(error, InputError):
            return cls(400, "invalid_value", str(error))
        if isinstance(error, ContextOverflowError):
            return cls(400, "context_length_exceeded", str(error), param="messages")
        return cls(502, "provider_error", str(error))

    def response(self) -> JSONResponse:
        # The gate has already retried a provider, and a client's retry would pay for the whole run again.
        headers = {"retry-after": "1"} if self.status == 429 else {"x-should-retry": "false"}
        if self.status == 401:
            headers["www-authenticate"] = "Bearer"
        return JSONResponse(self.body, self.status, headers)
