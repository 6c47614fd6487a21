"""Before anything is spent: does each key work, and does each model really take pictures and tools?"""

import asyncio
import random
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from PIL import Image, ImageDraw, ImageFont

from agentloop.errors import AgentloopError, InputError
from agentloop.models.names import served_name_warning
from agentloop.models.protocol import CallError, Message, Model, Reply, Request, Tool
from agentloop.models.spec import ModelSpec
from agentloop.models.thinking import without_thinking
from agentloop.plaintext import one_line
from agentloop.render.film import as_png
from agentloop.trace.episode import EpisodeLog
from agentloop.trace.events import ReplyEvent, RequestEvent
from agentloop.trace.files import write_file

QUESTION = "What number is written in this picture? Answer with the number only."
NUMBERS = range(1000, 10_000)
TRIES = 2
"""One slip is forgiven. A guess then passes 2 times in 9,000."""
CALL_IT = "Call the tool `echo` with the word hello. Then reply with OK."
ECHO = Tool(
    name="echo",
    description="Repeats a word.",
    parameters={"type": "object", "properties": {"word": {"type": "string"}}, "required": ["word"]},
)


class BlindError(InputError):
    """The model replies, but shows no sign of having seen the picture."""


@dataclass(frozen=True)
class Candidate:
    spec: ModelSpec
    model: Model
    must_see: bool
    pictures: int = 1
    """The most that it will be sent in one request."""
    uses_tools: bool = False


Exchange = tuple[Request, Reply]


async def preflight(
    candidates: Sequence[Candidate], warn: Callable[[str], None] | None = None
) -> list[Exchange]:
    """Raises for the first model that is not fit to start. One that both draws and judges is asked once."""
    distinct: dict[str, Candidate] = {}
    for each in sorted(candidates, key=lambda each: (each.must_see, each.pictures)):
        earlier = distinct.get(key := each.spec.model_dump_json(), each)
        distinct[key] = replace(each, uses_tools=each.uses_tools or earlier.uses_tools)
    checked = [each for each in distinct.values() if each.spec.origin != "scripted"]
    exchanges = []
    outcomes = await asyncio.gather(*map(_check, checked), return_exceptions=True)
    for candidate, outcome in zip(checked, outcomes, strict=True):
        if isinstance(outcome, BaseException):
            raise outcome
        exchanges += outcome
        for warning in _warnings(candidate.spec, outcome):
            if warn:
                warn(warning)
    return exchanges


def _warnings(spec: ModelSpec, exchanges: Sequence[Exchange]) -> Iterator[str]:
    first = exchanges[0][1]
    if warning := served_name_warning(spec, first.served_by):
        yield warning
    given = spec.params | spec.model_dump(include={"temperature", "reasoning_effort"}, exclude_none=True)
    for name, value in given.items():
        if "sent" in first.model_fields_set and (sent := first.sent.get(name)) != value:
            fate = "is not sent" if sent is None else f"is sent as {sent}"
            yield f"{spec.title}: `{name}` {fate}, as litellm holds that it cannot be {value} here."
    with_tools = [reply for request, reply in exchanges if request.tools]
    if with_tools and not any(reply.tool_calls for reply in with_tools):
        yield (
            f'{spec.title} was asked to call a tool, and said "{one_line(with_tools[-1].text, 80)}". '
            "If its server does not read tool calls, workflows with tools will do badly."
        )


@dataclass
class CheckedOnFirstUse:
    """A judge whose preflight waits for its first call, so that work found in the cache costs nothing.

    One that seems blind is let through, because an exam is there to put that on record.
    """

    spec: ModelSpec
    model: Model
    checked: bool = False
    blindness: str | None = None
    _checking: asyncio.Task[None] | None = None

    async def complete(self, request: Request) -> Reply:
        if not self.checked:
            self._checking = self._checking or asyncio.create_task(self._check())
            await self._checking
        return await self.model.complete(request)

    async def _check(self) -> None:
        try:
            await preflight([Candidate(self.spec, self.model, must_see=True)])
        except BlindError as error:
            self.blindness = str(error)
        except AgentloopError as error:
            if isinstance(error, InputError) or not isinstance(error.__context__, CallError):
                raise
            raise error.__context__ from None  # a judge that is down leaves missing data


