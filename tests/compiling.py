"""Compiles answers in the tests' own process."""

import io

from lxml import etree
from PIL import Image

from agentloop.languages.catalogue import language_named
from agentloop.render.film import as_png
from agentloop.render.renderer import render_text
from agentloop.render.rendering import RenderOptions


def rendered(language, source, files=(), size=256):
    written_in = language_named(language)
    options = RenderOptions(size=size, language=written_in, files=tuple(dict(files).items()))
    return render_text(written_in.quoted(source), options)


def tree(rendering):
    assert rendering.error is None, rendering.error
    return etree.fromstring(rendering.compiled.data)


def words(rendering, part=None):
    """The texts of the picture, or of the parts with an id."""
    holders = tree(rendering).xpath("//*[@id=$part]", part=part) if part else [tree(rendering)]
    return ["".join(text.itertext()).strip() for holder in holders for text in holder.iter("{*}text")]


def fault(rendering):
    assert rendering.error is not None and rendering.error.code == "compile-error", rendering.error
    return rendering.error.message


def square_png(colour="red"):
    return as_png(Image.new("RGB", (40, 40), colour))


def has_colour(rendering, colour):
    assert rendering.error is None, rendering.error
    return colour in {
        each for _, each in Image.open(io.BytesIO(rendering.png)).convert("RGB").getcolors(2**24)
    }
