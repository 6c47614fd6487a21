"""Pictures that a drawing carries inside itself."""

import base64
import binascii
import re
from urllib.parse import unquote_to_bytes

from agentloop.render.tree import Element, serialise

SVG_PREFIX = "data:image/svg+xml;base64,"
_SIGNATURES = {b"\x89PNG": "png", b"\xff\xd8\xff": "jpeg", b"GIF8": "gif", b"RIFF": "webp"}


def decode(url: str) -> bytes:
    """The content of a `data:` URL; empty if it is damaged."""
    header, _, payload = url.partition(",")
    content = unquote_to_bytes(payload)
    if not header.strip().lower().endswith("base64"):
        return content
    try:
        return base64.b64decode(re.sub(rb"[\s=]", b"", content) + b"==")
    except binascii.Error:
        return b""


def bitmap_url(content: bytes) -> str | None:
    """A URL labelled by what the content is, not by what it claimed to be. None if it is no bitmap."""
    kind = next((kind for start, kind in _SIGNATURES.items() if content.startswith(start)), None)
    return kind and f"data:image/{kind};base64,{base64.b64encode(content).decode()}"


def svg_url(root: Element) -> str:
    return SVG_PREFIX + base64.b64encode(serialise(root).encode()).decode()