def record(exchanges: Sequence[Exchange], log: EpisodeLog) -> None:
    for turn, (request, reply) in enumerate(exchanges, start=len(log.of(ReplyEvent, None))):
        names = tuple(
            f"number-{turn:02d}{f'-{place}' if place else ''}.png" for place in range(len(request.pictures))
        )
        for name, png in zip(names, request.pictures, strict=True):
            write_file(log.folder / name, png)
        log.append(
            RequestEvent(
                arm=None, turn=turn, step="preflight", text=request.text, pictures=names, tools=request.tools
            )
        )
        log.append(ReplyEvent(arm=None, turn=turn, step="preflight", reply=reply))


def number_card(number: int) -> bytes:
    card = Image.new("RGB", (512, 512), "white")
    ImageDraw.Draw(card).text((256, 256), str(number), "black", ImageFont.load_default(160), anchor="mm")
    return as_png(card)


async def _check(candidate: Candidate) -> list[Exchange]:
    return [*await _check_sight(candidate), *await _check_tools(candidate)]


async def _check_sight(candidate: Candidate) -> list[Exchange]:
    if not candidate.must_see:
        return [await _exchange(candidate, Request("preflight", "Reply with OK."))]
    exchanges = []
    for number in random.SystemRandom().sample(NUMBERS, TRIES):
        exchanges.append(await _exchange(candidate, Request("preflight", QUESTION, (number_card(number),))))
        reply = exchanges[-1][1]
        # Only one number may be named, or a list of guesses would pass.
        said = re.sub(r"(?<=\d)[ ,.](?=\d)", "", without_thinking(reply.text))
        if set(re.findall(r"\d{4,}", said)) == {str(number)}:
            return [*exchanges, *await _check_many(candidate)]
    if reply.outcome == "cut-off":
        raise InputError(
            f"preflight: {candidate.spec.title} ran out of tokens on a short question; raise max_tokens"
        )
    raise BlindError(
        f"preflight: {candidate.spec.title} does not seem to receive pictures: shown the number {number}, "
        f'it said "{one_line(reply.text, 80)}". Use a vision model, or a gateway that passes pictures on '
        "(a text-only model can run --arms blind with another --judge)"
    )


async def _check_many(candidate: Candidate) -> list[Exchange]:
    """Some servers take only one picture in a request. A refusal now costs nothing."""
    if candidate.pictures < 2 or candidate.spec.origin == "embedded":
        return []
    dots = (
        as_png(Image.new("RGB", (64, 64), (place % 256, 128, 128))) for place in range(candidate.pictures)
    )
    try:
        return [await _exchange(candidate, Request("preflight", "Reply with OK.", tuple(dots)))]
    except InputError as error:
        raise InputError(
            f"{error} (its workflows send up to {candidate.pictures} pictures at once)"
        ) from None


async def _check_tools(candidate: Candidate) -> list[Exchange]:
    """One round trip, since most refusals come only when the call and its result are sent back."""
    if not candidate.uses_tools or candidate.spec.origin == "embedded":
        return []
    messages, picture = [Message("user", CALL_IT)], number_card(1) if candidate.must_see else None
    try:
        exchanges = [await _exchange(candidate, Request.of("preflight", messages, tools=(ECHO,)))]
        if (reply := exchanges[0][1]).tool_calls:
            messages += [reply.message, *(call.result("hello", picture) for call in reply.tool_calls)]
            exchanges.append(await _exchange(candidate, Request.of("preflight", messages, tools=(ECHO,))))
    except InputError as error:
        raise InputError(f"{error} (one of its workflows calls tools)") from None
    return exchanges


async def _exchange(candidate: Candidate, request: Request) -> Exchange:
    try:
        return request, await candidate.model.complete(request)
    except CallError as failure:
        kind = AgentloopError if failure.transient or failure.kind == "budget" else InputError
        raise kind(f"preflight: {candidate.spec.title}: {failure.kind}: {failure}") from None
