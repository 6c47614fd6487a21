"""The base of everything that is read from or written to a file."""

import hashlib
import json

from pydantic import BaseModel, ConfigDict
from pydantic_core import to_jsonable_python


class Record(BaseModel):
    """Immutable, and strict about unknown keys so that a typo is an error instead of a default."""

    model_config = ConfigDict(frozen=True, extra="forbid", use_attribute_docstrings=True, defer_build=True)


def sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def fingerprint(*parts: object) -> str:
    """A short hash of JSON-like values and records that does not depend on key order."""
    return sha256(json.dumps(to_jsonable_python(parts), sort_keys=True).encode())[:16]
