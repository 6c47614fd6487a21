"""How to reach a model: its address, key and headers."""

import base64
import os
from dataclasses import dataclass, field
from typing import Self
from urllib.parse import unquote, urlsplit

from agentloop.errors import InputError
from agentloop.models.secrets import HIDDEN, Redactor
from agentloop.models.spec import ModelSpec


@dataclass(frozen=True)
class Connection:
    arguments: dict[str, object] = field(repr=False)
    """For litellm. Whatever is not here, it takes from its own environment variables."""
    redactor: Redactor

    @classmethod
    def to(cls, spec: ModelSpec, provider: str) -> Self:
        if HIDDEN in (spec.base_url or ""):
            raise InputError(f"{spec.title}: credentials in a base URL are never stored; give --config again")
        key = _from_environment(spec, spec.api_key_env) if spec.api_key_env else None
        headers = {header: _from_environment(spec, name) for header, name in spec.headers_env.items()}
        url = spec.base_url
        usual = (os.environ.get(f"{provider.upper()}_{suffix}") for suffix in ("BASE_URL", "API_BASE"))
        # litellm's HTTP client refuses a login in the URL, so it is sent the way curl would send it.
        if login := _login(spec, url or next(filter(None, usual), "")):
            url, headers["Authorization"] = login
        arguments = {"api_base": url, "api_key": key, "extra_headers": headers}
        return cls({name: value for name, value in arguments.items() if value}, Redactor())


def _from_environment(spec: ModelSpec, name: str) -> str:
    if value := os.environ.get(name, "").strip():
        return value
    raise InputError(f"{spec.title}: the environment variable {name} is not set")


def _login(spec: ModelSpec, url: str) -> tuple[str, str] | None:
    """The URL without its user and password, and the header that carries them instead."""
    try:
        parts = urlsplit(url)
    except ValueError:
        parts = None
    if parts is None or (url and parts.scheme not in ("http", "https")):
        raise InputError(f"{spec.title}: the base URL must look like http://host:port/path")
    user, at, host = parts.netloc.rpartition("@")
    if not at:
        return None
    pair = unquote(user if ":" in user else f"{user}:")
    return parts._replace(netloc=host).geturl(), f"Basic {base64.b64encode(pair.encode()).decode()}"
