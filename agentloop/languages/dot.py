"""Graphviz's DOT. A node, edge or cluster with no `id` is known by its name: api, api-db, cluster_back."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from agentloop.languages.compilers import complaints, data_url, given_file, line_of
from agentloop.languages.language import Compiled, CompileError, Language, installed


def lay_out(source: str, folder: Path) -> Compiled:
    graph, svg = _graphviz().AGraph(), None
    with graph:
        with complaints() as said, suppress(ValueError):
            graph.from_string(source)
        _raise_any_error(said, source)
        if graph.handle is None:
            raise CompileError("There is no graph in it.")
        pictures = _pictures(graph, folder, source)
        with complaints() as more, suppress(ValueError):
            svg = graph.draw(format="svg", prog="dot")
    _raise_any_error(more, source)
    if svg is None:
        raise CompileError("Graphviz could not lay it out.")
    warnings = [line.removeprefix("Warning: ") for line in said + more if line.startswith("Warning: ")]
    return Compiled("svg", _finished(svg, pictures), tuple(dict.fromkeys(warnings))[:5])


@cache
def _graphviz() -> Any:
    """A process's first layout settles its fonts, and that a node's label is its name unless it has one."""
    import pygraphviz

    from agentloop.languages.dot_fonts import bundled_fonts

    with bundled_fonts(), complaints():  # of the system's own font settings, which are not used
        pygraphviz.AGraph(string="graph { a [label=a] }").draw(format="svg", prog="dot")
    return pygraphviz


def _raise_any_error(said: list[str], source: str) -> None:
    if not (found := re.search(r"(?ms)^Error: (.*?)\s*(?=^Error: |^Warning: |\Z)", "\n".join(said))):
        return
    if (message := found[1]).startswith("syntax") and (at := re.search(r" in line (\d+)", message)):
        raise CompileError(message.replace(at[0], "", 1), int(at[1]))
    # Any other line number counts within one label, so look for what the message quotes.
    quoted = re.search(r'\.\.\. (.+) \.\.\.|bad label format (.+)|"(.+?)"', message)
    line = quoted and line_of(quoted[quoted.lastindex or 0].strip(), source)
    raise CompileError(re.sub(r" in line \d+", "", message), line)


def _pictures(graph: Any, folder: Path, source: str) -> dict[str, Path]:
    """Points each node's `image` at one of the task's files, and refuses all other ways to open a file."""
    for attributes in _attributes(graph):
        for key, value in attributes.items():
            # A record's label loses its control characters before it is read as HTML.
            is_picture = "label" in key and "<img" in re.sub(r"[\0-\x1f]", "", value).lower()
            if is_picture or (value and key in ("shapefile", "imagepath", "fontpath")):
                what = "<IMG>" if is_picture else key
                message = f'{what} is not allowed. Only a node\'s image="..." can load a file of the task.'
                raise CompileError(message, line_of(what.rstrip(">").lower(), source.lower()))
    pictures = {}
    for node in graph.nodes():
        if name := node.attr.get("image"):
            file = given_file(name, folder, source)
            node.attr["image"], pictures[str(file)] = str(file), file
    return pictures


def _attributes(graph: Any) -> Iterator[Any]:
    yield from (each.attr for each in (*graph.nodes(), *graph.edges()))
    graphs = [graph]
    for each in graphs:
        graphs += each.subgraphs()
        yield each.graph_attr


def _finished(svg: bytes, pictures: dict[str, Path]) -> bytes:
    from lxml import etree

    root = etree.fromstring(svg, etree.XMLParser(resolve_entities=False, remove_comments=True, recover=True))
    for group in root.iter("{*}g"):
        if re.fullmatch(r"(node|edge|clust)\d+", group.get("id", "")):
            group.set("id", re.sub(r"(:\w+)*(->|--|$)|\s+", "-", group.findtext("{*}title", "")).strip("-"))
    for image in root.iter("{*}image"):
        for key, value in image.items():
            if file := pictures.get(str(value)):
                image.set(key, data_url(file))
    return etree.tostring(root, encoding="utf-8")


def ready() -> str:
    return installed("diagrams", "pygraphviz")


DOT = Language(
    name="dot",
    noun="DOT graph",
    fences=("dot", "graphviz", "gv"),
    suffix=".dot",
    whole=r"(?ims)(?:\A\s*+/[/*].*?)?^[ \t]*+(?:strict\s++)?(?:di)?graph\b[^{\n]*+\s*+\{(?:.*\}|.*)",
    compile=lay_out,
    ready=ready,
)
