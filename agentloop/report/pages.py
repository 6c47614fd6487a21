"""Fills the templates. Everything is escaped."""

from functools import cache
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from agentloop import __version__
from agentloop.boards.figures import dollars, points
from agentloop.plaintext import counted, printable
from agentloop.reading.candidates import origin_of
from agentloop.reading.episode import ENDINGS
from agentloop.reading.parts import name_of
from agentloop.reading.text import emphasised
from agentloop.report import verdicts
from agentloop.report.folder import Draft
from agentloop.report.glossary import Glossary
from agentloop.report.scenarios import scenario_page

STYLESHEET, CHART_STYLES = "report.css", "chart.css"
POLICY = (
    "default-src 'none'; img-src 'self' file: data:; style-src 'self' file:; "
    "base-uri 'none'; form-action 'none'"
)
"""No script at all. `file:` is there because browsers disagree on what 'self' means on a disk."""
_ARM_SWITCH = (
    ".beside:has(#show-{0}:not(:checked)) .turn:not(:has(.of-{0} :target)) .of-{0} {{ display: none; }}\n"
)
"""Hides the column of an arm that is not ticked, except at a turn that a link has led to."""


def _inert(value: object) -> object:
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def _with_code(text: str) -> Markup:
    """Messages mark commands with backticks."""
    pieces = printable(text).split("`")
    return Markup().join(
        Markup("<code>{}</code>").format(each) if odd % 2 else each for odd, each in enumerate(pieces)
    )


def _emphasised(text: str) -> Markup:
    html = []
    for span in emphasised(printable(text)):
        inner = escape(span.text)
        for tag in span.tags:
            inner = Markup("<{0}>{1}</{0}>").format(tag, inner)
        html.append(inner)
    return Markup().join(html)


def _under(chart: Markup, root: str) -> Markup:
    """A chart's links are written from the site's top. Text in it cannot hold a "<"."""
    return Markup(str(chart).replace('<a href="', f'<a href="{root}'))


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("agentloop.report"),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_inert,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters |= {
        "points": points,
        "dollars": dollars,
        "counted": counted,
        "with_code": _with_code,
        "emphasised": _emphasised,
        "origin": origin_of,
        "name": name_of,
        "ending": ENDINGS.get,
        "sentence": lambda text: _with_code(text[:1].upper() + text[1:]),
        "under": _under,
        "badge": verdicts.badge,
        "despite_measurement": verdicts.despite_measurement,
        "verdict_terms": verdicts.terms_of,
    }
    environment.globals.update(
        policy=Markup(POLICY), version=__version__, stylesheet=STYLESHEET, scenario_page=scenario_page
    )
    return environment


def write_page(draft: Draft, path: str, template: str, **values: object) -> None:
    """Links are written from the site's top, and templates put `root` before each.

    `judges` are those whose scores the page shows. One that failed its exam is flagged at the top.
    """
    shared = {"root": "../" * path.count("/"), "glossary": Glossary(), "judges": ()}
    draft.write(path, _environment().get_template(f"{template}.html.jinja").render(shared | values))


def write_stylesheet(draft: Draft, most_arms: int = 0) -> None:
    switches = "".join(_ARM_SWITCH.format(place) for place in range(most_arms))
    draft.write(STYLESHEET, read_styles(CHART_STYLES) + read_styles(STYLESHEET) + switches)


def read_styles(name: str) -> str:
    return files("agentloop.report").joinpath("templates", name).read_text(encoding="utf-8")
