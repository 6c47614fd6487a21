import base64
import re
from urllib.parse import quote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agentloop.render.clean import DrawingError, clean
from agentloop.render.limits import MAX_CHARACTERS, MAX_DEPTH, MAX_ELEMENTS
from agentloop.render.tree import serialise
from tests.render.pictures import SQUARE, codes, pixels, render, svg

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=100)

HARMLESS = [
    SQUARE,
    '<use href="#a"/>',
    "<text font-family=\"A, 'B'\">a &amp; b</text>",
    '<style>@namespace url(http://www.w3.org/2000/svg);.a{fill:url("#a")}@keyframes k{to{opacity:0}}</style>',
    '<animate attributeName="opacity" values="0;1"/>',
    '<a href="secret.html"><circle r="3"/></a>',
]
SCRIPTS = [
    "<script>secret()</script>",
    '<g onLoad="secret()"/>',
    '<a href=" java&#9;script:secret()"/>',
    '<a><set attributeName="href" to="javascript:secret()"/></a>',
    '<foreignObject><iframe xmlns="http://www.w3.org/1999/xhtml" srcdoc="secret"/></foreignObject>',
]
OUTSIDE = [
    '<image href="secret.png"/>',
    '<use xlink:href="secret.svg#a"/>',
    '<filter><feImage href="file:secret.png"/></filter>',
    '<rect fill="url(secret.svg#a)"/>',
    "<rect style=\"fill:\\75rl('secret.svg')\"/>",
    "<style>@import 'secret.css';</style>",
    "<style>@font-face{src:URL( secret.ttf )}</style>",
    "<style>svg{background:image-set('secret.png' 1x)}</style>",
    '<image><set attributeName="xlink:href" to="secret.png"/></image>',
    '<foreignObject><img xmlns="http://www.w3.org/1999/xhtml" src="secret.png"/></foreignObject>',
    '<?xml-stylesheet href="secret.css"?>',
]


@seeded
@given(st.lists(st.tuples(st.sampled_from(HARMLESS + SCRIPTS + OUTSIDE), st.integers(0, 3)), max_size=6))
def test_drops_exactly_what_runs_or_loads_and_then_has_nothing_more_to_do(parts):
    cleaned = clean(svg("".join("<g>" * depth + part + "</g>" * depth for part, depth in parts)))
    used = {part for part, _ in parts}
    assert ("script-dropped" in codes(cleaned.warnings)) == bool(used & set(SCRIPTS))
    assert ("external-dropped" in codes(cleaned.warnings)) == bool(used & set(OUTSIDE))
    text = serialise(cleaned.root)
    assert "secret" not in text
    assert all(part in text for part in used & set(HARMLESS[:-1]))
    again = clean(text)
    assert (again.mends, again.warnings) == ((), ())
    assert serialise(again.root) == text


@seeded
@given(st.sets(st.sampled_from(["bom", "leading-space", "xmlns", "xlink", "html-entity"])))
def test_mends_are_recorded_and_change_no_pixel(slips):
    def drawing(slips):
        return (
            "\ufeff" * ("bom" in slips)
            + "\n " * ("leading-space" in slips)
            + '<?xml version="1.0" encoding="ISO-8859-1"?><svg viewBox="0 0 40 40"'
            + ' xmlns="http://www.w3.org/2000/svg"' * ("xmlns" not in slips)
            + ' xmlns:xlink="http://www.w3.org/1999/xlink"' * ("xlink" not in slips)
            + f'><text id="t" y="15">{"&eacute;" if "html-entity" in slips else "é"}</text>'
            + '<use xlink:href="#t" y="20"/></svg>'
        )

    mended = render(drawing(slips), 40)
    assert codes(mended.mends) == slips
    assert mended.pixels == render(drawing(()), 40).pixels
    assert not mended.blank


@seeded
@given(
    st.data(), st.sampled_from(["", "<", ">", "&", '"', "\0", "\x1b", "\n", "(", "{", "\\", "-", "e999", "%"])
)
def test_a_damaged_drawing_gives_a_picture_or_one_line(data, junk):
    style = "g{--a:calc(2px*3);transform:rotate(9deg);font:9px a}svg{background:linear-gradient(red,tan)}"
    source = svg(f"<style>{style}</style><g>{''.join(HARMLESS)}</g>")
    at = data.draw(st.integers(0, len(source)))
    rendering = render(source[:at] + junk + source[at + data.draw(st.integers(0, 3)) :], 16)
    assert rendering.png or rendering.error.message.isprintable()


@pytest.mark.parametrize("lead", ["", "\n\n", "\n<text>é&nbsp;&mdash;</text>"])
def test_an_error_is_placed_in_the_text_as_it_was_written(lead):
    source = f"<svg>{lead}<text>a & b</text>&nbsp;</svg>"
    error = render(source).error
    line, column = map(int, re.search(r"line (\d+), column (\d+)", error.message).groups())
    assert source.split("\n")[line - 1][column - 2 :].startswith("& b")


@pytest.mark.parametrize(
    ("body", "code"),
    [
        ("<g>" * MAX_DEPTH + "</g>" * MAX_DEPTH, "too-deep"),
        ("".join(f'<use id="a{i + 1}" href="#a{i}"/>' for i in range(2 * MAX_DEPTH)), "too-deep"),
        ("<style>a{b:" + "calc(" * 3000 + "}</style>", "too-deep"),
        (f'<g style="opacity:{"9" * 5000}"/>', "unrenderable"),
        ("<g/>" * MAX_ELEMENTS, "too-large"),
        (" " * MAX_CHARACTERS, "too-large"),
    ],
    ids=["groups", "uses", "css", "digits", "elements", "characters"],
)
def test_refuses_past_the_limits(body, code):
    assert render(svg(body)).error.code == code


def test_draws_up_to_the_depth_limit():
    groups = MAX_DEPTH - 2
    assert render(svg("<g>" * groups + SQUARE + "</g>" * groups)).pixels == render(svg()).pixels


def image(url):
    return svg(f'<image width="200" height="200" href="{url}"/>')


def test_never_draws_a_file_however_it_is_named(tmp_path):
    (picture := tmp_path / "red.png").write_bytes(render(svg()).png)
    (markup := tmp_path / "red.xml").write_text(SQUARE)
    for source in (
        image(picture),
        image("data:image/svg+xml," + quote(image(picture))),
        f'<!DOCTYPE svg [<!ENTITY e SYSTEM "{markup}">]>{svg("&e;")}',
    ):
        rendering = render(source)
        assert rendering.blank
        assert codes(rendering.warnings) == {"external-dropped"}


def test_a_bitmap_is_drawn_and_noted_however_it_is_wrapped():
    payload = base64.b64encode(render(svg()).png).decode()
    direct = image(f"data:image/png;base64,{payload}")
    for source in (direct, image(f"data:image/svg+xml;base64,{payload}"), image("data:," + quote(direct))):
        rendering = render(source)
        assert codes(rendering.warnings) == {"raster-image"}
        assert list(pixels(rendering.png)[50, 50]) == [255, 0, 0]


def test_internal_entities_are_expanded():
    source = '<!DOCTYPE svg [<!ENTITY c "red">]>' + svg(SQUARE.replace("red", "&c;"))
    assert render(source).pixels == render(svg()).pixels


def test_another_namespace_is_an_error_not_a_mend():
    with pytest.raises(DrawingError, match="the root must be"):
        clean(svg().replace("2000", "1999"))
