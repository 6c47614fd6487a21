"""Gives a drawing a scenario's fonts, host style sheet and assets, in a way that it cannot tamper with."""

import copy
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import lru_cache
from urllib.parse import unquote

import tinycss2
from lxml import etree

from agentloop.errors import InputError
from agentloop.render.assets import (
    ASSET,
    ASSET_ID,
    MAX_CHARACTERS,
    Assets,
    point,
    rewrite_urls,
    with_urls_renamed,
)
from agentloop.render.canvas import Canvas, view_box_of
from agentloop.render.clean import Cleaned, clean
from agentloop.render.css.cascade import apply_cascade
from agentloop.render.css.sheets import rules_of
from agentloop.render.css.tokens import set_style, style_of
from agentloop.render.dials import Dials, dials_in, settle_dials
from agentloop.render.limits import within_python_limits
from agentloop.render.rendering import Additions, DrawingError, Notice, excerpt
from agentloop.render.still import canvas_of
from agentloop.render.tree import LOCAL_URL, XLINK_HREF, Element, by_id, href_of, name_of, named, tag
from agentloop.render.typefaces import added_fonts

HOSTED = "data-agentloop-hosted"
"""Lists the properties that the host's style sheet gave an element."""
_HREF_SELECTOR = re.compile(r"""\[\s*(?:[\w*]*\|)?href\s*=\s*["']#([^"']+)["']\s*\]""")


@contextmanager
def fonts_of(additions: Additions | None) -> Iterator[None]:
    with ExitStack() as stack:
        try:
            stack.enter_context(added_fonts(additions.fonts if additions else ()))
        except ValueError as error:
            raise InputError(f"unseen: fonts: {error}") from None
        yield


@contextmanager
def scenarios_fault(key: str) -> Iterator[None]:
    """What is wrong with a scenario's file is for its author to hear, and never for the model."""
    try:
        yield
    except DrawingError as error:
        raise InputError(f"the scenario's `{key}` cannot be drawn: {error}") from None


def assets_of(additions: Additions | None) -> Assets | None:
    return _assets(additions.assets, additions.prompt) if additions and additions.assets else None


def clean_with(source: str, additions: Additions | None) -> Cleaned:
    """The drawing alone, with each <use> of an asset pointing to where `with_additions` will put it."""
    assets = assets_of(additions)
    cleaned = clean(source, lambda root: _link(root, assets.public)) if assets else clean(source)
    if not additions or not (dials := _dials(additions)):
        return cleaned
    with within_python_limits():
        _settle(trial := copy.deepcopy(cleaned.root))
        unset = ", ".join(dict.fromkeys(settle_dials(trial, dials)))
    ignored = Notice(code="unsupported", message=excerpt(f"Not one plain value, and so ignored: {unset}"))
    return replace(cleaned, warnings=(*cleaned.warnings, ignored)) if unset else cleaned


def with_additions(drawing: Element, additions: Additions | None) -> Element:
    """A copy of a tree from `clean_with`, under the host's rules and holding the assets that it uses."""
    root = copy.deepcopy(drawing)
    etree.strip_attributes(root, ASSET_ID, HOSTED)
    if additions is None or (additions.assets is None and additions.css is None):
        return root
    assets = assets_of(additions)
    public = assets.public if assets else frozenset[str]()
    with within_python_limits():
        # Settled now, the drawing's selectors cannot reach the assets, nor its !important beat the host.
        _settle(root)
        settle_dials(root, _dials(additions))
        if additions.css:
            _apply_host(root, _host_sheet(additions.css, public, _viewport(root)))
    if assets:
        borrowed = public - by_id(root).keys()
        rewrite_urls(root, lambda name: ASSET + name if name in borrowed else name)
        root.append(assets.definitions(public.intersection(_linked(root))))
    return root


def without_hidden_facts(error: DrawingError) -> DrawingError:
    """For an error that arose after the additions were made, whose message may quote them."""
    return DrawingError(error.notice.code, "The SVG could not be drawn with what the page adds. Simplify it.")


