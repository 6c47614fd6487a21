"""From litellm's response to a `Reply`. Gateways bend the format, and litellm hides some of how."""

import json
from dataclasses import dataclass, field
from typing import Any

from pydantic import JsonValue

from agentloop.models.hosted.catalogue import Listing
from agentloop.models.hosted.dialects import CHAT_COMPLETIONS
from agentloop.models.hosted.history import History
from agentloop.models.hosted.prices import CACHE_READ, CACHE_WRITE
from agentloop.models.hosted.salvage import bad_call_in
from agentloop.models.hosted.tap import Tap
from agentloop.models.protocol import CallError, Outcome, Reply, Request, Usage
from agentloop.models.secrets import Redactor
from agentloop.models.wire import tool_calls_of
from agentloop.plaintext import encodable, one_line

_FAILED = ("error", "abort", "aborted", "cancelled", "network_error", "insufficient_system_resource")


@dataclass(frozen=True)
class ReplyReader:
    redactor: Redactor
    listing: Listing
    history: History
    own_price: bool
    """The user gave it, so litellm's does not count."""
    sent: dict[str, JsonValue] = field(default_factory=dict)

    def read(self, response: Any, tap: Tap, request: Request, seconds: float) -> Reply:
        """Raises `CallError` if a failure came dressed as a success."""
        if not response.choices:
            feedback = tap.events[0].get("promptFeedback") if tap.events else None
            if blocked := (feedback or {}).get("blockReason"):
                return Reply(
                    text="",
                    outcome="filtered",
                    note=self._excerpt(str(blocked)),
                    usage=self._usage(response, seconds, False),
                    sent=self.sent,
                )
            raise CallError("server", f"the reply has no choices: {self._excerpt(tap.text)}")
        choice = response.choices[0]
        message, extras = choice.message, getattr(choice, "provider_specific_fields", None) or {}
        native = str(extras.get("native_finish_reason") or choice.finish_reason).lower()
        bad_call = bad_call_in(tap)
        if not bad_call and (native in _FAILED or extras.get("error")):
            why = self._excerpt(str(extras.get("error") or "no reason was given"))
            raise CallError("server", f'the provider ended the reply with "{native}": {why}', billed=True)
        text, note, parsed = message.content, bad_call and self._excerpt(bad_call), message.model_dump()
        listed = parsed.get("tool_calls") or ()
        if listed and tap.streamed and tap.dialect is CHAT_COMPLETIONS:  # litellm merges calls of one index
            listed = tap.dialect.calls(tap.dialect.turn(tap.events))
        calls = tuple(tool_calls_of(listed, self._storable))
        reasoning = getattr(message, "reasoning_content", None)
        own = getattr(message, "provider_specific_fields", None) or {}
        refusal = getattr(message, "refusal", None) or own.get("refusal")
        usage = self._usage(response, seconds, bool(text or reasoning or calls))
        context = self.sent.get("num_ctx")  # Ollama cuts what does not fit there, without a word
        finish = (
            "length" if isinstance(context, int) and (usage.tokens or 0) >= context else choice.finish_reason
        )
        if calls and not request.tools:
            arguments = (call.unreadable or json.dumps(call.arguments) for call in calls)
            text, note, calls = "\n".join([text or "", *arguments]), "it came as a tool call", ()
        elif (
            reasoning
            and finish == "stop"
            and not ((text or "").strip() or calls or bad_call or "think>" in tap.text)
        ):
            text, note = reasoning, "it came only as reasoning"
        outcome = "bad-call" if bad_call and not calls else _outcome(finish, text, bool(calls))
        reply = Reply(
            text=self._storable(text or refusal or ""),
            outcome="filtered" if refusal else outcome,
            reasoning=self._storable(reasoning) if reasoning else None,
            usage=usage,
            served_by=self._storable(response.model) if response.model else None,
            sent=self.sent,
            tool_calls=calls,
            note=note,
        )
        if text is not message.content or refusal:  # its answer is not where a history holds one
            return reply
        kept = self.history.to_keep(reply.message, parsed, tap, usage.output_tokens)
        return reply.model_copy(update={"opaque": kept})

    def _usage(self, response: Any, seconds: float, said_something: bool) -> Usage:
        counts: Any = getattr(response, "usage", None)
        inputs, outputs = most_tokens(counts, said_something)
        details, cost = getattr(counts, "prompt_tokens_details", None), None
        read = min(_count(details, "cached_tokens"), inputs or 0)
        if inputs and outputs is not None and inputs <= self.listing.longest_priced:
            if price := self.listing.price:
                cost = price.of(inputs, outputs)
                if self.listing.caches_on_request:
                    written = _count(counts, "cache_creation_input_tokens")
                    cost += price.of(written, 0) * (CACHE_WRITE - 1) - price.of(read, 0) * (1 - CACHE_READ)
            if not self.own_price:
                # litellm knows every cache and price tier, but not the tokens that it missed.
                listed = max(0.0, response._hidden_params.get("response_cost") or 0.0)
                exact = (inputs, outputs) == (counts.prompt_tokens, counts.completion_tokens)
                cost = (listed if exact else max(listed, cost or 0.0)) or cost
        return Usage(
            calls=1,
            input_tokens=inputs,
            output_tokens=outputs,
            cached_tokens=read,
            cost=cost,
            seconds=seconds,
        )

    def _storable(self, text: str) -> str:
        """JSON can carry half of a surrogate pair, which UTF-8 cannot."""
        return self.redactor.reply(encodable(text))

    def _excerpt(self, text: str) -> str:
        return one_line(self.redactor.error(text), 200)


def most_tokens(counts: Any, said_something: bool) -> tuple[int | None, int | None]:
    """The most input and output tokens that a provider's figures allow. None where they give no bound."""
    prompt, completion, total = (
        _count(counts, f"{name}_tokens") for name in ("prompt", "completion", "total")
    )
    reasoning = _count(getattr(counts, "completion_tokens_details", None), "reasoning_tokens")
    inputs = prompt or (total - completion if 0 < completion < total else None)
    if inputs is None:
        return None, None
    outputs = max(completion + reasoning * (reasoning > completion), total - inputs)
    return inputs, None if said_something and not outputs else outputs


def _count(holder: Any, name: str) -> int:
    value = getattr(holder, name, None)
    return max(0, value) if isinstance(value, int) else 0  # litellm reports a missing count as 0


def _outcome(finish_reason: str | None, content: str | None, has_calls: bool) -> Outcome:
    if finish_reason == "content_filter":
        return "filtered"
    if finish_reason == "length":
        return "cut-off"
    if has_calls or (content and content.strip()):
        return "ok"
    return "null" if content is None else "empty"
