"""Puts an edit's new text at the depth of the old, for languages in which indentation has meaning."""

import re


def starts_as_written(source: str, start: int, search: str) -> bool:
    """The match at `start` opens its line, and is indented as the edit has it."""
    return _lead(source, start) == _indent(_lines(search)[0])


def replaced_in_step(source: str, span: tuple[int, int], search: str, replacement: str) -> str:
    """If the edit indents the old text more or less than the source does, the new text moves as far."""
    start, end = span
    lead, old, new = _lead(source, start), _lines(search), _lines(replacement)
    if lead.strip() or not new:
        return source[:start] + "\n".join(new).lstrip() + source[end:]
    shift = len(lead) - len(_indent(old[0]))
    later = shift if _later_lines_are_shifted(lead, source[start:end], old, new) else 0
    lines = [_moved(line, later if number else shift, lead) for number, line in enumerate(new)]
    return source[: start - len(lead)] + "\n".join(lines) + source[end:]


def _later_lines_are_shifted(lead: str, matched: str, old: list[str], new: list[str]) -> bool:
    """An edit may begin at a line's first word, and give only the lines after it their true depth."""
    if _indent(old[0]):
        return True
    if len(old) > 1:
        return _second_indent(old) != _second_indent(matched.split("\n"))
    return len(_second_indent(new)) < len(lead) + new[0].endswith(":")


def _moved(line: str, shift: int, lead: str) -> str:
    if not line.strip():
        return ""
    return lead[:shift] + line if shift >= 0 else line[min(-shift, len(_indent(line))) :]


def _lead(source: str, start: int) -> str:
    return source[source.rfind("\n", 0, start) + 1 : start]


def _lines(text: str) -> list[str]:
    """Without blank ones at either end."""
    return re.sub(r"\A\s*\n", "", text.rstrip()).split("\n") if text.strip() else []


def _second_indent(lines: list[str]) -> str:
    return next((_indent(line) for line in lines[1:] if line.strip()), "")


def _indent(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]
