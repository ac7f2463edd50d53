"""What a client's exception means: by its type and its codes first, and by its wording last."""

import re
from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from langchain_core import exceptions

from ..state.environment import redact
from ..state.errors import ServiceError
from .complaints import Complaint, read_complaint

FaultKind = Literal["passing", "no capacity", "overflow", "filtered", "refused", "lasting"]

REASON_LENGTH = 600

_FILTER_CODES = {"content_filter", "content_policy_violation", "ResponsibleAIPolicyViolation"}
_OVERFLOW = re.compile(
    r"context[ _]?(length|size|window)|maximum model length|(prompt|input) is too long"
    r"|input token(s exceed| count)|too many (input )?tokens",
    re.IGNORECASE,
)
# These come with status 429 like a rate limit, but waiting a minute does not help.
_NO_CREDIT = re.compile(
    r"insufficient[ _](quota|balance|credits|funds)|credits are depleted|spending cap|PerDay|limit: 0\b"
    r"|spend_limit_reached",
    re.IGNORECASE,
)
# Status 400 is about one request, unless it speaks of what all of them share.
_SET_UP = re.compile(
    r"api.?key|billing|credit|location|(invalid|unknown) model|model.{0,80}not (exist|found)"
    r"|unsupported (parameter|value)",
    re.IGNORECASE,
)
_TIER = re.compile(r"service.?tier|\bflex\b", re.IGNORECASE)
_RATE_LIMIT = re.compile(r"rate.?limit", re.IGNORECASE)
_KEY_LIKE = re.compile(r"\b(sk-|AIza)[\w*.-]{8,}")
# What clients raise when a connection breaks, and when a reply is not what they expect.
_BROKEN = {"TransportError", "DecodingError", "ClientConnectionError", "ConnectionError", "TimeoutError"}
_MALFORMED = (ValueError, LookupError, TypeError, AttributeError)


class RefusedRequestError(ServiceError):
    """The provider refused this request, and may well answer others."""


class FilteredPromptError(RefusedRequestError):
    """The provider's content filter stopped this prompt."""


class RateLimit(NamedTuple):
    """What a refusal with status 429 says of the limit behind it."""

    headers: Mapping[str, str]
    is_for_tokens: bool
    """Whether it speaks of a rate of tokens, and not of requests or of a day's allowance."""
    tokens: float
    """The most in a minute, or infinity if it doesn't say."""


class Fault(Exception):
    """A failed attempt. Its text is the provider's reason, with no key in it."""

    def __init__(
        self,
        reason: str,
        kind: FaultKind,
        retry_after: float = 0.0,
        status: int | None = None,
        rate_limit: RateLimit | None = None,
    ) -> None:
        super().__init__(reason)
        self.kind = kind
        self.retry_after = retry_after
        self.status = status
        self.rate_limit = rate_limit


def classify(error: Exception, keys: Sequence[str | None], tier: str | None = None) -> Fault:
    """`tier` is the service tier that the call asked for."""
    complaint = read_complaint(error)
    kind = _declared_kind(complaint) or _kind_by_wording(complaint) or _usual_kind(complaint)
    reason = safe_line(complaint.reason, keys)
    if tier == "flex" and _lacks_capacity(complaint, kind):
        kind = "no capacity"
    elif tier and kind in ("refused", "lasting") and complaint.status in (400, 422) and _TIER.search(reason):
        advice = "Leave service_tier out, set it to default, or choose a model that has that tier."
        kind, reason = "lasting", f"{reason} {advice}"
    limit = _rate_limit(complaint) if kind == "passing" and complaint.status == 429 else None
    return Fault(reason, kind, complaint.retry_after, complaint.status, limit)


def safe_line(text: str, keys: Sequence[str | None]) -> str:
    """One short printable line, without the keys or anything that looks like one."""
    line = " ".join(_KEY_LIKE.sub("[key]", redact(text, keys)).split())[:REASON_LENGTH]
    return "".join(filter(str.isprintable, line))


def _lacks_capacity(complaint: Complaint, kind: FaultKind) -> bool:
    """Flex calls count against rate limits too, but a refusal for that reason names its limit."""
    if complaint.status == 498 or "resource_unavailable" in complaint.codes:  # 498 is Groq's own.
        return True
    names_a_limit = _RATE_LIMIT.search(complaint.reason) or "quotaId" in complaint.details
    return kind == "passing" and (
        complaint.status in (408, 503) or (complaint.status == 429 and not names_a_limit)
    )


def _rate_limit(complaint: Complaint) -> RateLimit:
    details = complaint.details.lower()
    return RateLimit(
        complaint.headers, "token" in details and "per day" not in details, complaint.token_limit
    )


def _declared_kind(complaint: Complaint) -> FaultKind | None:
    """What a type, a code or a header settles."""
    error, status = complaint.causes[0], complaint.status
    if isinstance(error, exceptions.ContextOverflowError) or status == 413:
        return "overflow"
    if (
        isinstance(error, exceptions.ModelRefusalError)
        or complaint.flagged
        or complaint.codes & _FILTER_CODES
    ):
        return "filtered"
    # OpenRouter names a wait with status 402 when only the calls in flight hold the credit.
    if complaint.should_retry or (status == 402 and complaint.retry_after):
        return "passing"
    return "lasting" if status in (401, 402, 403, 404) else None


def _kind_by_wording(complaint: Complaint) -> FaultKind | None:
    """For the statuses that have more than one meaning."""
    status, details = complaint.status, complaint.details
    # Rate limits speak of tokens too. OpenAI's "Request too large" is for a prompt that never fits.
    if "Request too large" in details if status == 429 else _OVERFLOW.search(details):
        return "overflow"
    # LangChain's Azure client raises a bare ValueError for this.
    if status is None and "content filter" in details:
        return "filtered"
    if _NO_CREDIT.search(details) or (status in (400, 422) and _SET_UP.search(complaint.reason)):
        return "lasting"
    return None


def _usual_kind(complaint: Complaint) -> FaultKind:
    if complaint.status in (400, 422):
        return "refused"
    return "passing" if complaint.should_retry is None and _may_pass(complaint) else "lasting"


def _may_pass(complaint: Complaint) -> bool:
    causes, status = complaint.causes, complaint.status
    if status:
        return status in (408, 409, 429) or status >= 500
    if isinstance(causes[0], exceptions.ModelError):
        return causes[0].is_retryable
    broken = any(kind.__name__ in _BROKEN for cause in causes for kind in type(cause).__mro__)
    return broken or isinstance(causes[0], _MALFORMED)
