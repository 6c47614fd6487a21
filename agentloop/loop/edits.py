"""Edits as coding agents write them: search-and-replace blocks, or else the hunks of a unified diff."""

import re
from dataclasses import dataclass

from agentloop.languages.language import Language
from agentloop.languages.svg import SVG
from agentloop.loop.indentation import replaced_in_step, starts_as_written
from agentloop.models.thinking import without_thinking
from agentloop.render.extract import holds_answer
from agentloop.render.rendering import DrawingError, excerpt

EDIT_FORMS = "search-and-replace blocks and unified diffs"
"""Part of the fingerprint of a workflow with `edits`."""

_OPENING = re.compile(r"^[ \t]*<{5,9} ?SEARCH[^\n]*\n?", re.MULTILINE)
_DIVIDER = re.compile(r"^[ \t]*={5,9}[ \t]*\n", re.MULTILINE)
_CLOSING = re.compile(r"^[ \t]*>{5,9} ?REPLACE", re.MULTILINE)
_HUNK = re.compile(
    r"""^(?:@@.*|\+\+\+[ ].*|```+[ ]?(?:diff|patch)[ ]*)\n
    (   (?:(?!```|@@|\*\*\*|diff[ ]|---[ ].*\n\+\+\+[ ]) .+\n?  # a line that starts nothing else
        |  \n(?=\n*[-+ ])                                       # or a blank one, if the hunk goes on
        )+
    )""",
    re.MULTILINE | re.VERBOSE,
)
_FORM = "Each edit needs the lines <<<<<<< SEARCH, ======= and >>>>>>> REPLACE."


@dataclass(frozen=True)
class Edit:
    search: str
    replacement: str
    called: str
    """What an error calls `search`."""


def has_edits(reply: str, language: Language = SVG) -> bool:
    """A diff beside a whole drawing only explains it."""
    text = _answer(reply)
    return bool(_OPENING.search(text) or (_hunks(text) and not holds_answer(_HUNK.sub("", text), language)))


def apply_edits(source: str, reply: str, language: Language = SVG) -> str:
    """All of the reply's edits, in order, or a `DrawingError` that tells the model why not."""
    text = _answer(reply)
    edits = _blocks(text) or _hunks(text)
    if not edits:
        raise _refused(_FORM)
    for edit in edits:
        source = _applied(edit, source, language)
    return source


def _applied(edit: Edit, source: str, language: Language) -> str:
    # Models seldom reproduce indentation exactly, so at most it settles which match was meant.
    pattern = r"\s+".join(map(re.escape, edit.search.split()))
    found = list(re.finditer(pattern, source)) if pattern else []
    if language.indented and len(found) > 1:
        found = [each for each in found if starts_as_written(source, each.start(), edit.search)] or found
    if len(found) != 1:
        where = f"is in the SVG {len(found)} times" if found else "is not in the SVG"
        raise _refused(
            f'{edit.called} {language.worded(where)}: "{excerpt(edit.search, 120)}". It must match once.'
        )
    if language.indented:
        return replaced_in_step(source, found[0].span(), edit.search, edit.replacement)
    return source[: found[0].start()] + edit.replacement.strip() + source[found[0].end() :]


def _answer(reply: str) -> str:
    return without_thinking(reply).replace("\r\n", "\n")


def _blocks(text: str) -> list[Edit]:
    edits = []
    for number, block in enumerate(_OPENING.split(text)[1:], start=1):
        body, *after = _CLOSING.split(block)
        search, *rest = _DIVIDER.split(body)
        if len(after) != 1 or not rest:
            raise _refused(_FORM)
        replacements = [each for each in rest if each.strip()]  # a spare divider has nothing beside it
        if len(replacements) > 1:
            raise _refused(f"Edit {number} has {len(rest)} lines of =======, and must have one.")
        edits.append(Edit(search, "".join(replacements), f"The SEARCH text of edit {number}"))
    return edits


def _hunks(text: str) -> list[Edit]:
    """A hunk is found by its text, since models miscount lines."""
    edits: list[Edit] = []
    for hunk in _HUNK.findall(text):
        old, new = _side(hunk, "-"), _side(hunk, "+")
        if old != new:
            edits.append(Edit(old, new, f"The old text of hunk {len(edits) + 1}"))
    return edits


def _side(hunk: str, sign: str) -> str:
    """The text before or after the change. Some models leave out the space that marks an unchanged line."""
    lines = [line for line in hunk.splitlines() if not line.startswith("\\")]
    marked = all(line[:1] in "-+ " for line in lines)
    kept = (line for line in lines if line[:1] == sign or not line.startswith(("-", "+")))
    return "".join(f"{line[1:] if marked or line[:1] == sign else line}\n" for line in kept)


def _refused(why: str) -> DrawingError:
    return DrawingError("bad-edit", f"No edit was applied. {why}")
