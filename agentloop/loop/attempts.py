"""Tells a reply that tries something from one that only says that the work is done.

Doubt counts as an attempt: that mistake costs the model a turn, while the other throws its work away.
"""

import re
from collections.abc import Sequence

from agentloop.models.protocol import Reply, Tool
from agentloop.models.thinking import without_thinking

_SIGNS = re.compile(
    r"""```|~~~                                            # code in any language
    | <svg | <[\w:-]+\s+[\w:-]+\s*=\s*\\?["'] | </\w       # markup, whole or in part
    | SEARCH | ^[ \t]*(?:<{5}|>{5}|@@|\+\+\+[ ]|\*\*\*[ ]Begin)  # an edit or a diff
    | (?i:[<\[][|\uff5c]?(?:tool|function|python_tag)) | to=functions\.  # a call that no server parsed
    | \{\s*\\?["']\w+\\?["']\s*:                           # its arguments, or an edit as JSON
    """,
    re.MULTILINE | re.VERBOSE,
)


def attempts_something(reply: Reply, tools: Sequence[Tool] = ()) -> bool:
    """One that did not end normally is never taken as done."""
    text = without_thinking(reply.text)
    return bool(
        reply.outcome != "ok"
        or reply.tool_calls
        or not text.strip()
        or _SIGNS.search(text)
        or any(
            re.search(rf"\b{re.escape(tool.name)}[({{]", text)
            for tool in tools
            if tool.parameters.get("properties")
        )
    )
