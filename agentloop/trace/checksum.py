"""A record's own checksum, so that an audit can tell which of two files that disagree was changed.

The seal is the last key of the JSON. It is the SHA-256 of the bytes as written, with zeros in its own place.
Anyone can compute one, so it shows damage and careless edits, and is no signature.
"""

import re
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, Field

from agentloop.models.secrets import without_keys
from agentloop.records import Record, sha256

_BLANK = b"0" * 64
_SEALED = re.compile(rb'(.*"seal": ?")([0-9a-f]{64})("\s*}\s*)', re.DOTALL)


class Sealed(Record):
    seal: Annotated[None, BeforeValidator(lambda _: None)] = Field(default=None, exclude=True, repr=False)
    """It belongs to the bytes on disk, so reading drops it and writing adds it."""


def encode(record: BaseModel, *, indented: bool) -> bytes:
    """A record as a file or a line of a log, with its line end and with no key in it."""
    data = without_keys(record).model_dump_json(indent=1 if indented else None).encode()
    if not isinstance(record, Sealed):
        return data + b"\n"
    key, tail = (b',\n "seal": "', b'"\n}\n') if indented else (b',"seal":"', b'"}\n')
    head = data.removesuffix(b"}").rstrip() + key
    return head + sha256(head + _BLANK + tail).encode() + tail


def is_intact(data: bytes) -> bool:
    found = _SEALED.fullmatch(data)
    return found is not None and sha256(found[1] + _BLANK + found[3]).encode() == found[2]
