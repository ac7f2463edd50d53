"""What a client's exception means, whichever provider it came from."""

import re
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Literal

from langchain_core import exceptions

from ..state.environment import SHORTEST_KEY, redact
from ..state.errors import ServiceError

FaultKind = Literal["passing", "overflow", "refused", "lasting"]

REASON_LENGTH = 600

_OVERFLOW = re.compile(
    r"context[ _](length|size|window)|maximum model length|(prompt|input) is too long"
    r"|input token count|too many (input )?tokens",
    re.IGNORECASE,
)
# These come with status 429 like a rate limit, but waiting a minute does not help.
_NO_CREDIT = re.compile(
    r"insufficient[ _](quota|balance|credits|funds)|credits are depleted|spending cap|PerDay|limit: 0\b",
    re.IGNORECASE,
)
# Status 400 is about one request, unless it speaks of what all of them share.
_SET_UP = re.compile(
    r"api.?key|billing|credit|location|(invalid|unknown) model|model.{0,80}not (exist|found)"
    r"|unsupported (parameter|value)",
    re.IGNORECASE,
)
_KEY_LIKE = re.compile(r"\b(sk-|AIza)[\w*.-]{8,}")
# What clients raise when a connection breaks, and when a reply is not what they expect.
_BROKEN = {"TransportError", "DecodingError", "ClientConnectionError", "ConnectionError", "TimeoutError"}
_MALFORMED = (ValueError, LookupError, TypeError, AttributeError)


class RefusedRequestError(ServiceError):
    """The provider refused this request, and may well answer others."""


class Fault(Exception):
    """A failed attempt. Its text is the provider's reason, with no key in it."""

    def __init__(self, reason: str, kind: FaultKind, retry_after: float = 0.0) -> None:
        super().__init__(reason)
        self.kind = kind
        self.retry_after = retry_after


def classify(error: Exception, keys: Sequence[str | None]) -> Fault:
    causes = list(_causes(error))
    status = next(filter(None, map(_status, causes)), None)
    reason = safe_line(_reason(causes, status), keys)
    details = " ".join(f"{cause} {_body(cause)}" for cause in causes)
    if _overflowed(error, status, details):
        return Fault(reason, "overflow")
    if status in (400, 422) and not (_NO_CREDIT.search(details) or _SET_UP.search(reason)):
        return Fault(reason, "refused")
    if _NO_CREDIT.search(details) or not _may_pass(causes, status):
        return Fault(reason, "lasting")
    return Fault(reason, "passing", max(map(_retry_after, causes)))


def safe_line(text: str, keys: Sequence[str | None]) -> str:
    """One short printable line, without the keys or anything that looks like one."""
    text = redact(text, keys)
    for key in keys:
        if key and len(key) < SHORTEST_KEY:
            text = re.sub(rf"(?<!\w){re.escape(key)}(?!\w)", "[key]", text)
    line = " ".join(_KEY_LIKE.sub("[key]", text).split())[:REASON_LENGTH]
    return "".join(filter(str.isprintable, line))


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    """LangChain wraps an SDK's exception, which wraps the HTTP library's."""
    while error is not None:
        yield error
        error = error.__cause__


def _body(error: BaseException) -> dict:
    """The provider's error object: in OpenAI's SDK, in Google's, or from a reply with status 200."""
    for body in (getattr(error, "body", None), getattr(error, "details", None), *error.args[:1]):
        if isinstance(body, dict):
            return body["error"] if isinstance(body.get("error"), dict) else body
    return {}


def _status(error: BaseException) -> int | None:
    response = getattr(error, "response", None)
    codes = [getattr(holder, "status_code", None) for holder in (error, response)]
    codes += [getattr(error, "code", None), _body(error).get("code")]
    return next((code for code in codes if isinstance(code, int) and 300 <= code < 600), None)


def _reason(causes: list[BaseException], status: int | None) -> str:
    message = next(filter(None, (_body(cause).get("message") for cause in causes)), None)
    if status:
        return f"{message or causes[0]} (HTTP {status})"
    return f"{message or causes[0]} ({type(causes[-1]).__name__})".lstrip()


def _overflowed(error: Exception, status: int | None, details: str) -> bool:
    if status == 429:  # Rate limits speak of tokens too. This one is OpenAI's, for a prompt that never fits.
        return "Request too large" in details
    typed = isinstance(error, exceptions.ContextOverflowError)
    return typed or status == 413 or bool(_OVERFLOW.search(details))


def _may_pass(causes: list[BaseException], status: int | None) -> bool:
    if status:
        return status in (408, 409, 429) or status >= 500
    if isinstance(causes[0], exceptions.ModelError):
        return causes[0].is_retryable
    broken = any(kind.__name__ in _BROKEN for cause in causes for kind in type(cause).__mro__)
    return broken or isinstance(causes[0], _MALFORMED)


def _retry_after(error: BaseException) -> float:
    """Seconds to wait. Gemini says it in the body; others in a header, as seconds or as a date."""
    if delay := re.search(r"retryDelay\W+(\d+(\.\d+)?)s", str(error)):
        return float(delay[1])
    headers = getattr(getattr(error, "response", None), "headers", None) or {}
    header = headers.get("retry-after", "")
    with suppress(ValueError):
        return max(0.0, float(header))
    with suppress(ValueError):
        return max(0.0, parsedate_to_datetime(header).timestamp() - time.time())
    return 0.0
