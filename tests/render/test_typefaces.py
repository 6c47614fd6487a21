import io
from functools import cache

import numpy as np
import pytest
from fontTools import subset
from fontTools.ttLib import TTFont

from agentloop.font_names import FOLDER
from agentloop.render.renderer import render_text
from agentloop.render.rendering import RenderOptions
from agentloop.render.typefaces import added_fonts, fonts_hash
from tests.render.pictures import pixels, render, svg

RENDERERS = ["resvg", pytest.param("chromium", marks=pytest.mark.browser)]


@cache
def brand_font(family="Brand 9 Sans"):
    """A monospaced font, whose name suggests otherwise, and which has a character that no other has."""
    font = TTFont(FOLDER / "LiberationMono-Regular.ttf")
    cutter = subset.Subsetter()
    cutter.populate(text="il")
    cutter.subset(font)
    for record in font["name"].names:
        record.string = family
    for table in font["cmap"].tables:
        if table.isUnicode():
            table.cmap[ord("鹈")] = "i"
    font.save(file := io.BytesIO())
    return file.getvalue()


def packed(flavour):
    font = TTFont(io.BytesIO(brand_font()))
    font.flavor = flavour
    font.save(file := io.BytesIO())
    return file.getvalue()


def set_in(family, text="illil", style="", renderer="resvg"):
    body = f'<text y="60" font-size="40" font-family="{family}" {style}>{text}</text>'
    return render_text(svg(body, 'viewBox="0 0 400 100"'), RenderOptions(size=400, renderer=renderer))


def right_edge(rendering):
    return np.flatnonzero((pixels(rendering.png).min(axis=2) < 128).any(axis=0))[-1]


@pytest.mark.parametrize(
    ("families", "width"),  # the advance of "HHHHHHHHHH", from the published metrics of each
    [("Arial Helvetica sans-serif", 289), ("Times serif Unheard", 289), ("Courier monospace", 240)],
)
def test_letters_are_as_wide_as_in_the_font_that_was_named(families, width):
    for family in families.split():
        assert width - 6 <= right_edge(set_in(family, "H" * 10)) <= width


@pytest.mark.parametrize("family", ["sans-serif", "serif", "monospace", "DejaVu Sans"])
def test_each_family_has_four_styles(family):
    bold, italic = 'font-weight="bold"', 'font-style="italic"'
    assert len({set_in(family, style=each).pixels for each in ("", bold, italic, f"{bold} {italic}")}) == 4


def test_text_that_names_no_font_is_set_in_the_serif():
    plain, serif = (svg(f'<text y="50" {each}>Quiz</text>') for each in ("", 'font-family="serif"'))
    assert render(plain).pixels == render(serif).pixels


@pytest.mark.parametrize("renderer", RENDERERS)
def test_an_added_font_keeps_its_name_for_one_render(renderer):
    def edge(family):
        return right_edge(set_in(family, renderer=renderer))

    before, bundled = edge("'Brand 9 Sans', serif"), fonts_hash()
    with added_fonts([brand_font()]):
        assert edge("'brand 9 sans', serif") == edge("monospace") > before
        assert edge("Arial, 'Brand 9 Sans'") == before and fonts_hash() == bundled
    assert edge("'Brand 9 Sans', serif") == before


@pytest.mark.parametrize("renderer", RENDERERS)
def test_a_web_font_draws_as_the_font_inside_it(renderer):
    def drawn(*fonts):
        with added_fonts(fonts):
            return set_in("'Brand 9 Sans'", renderer=renderer).pixels

    assert drawn(packed("woff")) == drawn(packed("woff2")) == drawn(brand_font()) != drawn()


def test_warnings_say_nothing_of_added_fonts():
    without = set_in("Brand 9 Sans", "鹈é").warnings
    with added_fonts([brand_font()]):
        assert set_in("Brand 9 Sans", "鹈é").warnings == without != ()


@pytest.mark.parametrize(
    ("font", "cause"),
    [
        (lambda: b"ttcf....", "not a TrueType"),
        (lambda: packed("woff2")[:-40], "damaged"),
        (lambda: packed("woff")[:16] + b"\xff" * 4 + packed("woff")[20:], "when unpacked"),
        (lambda: brand_font()[:90], "damaged"),
        (lambda: brand_font("Liberation Sans"), "bundled already"),
        (lambda: brand_font('A"}'), "family name"),
    ],
)
def test_an_unusable_font_is_refused_with_the_cause(font, cause):
    with pytest.raises(ValueError, match=cause), added_fonts([font()]):
        pass
