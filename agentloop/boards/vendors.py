"""Whether a judge is related to a drawer, since models favour their own kind's work."""

import re

from agentloop.models.spec import ModelSpec

_MAKERS = {
    "OpenAI": r"(chat)?gpt|o\d\b|codex",
    "Anthropic": r"claude",
    "Google": r"gemini|(pali)?gemma",
    "Meta": r"llama",
    "Mistral": r"(mi[sx]|pix|magis|minis|devs|codes)tral",
    "Alibaba": r"qwen|qvq|qwq",
    "xAI": r"grok",
    "DeepSeek": r"deepseek",
    "Amazon": r"nova\b",
    "Microsoft": r"phi-?\d",
    "Moonshot": r"kimi",
    "Zhipu": r"glm",
    "MiniMax": r"minimax",
    "Cohere": r"command\b|aya\b",
}


def vendor_of(spec: ModelSpec) -> str | None:
    """By the model's own name: the prefix is only a route, and `openai/` reaches any compatible server."""
    name = _bare_name(spec)
    return next((maker for maker, names in _MAKERS.items() if re.search(rf"(?<![a-z])({names})", name)), None)


def kinship(judge: ModelSpec, drawer: ModelSpec) -> str | None:
    if _bare_name(judge) == _bare_name(drawer):
        return "self-judged"
    vendor = vendor_of(judge)
    return "same-vendor judge" if vendor and vendor == vendor_of(drawer) else None


def _bare_name(spec: ModelSpec) -> str:
    return spec.name.rpartition("/")[2].casefold()
