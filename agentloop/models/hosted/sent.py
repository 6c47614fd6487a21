"""Which settings really went out. litellm renames some, and drops or changes others without a word."""

from typing import Any

from agentloop.models.hosted.tap import CONVERSATION_KEYS

_NUMBERS = ("temperature", "top_p", "top_k", "seed", "frequency_penalty", "presence_penalty", "max_tokens")
_OTHER_NAMES = {
    "max_tokens": (
        "max_completion_tokens",
        "max_output_tokens",
        "max_new_tokens",
        "max_gen_len",
        "num_predict",
    ),
    "top_p": ("p",),
    "top_k": ("k",),
    "seed": ("random_seed",),
    "frequency_penalty": ("repeat_penalty", "repetition_penalty"),
    "stop": ("stop_sequences",),
    "reasoning_effort": (
        "effort",
        "reasoning",
        "reasoning_config",
        "think",
        "thinking",
        "thinking_config",
        "enable_thinking",
    ),
    "service_tier": (),
}
_NOT_SETTINGS = CONVERSATION_KEYS | {"tools", "toolConfig", "system", "response_format", "schema"}


def really_sent(asked: dict[str, Any], request: dict[str, Any] | None) -> dict[str, Any]:
    """Under our names. A parameter that is a provider's own is taken on trust, as is an unseen request."""
    if request is None:
        return asked
    found, sent = _settings_in(request), {}
    for name, value in asked.items():
        spellings = map(_plain, (name, *_OTHER_NAMES.get(name, ())))
        values = [found[each] for each in spellings if each in found]
        if values or name not in (*_NUMBERS, *_OTHER_NAMES):
            sent[name] = values[0] if name in _NUMBERS else value
    return sent


def _settings_in(holder: dict[str, Any]) -> dict[str, Any]:
    own = {name: value for name, value in holder.items() if name not in _NOT_SETTINGS and value is not None}
    inner = [
        _settings_in(value) for name, value in own.items() if isinstance(value, dict) and "chema" not in name
    ]
    return {name: value for each in inner for name, value in each.items()} | {
        _plain(name): value for name, value in own.items()
    }


def _plain(name: str) -> str:
    return name.replace("_", "").lower()
