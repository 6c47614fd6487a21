"""Sorts litellm's many exceptions into the few kinds that the retry policy knows."""

import math
import re
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

from litellm import exceptions

from agentloop.models.protocol import CallError, FailureKind, Outcome
from agentloop.models.secrets import Redactor
from agentloop.plaintext import one_line

# Several providers report a missing or wrong key as a 400 or a 500.
_ABOUT_THE_KEY = re.compile(
    r"missing (credentials|\w+ api key)|api[_ ]key.{0,40}(must be set|not set|not valid|is required)", re.I
)
_ABOUT_SCHEMAS = re.compile(
    r"response_?format|schema|structured|output_format|json mode|tool_choice|grammar", re.I
)
_ABOUT_THE_LIMIT = re.compile(
    r"max_?(completion_|new_|output_?)?tokens|maximum tokens|in the (completion|output)", re.I
)
_ABOUT_PICTURES = re.compile(
    r"(too many|at most|more than|maximum|limit|only).{0,40}image|image.{0,40}(limit|exceed)", re.I
)
# Gemini words a passing limit as OpenAI words an empty account, so only these marks tell them apart.
_SPENT = re.compile(
    r"insufficient_quota|credit balance is too low|billing_hard_limit|quotaId\W+\w*PerDay", re.I
)
_REFUSED = re.compile(r"code\W+(content_policy_violation|content_filter)\b")
_BAD_CALL = re.compile(r"code\W+tool_use_failed\b")
_ABOUT_THE_ORDER = re.compile(r"role\W+user\W+after role\W+tool|roles must alternate", re.I)
_ABOUT_REASONING_SENT_BACK = re.compile(
    r"(?=.*messages\W+\d)(?=.*reasoning).*(unsupported|not (permitted|allowed|supported)|unknown|forbidden)"
    r"|.*item with id\W+rs_.*not found",  # the provider was told not to store it, or no longer does
    re.I,
)
_RETRY_DELAY = re.compile(r"retryDelay\W+(\d+(?:\.\d+)?)s")
_ABOUT_THE_CONNECTION = re.compile(r"connect|payload is not completed", re.I)


def outcome_of(error: Exception) -> Outcome | None:
    """The errors that are really an answer about this request, and that no retry would change."""
    if isinstance(error, exceptions.ContextWindowExceededError):
        return "context-too-long"
    if _BAD_CALL.search(_in_full(error)):
        return "bad-call"
    refused = isinstance(error, exceptions.ContentPolicyViolationError) or _REFUSED.search(_in_full(error))
    return "filtered" if refused else None


def failure_of(error: Exception, redactor: Redactor, *, answered: bool = True) -> CallError:
    """`answered` says that a reply had come. A `TypeError` before one is a mistake in code or settings."""
    message = re.sub(r"^(litellm\.\w+: |\w+Error: |\w+Exception( -|:) )+", "", redactor.error(str(error)))
    message = one_line(message.partition("Traceback (most recent")[0], 300) or type(error).__name__
    kind = _kind(error)
    if kind == "server" and not answered and isinstance(_root(error), TypeError):
        kind = "code"
    if kind == "bad-request" and _ABOUT_PICTURES.search(message):
        message += (
            " The server limits pictures per request: raise its limit (vLLM: --limit-mm-per-prompt), "
            "or use a workflow that sends fewer."
        )
    return CallError(kind, message, _retry_after(error))


def refuses_limit(failure: CallError) -> bool:
    return failure.kind == "bad-request" and bool(_ABOUT_THE_LIMIT.search(str(failure)))


def refuses_schemas(failure: CallError) -> bool:
    return failure.kind == "bad-request" and bool(_ABOUT_SCHEMAS.search(str(failure)))


def refuses_user_after_tool(failure: CallError) -> bool:
    return failure.kind == "bad-request" and bool(_ABOUT_THE_ORDER.search(str(failure)))


def refuses_its_reasoning(failure: CallError) -> bool:
    return failure.kind == "bad-request" and bool(_ABOUT_REASONING_SENT_BACK.match(str(failure)))


def _kind(error: Exception) -> FailureKind:
    status = getattr(error, "status_code", None)
    if status in (401, 402, 403) or _ABOUT_THE_KEY.search(str(error)):
        return "bad-key"
    if _SPENT.search(_in_full(error)) and status in (400, 429):
        return "quota"
    if status == 429:
        return "rate-limit"
    if status == 408 or isinstance(error, exceptions.Timeout):
        return "timeout"
    # litellm calls a 200 that it cannot parse "unprocessable", as if the request were at fault.
    if status == 422 and re.search(
        r"Expecting|JSONDecode|Unterminated|Received=|valid response block", str(error)
    ):
        return "garbled"
    if isinstance(status, int) and 400 <= status < 500 and status not in (409, 425, 499):
        return "bad-request"
    if _ABOUT_THE_CONNECTION.search(str(error).replace("APIConnectionError", "")):
        return "connection"
    return "server" if isinstance(status, int) and status >= 400 else "garbled"


def _in_full(error: Exception) -> str:
    """litellm's message leaves out the code in the provider's body."""
    return " ".join(f"{each} {getattr(each, 'body', '')}" for each in (error, error.__context__))


def _root(error: BaseException) -> BaseException:
    while cause := error.__cause__ or error.__context__:
        error = cause
    return error


def _retry_after(error: Exception) -> float | None:
    response = getattr(error, "response", None)
    headers = getattr(error, "litellm_response_headers", None) or getattr(response, "headers", None) or {}
    value = next((str(value) for name, value in headers.items() if name.lower() == "retry-after"), "")
    if not value and (delay := _RETRY_DELAY.search(str(error))):
        value = delay[1]
    try:
        seconds = float(value)
    except ValueError:
        try:
            moment = parsedate_to_datetime(value)
        except ValueError:
            return None
        seconds = (moment.replace(tzinfo=moment.tzinfo or UTC) - datetime.now(UTC)).total_seconds()
    return max(0.0, seconds) if math.isfinite(seconds) else None
