"""Keeps keys and URL credentials out of traces and messages.

Every record that is written, and every line that is printed, passes through `without_keys`.
"""

import base64
import json
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache, partial
from itertools import pairwise
from typing import Any, TypeVar, cast
from urllib.parse import parse_qsl, unquote, urlsplit

from pydantic import BaseModel

T = TypeVar("T")

HIDDEN = "***"
_SECRET_NAME = re.compile(r"(KEY|TOKEN|SECRET|PASSWORD|CREDENTIALS?|SIGNATURE|SIG|AUTH)$", re.IGNORECASE)
_USERINFO = re.compile(r"(?<=://)[^/\s]+(?=@)")
_QUERY_VALUE = re.compile(r"([?&][\w.-]+=)[^&\s\"']+")
_AUTHORIZATION = re.compile(r"\b(Bearer|Basic) ([\w.~+/=-]{8,})")
_NAMED = re.compile(r"""\b(?=([\w-]+)["']?\s*[=:]\s*["']?([^\s"',&]+))""")
_KEY_PREFIXES = ("sk-", "AIza", "xai-", "hf_", "ghp_", "gho_", "ghu_", "ghs_")
_KEY_SHAPE = re.compile(rf"\b(?:{'|'.join(_KEY_PREFIXES)})[\w-]{{16,}}")
_RANDOM = re.compile(r"(?=.*\d)(?:(?=.*[a-z])(?=.*[A-Z]).{30}|.*[^\W_]{20})")
"""Tells a key from a name of the same shape, such as a drawing's "sk-left-wheel-spoke-12"."""
_SEALED = re.compile(r"[\w+/=-]{256,}")
"""A provider's signature or encrypted reasoning. A stretch of it may have a key's shape by chance."""
_SHORTEST = 4
_NAMES = ("arm", "arms", "family", "id", "label", "model", "name", "path", "rubrics", "scenario")
"""The fields that hold a run together. They stay whole, even if a variable such as CACHE_KEY equals one."""

_variables: set[str] = set()
_values: list[str] = []


def note_secrets(variables: Iterable[str] = (), keys: Iterable[str] = (), url: str | None = None) -> None:
    """From now on these are keys too: the variables' values, whatever their names, and the URL's login."""
    _variables.update(variables)
    _values.extend({*keys, *_credentials(url or "")}.difference(_values))


@contextmanager
def secret_for_now(key: str) -> Iterator[None]:
    _values.append(key)
    try:
        yield
    finally:
        _values.remove(key)


def without_keys(value: T) -> T:
    """Text, a record or JSON, with *** in the place of each key."""
    redactor = _redactor(tuple(os.environ.items()), frozenset(_variables), tuple(_values))
    if isinstance(value, BaseModel) and not redactor.may_be_in(value.model_dump_json()):
        return value
    return cast(T, _cleaned(value, redactor, in_record=False))


@lru_cache(maxsize=1)
def _redactor(*_known: object) -> "Redactor":
    return Redactor()


def _cleaned(value: object, redactor: "Redactor", *, in_record: bool) -> Any:
    """A record's dictionaries are filed under names, which stay whole."""
    clean = partial(_cleaned, redactor=redactor, in_record=in_record or isinstance(value, BaseModel))
    match value:
        case str():
            return redactor.reply(value)
        case BaseModel():
            fields = {name: clean(each) for name, each in value if name not in _NAMES}
            changed = {name: each for name, each in fields.items() if each != getattr(value, name)}
            return value.model_copy(update=changed) if changed else value
        case dict():
            return {name if in_record else clean(name): clean(each) for name, each in value.items()}
        case list():
            return list(map(clean, value))
        case tuple():
            return tuple(map(clean, value))
    return value


def public_url(url: str) -> str:
    return _QUERY_VALUE.sub(rf"\1{HIDDEN}", _USERINFO.sub(HIDDEN, url))


def keys_in(arguments: Sequence[str]) -> set[str]:
    """What a command line gives as a key: `--api-key X`, `TOKEN=X`, `Bearer X`, `sk-X`, or in a URL."""
    line = [f"{flag}={value}" for flag, value in pairwise(arguments) if re.fullmatch(r"--?[\w-]+", flag)]
    found: set[str] = set()
    for each in (*arguments, *line):
        found.update(value for name, value in _NAMED.findall(each) if _SECRET_NAME.search(name))
        found.update(match[2] for match in _AUTHORIZATION.finditer(each))
        found.update(_KEY_SHAPE.findall(each), *map(_credentials, re.findall(r"\w+://\S+", each)))
    return {each for each in found if len(each) >= _SHORTEST}


class Redactor:
    """Knows the secrets in the environment, those that were noted, and those that it is given."""

    def __init__(self, keys: Iterable[str] = (), urls: Iterable[str] = ()) -> None:
        secrets, environment = {*keys, *_values}, dict(os.environ)
        for name, value in environment.items():
            if name in _variables or _SECRET_NAME.search(name):
                secrets.update([value, *(match[2] for match in _AUTHORIZATION.finditer(value))])
        for url in (*urls, *(value for value in environment.values() if "://" in value)):
            secrets.update(_credentials(url))
        found = {secret.strip() for secret in secrets}
        self._secrets = sorted((each for each in found if len(each) >= _SHORTEST), key=len, reverse=True)
        self._long = [each for each in self._secrets if len(each) >= (16 if each.isalpha() else 8)]
        self._in_json = [json.dumps(each, ensure_ascii=False)[1:-1] for each in self._long]

    def may_be_in(self, json_text: str) -> bool:
        """False is certain, and is much quicker to find than to go through a record."""
        return any(each in json_text for each in (*self._in_json, *_KEY_PREFIXES))

    def reply(self, text: str) -> str:
        """Stand-in keys such as "none", "1234" or "placeholder" are left, since drawings hold them too."""
        for secret in self._long:
            text = text.replace(secret, HIDDEN)
        if _SEALED.fullmatch(text) and not text.startswith(_KEY_PREFIXES):
            return text
        return _KEY_SHAPE.sub(lambda found: HIDDEN if _RANDOM.match(found[0]) else found[0], text)

    def error(self, text: str) -> str:
        """Errors also lose whatever merely looks like a credential."""
        for secret in self._secrets:
            text = text.replace(secret, HIDDEN)
        return _AUTHORIZATION.sub(rf"\1 {HIDDEN}", _KEY_SHAPE.sub(HIDDEN, public_url(text)))


def _credentials(url: str) -> list[str]:
    try:
        parts = urlsplit(url)
    except ValueError:
        return []
    found = [value for name, value in parse_qsl(parts.query) if _SECRET_NAME.search(name)]
    if secret := parts.password or parts.username:
        pair = unquote(f"{parts.username}:{parts.password or ''}")
        found += [secret, unquote(secret), base64.b64encode(pair.encode()).decode()]
    return found