@lru_cache(maxsize=32)
def _assets(source: str, prompt: str) -> Assets:
    with scenarios_fault("assets"), within_python_limits():
        root = clean(source, limit=MAX_CHARACTERS).root
        _settle(root)
        return Assets(root, source, prompt)


@lru_cache(maxsize=32)
def _dials(additions: Additions) -> Dials:
    assets = assets_of(additions)
    with scenarios_fault("css"), within_python_limits():
        return dials_in(";".join([*(assets.with_variables if assets else ()), additions.css or ""]))


def _link(root: Element, public: frozenset[str]) -> None:
    for element in root.iter("*"):
        if "href" in element.attrib:  # or the other would take over, once an empty one is cleaned away
            element.attrib.pop(XLINK_HREF, "")
        target = unquote(href_of(element)).removeprefix("#")
        if element.get("id", "").strip().startswith(ASSET):
            del element.attrib["id"]
        if target.strip().startswith(ASSET):
            point(element, "nothing")
        elif name_of(element) == "use" and href_of(element).startswith("#") and target in public:
            point(element, ASSET + target)


def _linked(root: Element) -> Iterator[str]:
    for element in root.iter("*"):
        urls = LOCAL_URL.findall(" ".join([*map(str, element.values()), element.text or ""]))
        names = (href_of(element).removeprefix("#"), *urls)
        yield from (name.removeprefix(ASSET) for name in names if name.startswith(ASSET))


def _viewport(root: Element) -> Canvas:
    return view_box_of(root) or canvas_of(root)


def _settle(root: Element) -> None:
    """Writes every rule on the elements that it selects. Only what a browser needs to animate them stays."""
    kept = [_keyframes(sheet.text or "") for sheet in named(root, "style")]
    apply_cascade(root, _viewport(root))
    for css in filter(None, kept):  # joined, a string left open in one would turn the next inside out
        etree.SubElement(root, tag("style")).text = css


def _apply_host(root: Element, sheet: str) -> None:
    def stated(element: Element) -> set[tuple[str, str]]:
        return {(str(key), str(value)) for key, value in element.items()} | style_of(element).items()

    before = {element: stated(element) for element in root.iter("*")}
    etree.SubElement(root, tag("style")).text = sheet
    _settle(root)
    for element, own in before.items():
        given = {name: value for name, value in sorted(stated(element) - own) if name != "style"}
        if effective := [name for name, value in given.items() if value != "none"]:
            element.set(HOSTED, " ".join(effective))
        if given and not any(name.startswith("animation") for name in given):
            # In a browser, the drawing's animations would win over anything less.
            set_style(
                element, style_of(element) | {name: f"{value}!important" for name, value in given.items()}
            )


def _keyframes(css: str) -> str:
    rules = tinycss2.parse_stylesheet(css, skip_comments=True) if "@" in css else ()
    at_rules = (rule for rule in rules if rule.type == "at-rule")
    return "".join(r.serialize() for r in at_rules if re.search("keyframes|property", r.lower_at_keyword))


@lru_cache(maxsize=32)
def _host_sheet(css: str, public: frozenset[str], viewport: Canvas) -> str:
    holder = etree.Element(tag("svg"))
    etree.SubElement(holder, tag("style")).text = re.sub(r"[\x00-\x08\x0b\x0c\x0e-\x1f]", " ", css)
    with scenarios_fault("css"):
        safe = clean(etree.tostring(holder, encoding="unicode")).root[0].text or ""
    safe = with_urls_renamed(safe, lambda name: ASSET + name if name in public else name)
    safe = _HREF_SELECTOR.sub(
        lambda found: f'[href="#{ASSET}{found[1]}"]' if found[1] in public else found[0], safe
    )
    rules = [
        f"{rule.selector}{{{''.join(f'{name}:{value}!important;' for name, value, _ in rule.declarations)}}}"
        for rule in rules_of(safe, viewport)
    ]
    return "".join(rules) + _keyframes(safe)
