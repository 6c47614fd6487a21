"""From Vega-Lite to Vega, which is given the task's files and the bundled fonts, and from that to SVG."""

import json
from functools import cache
from pathlib import Path
from typing import Any

import vl_convert

from agentloop.font_names import FOLDER, SERIF, nearest_family
from agentloop.languages.compilers import complaints, given_file
from agentloop.languages.language import Compiled, CompileError
from agentloop.languages.vega.faults import line_at, place_of_fault, unknown_mark
from agentloop.languages.vega.spec import objects_in
from agentloop.languages.vega.svg import finished
from agentloop.textfile import read_text


class _Refused(Exception):
    """Vega's own words, which name no place."""


def convert(source: str, folder: Path) -> Compiled:
    try:
        spec = json.loads(source, parse_constant=lambda _: None)
        list(objects_in(spec))
    except json.JSONDecodeError as error:
        raise CompileError(
            f"It is not valid JSON: {error.msg} at column {error.colno}.", error.lineno
        ) from None
    except RecursionError:
        raise CompileError("It is nested too deeply.") from None
    if not isinstance(spec, dict):
        raise CompileError("A specification is one JSON object.", 1)

    def draws(variant: dict[str, Any]) -> bool:
        try:
            return bool(_draw(variant, folder, source))
        except (_Refused, CompileError):
            return False

    try:
        svg, warnings = _draw(spec, folder, source)
    except _Refused as refused:
        message, place = unknown_mark(spec) or (str(refused), place_of_fault(spec, draws))
        raise CompileError(message, line_at(place, source)) from None
    return Compiled("svg", finished(svg, spec, folder, source), warnings)


def _draw(spec: dict[str, Any], folder: Path, source: str) -> tuple[str, tuple[str, ...]]:
    _register_fonts()
    try:
        with complaints() as said:
            vega = vl_convert.vegalite_to_vega(spec, show_warnings=True)
            _supply(vega, folder, source)
            svg = vl_convert.vega_to_svg(vega, allowed_base_urls=[])
    except CompileError:
        raise
    except ValueError as error:
        raise _Refused(str(error).split("failed:\n")[-1].split("\n")[0].removeprefix("Error: ")) from None
    for line in said:  # after such an error, Vega draws an empty chart
        if line.startswith("ERROR "):
            raise _Refused(line.removeprefix("ERROR ").removeprefix("Error: "))
    warnings = dict.fromkeys(line.removeprefix("WARN ") for line in said if line.startswith("WARN "))
    return svg, tuple(warnings)[:5]


def _supply(vega: dict[str, Any], folder: Path, source: str) -> None:
    """Vega is left no URL to load, and no font's name that only some machines would know."""
    for _, each in objects_in(vega):
        for data in each["data"] if isinstance(each.get("data"), list) else ():
            if isinstance(data, dict) and "url" in data:
                data["values"] = read_text(given_file(str(data.pop("url")), folder, source))
        for key, value in each.items():
            if key == "font" or key.endswith("Font"):
                holder, name = (value, "value") if isinstance(value, dict) else (each, key)
                if isinstance(holder.get(name), str):
                    holder[name] = nearest_family(*holder[name].split(",")) or SERIF


@cache
def _register_fonts() -> None:
    vl_convert.register_font_directory(str(FOLDER))
