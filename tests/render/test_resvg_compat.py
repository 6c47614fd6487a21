import pytest
from scipy.ndimage import maximum_filter, minimum_filter

from agentloop.render.clean import clean
from agentloop.render.resvg_compat import lower
from agentloop.render.still import draw
from agentloop.render.tree import by_id, named
from agentloop.render.uses import inline_uses
from tests.render.pictures import CASES, SQUARE, codes, pixels, render, share_differing, svg

WITH_CHROMIUM_PICTURE = sorted([*CASES.glob("like-a-browser/*.svg"), *CASES.glob("css/*.svg")])


@pytest.mark.parametrize("path", WITH_CHROMIUM_PICTURE, ids=lambda path: path.stem)
def test_draws_what_chromium_draws(path):
    rendering = render(path.read_text(encoding="utf-8"))
    assert codes(rendering.warnings) <= {"raster-image"}
    assert share_differing(rendering.png, path.with_suffix(".png").read_bytes()) <= 0.01


@pytest.mark.parametrize("path", sorted(CASES.glob("within-a-pixel/*.svg")), ids=lambda path: path.stem)
def test_places_text_and_turned_shadows_within_a_pixel_of_chromium(path):
    """The two smooth the edges of letters differently, and resvg shifts a shadow by whole pixels."""
    rendering = render(path.read_text(encoding="utf-8"))
    assert rendering.warnings == ()
    ours, theirs = pixels(rendering.png), pixels(path.with_suffix(".png").read_bytes())
    for one, other in ((ours, theirs), (theirs, ours)):
        darkest, lightest = minimum_filter(other, (3, 3, 1)), maximum_filter(other, (3, 3, 1))
        assert ((one < darkest - 96) | (one > lightest + 96)).any(axis=2).sum() <= 10


def test_leaves_ids_and_no_selectors():
    root = clean(
        svg('<style>#a rect{fill:blue}</style><g id="a"><rect id="b" width="9" height="9"/></g>')
    ).root
    lower(root)
    assert not list(named(root, "style"))
    assert set(by_id(root)) == {"a", "b"}
    assert by_id(root)["b"].get("fill") == "blue"


def test_a_pages_style_sheet_reaches_its_drawing():
    body = svg('<rect class="a" width="100" height="100"/>')
    page = f"<html><style>:root{{--c:red}}p>b{{top:0}}.a{{fill:var(--c)}}</style>{body}</html>"
    assert render(page).pixels == render(svg()).pixels


def test_font_shorthand_and_text_transform_equal_their_plain_forms():
    styled = '<text y="99" style="font:650 2rem/1 Times;text-transform:uppercase">a<tspan>b</tspan>c</text>'
    plain = '<text y="99" font-weight="bold" font-size="32" font-family="serif">A<tspan>B</tspan>C</text>'
    assert render(svg(styled)).pixels == render(svg(plain)).pixels


@pytest.mark.parametrize(
    ("body", "word"),
    [
        ("<foreignObject/>", "foreignObject"),
        ('<g><animate attributeName="opacity"/></g>', "Animation"),
        ("<style>rect{animation:spin 1s}</style>", "Animation"),
        ('<text y="20">é→鹈</text>', "lack 鹈."),
        ('<g style="clip-path:circle(40%)"/>', "clip-path"),
        ('<text font-variant="small-caps">Aa</text>', "Small capitals"),
        ('<text x="9 19" direction="rtl">ab</text>', "Right-to-left"),
        (
            '<filter id="f"><feGaussianBlur stdDeviation="9 0"/></filter>'
            '<circle r="9" filter="url(#f)" transform="rotate(30)"/>',
            "<feGaussianBlur> does not turn",
        ),
        ('<circle r="7ch"/>', "r: 7ch"),
        ('<g style="mix-blend-mode:plus-lighter"/>', "plus-lighter"),
        (
            '<filter id="f"><feOffset/></filter><circle r="9" filter="url(#f) blur(2px)"/>',
            "different regions",
        ),
        ('<g fill="rgb(from red b g r)"/>', "rgb(from"),
        ("<style>svg{background:conic-gradient(red,blue)}</style>", "conic-gradient"),
    ],
)
def test_warns_of_what_is_still_not_drawn(body, word):
    warnings = render(svg(SQUARE + body)).warnings
    assert codes(warnings) == {"unsupported"}
    assert word in warnings[0].message


def test_variables_that_double_are_cut_short():
    doubling = "".join(f"--v{i + 1}:var(--v{i}) var(--v{i});" for i in range(60))
    source = svg(f"<style>svg{{--v0:aaaaaaaa;{doubling}}}rect{{fill:var(--v60,red)}}</style>{SQUARE}")
    assert render(source).pixels == render(svg()).pixels


def test_inlining_uses_changes_no_pixel_and_keeps_ids_unique():
    body = """
        <symbol id="s" viewBox="0 0 10 10"><circle id="c" cx="5" cy="5" r="6"/></symbol>
        <clipPath id="k"><use href="#r" x="5"/></clipPath><defs><rect id="r" width="40" height="30"/></defs>
        <g id="pair"><use href="#s" width="50" height="50" fill="red"/><use href="#r" x="30%"/></g>
        <use id="again" href="#pair" x="20" y="90" transform="rotate(10)" clip-path="url(#k)"/>
        <use href="#no"/>"""
    root = clean(svg(body)).root
    before = draw(root, 200)
    inline_uses(root)
    assert not list(named(root, "use"))
    assert sorted(root.xpath("//@id")) == ["again", "c", "k", "pair", "r", "s"]
    assert share_differing(before, draw(root, 200)) == 0


@pytest.mark.parametrize(
    ("primitives", "turn", "warned"),
    [
        ("<feFlood/>", 40, True),
        ('<feTurbulence/><feBlend in2="SourceGraphic"/>', 40, True),
        ("<feFlood/>", 90, False),
        ('<feFlood/><feComposite in2="SourceAlpha" operator="in"/>', 40, False),
        ('<feFlood flood-opacity="0" result="a"/><feBlend in="SourceGraphic" in2="a"/>', 40, False),
        ('<feTurbulence result="a"/><feDisplacementMap in="SourceGraphic" in2="a"/>', 40, False),
    ],
)
def test_a_turned_filter_is_warned_of_only_if_its_box_shows(primitives, turn, warned):
    body = f'<filter id="f">{primitives}</filter><circle r="9" filter="url(#f)" transform="rotate({turn})"/>'
    assert any("upright box" in each.message for each in render(svg(body)).warnings) == warned
