"""Copies of five pictures, from worst to best. Each order is model-labelled, by eye and before scoring."""

import io
from pathlib import Path

from lxml import etree
from PIL import Image, ImageFilter

from agentloop.bitmaps import on_white
from agentloop.demo.recorded import recorded_replies
from agentloop.demo.replies import read_replies
from agentloop.render.composite import picture_of
from agentloop.render.extract import extract_svg
from agentloop.scenario.library import select_one, solution_of
from tests.provider import svg

ROOT = Path(__file__).parents[3]


def picture(source):
    return on_white(picture_of(source, "picture", 512))


def icon(path, moved="scale(1)", width=2):
    pen = f'fill="none" stroke="black" stroke-width="{width}" stroke-linecap="round"'
    return svg(f'<path d="{path}" {pen} transform="{moved}"/>', "0 0 24 24")


def changed(source, *pairs):
    for old, new in pairs:
        assert old in source
        source = source.replace(old, new)
    return source


def of_icon():
    walls, roof, door = "M5 10v10h14V10", "M3 11l9-8l9 8", "M10 20v-6h4v6"
    copies = [
        icon("M4 12a8 8 0 1 0 16 0a8 8 0 1 0-16 0"),
        icon("M5 5v15h14V5z"),
        icon(walls + roof),
        icon("M5.3 10v10h13.5V10M3 11.3l9.2-8l8.8 8M10 20v-5.5h4.3v5.5", width=1.8),
        icon(walls + roof + door, "translate(.6 .4)"),
    ]
    return picture(icon(walls + roof + door)), list(map(picture, copies))


def of_logo():
    logo = solution_of(ROOT / "examples/copy-logo")
    no_sun, no_jib, no_sail = ('r="17"', 'r="0"'), ("M104 76V122H138Z", ""), ("M96 42V122H48Z", "")
    copies = [
        changed(logo, no_sun, no_jib, no_sail),
        changed(logo, no_sun, no_jib),
        changed(logo, no_sun),
        changed(logo, ('r="17"', 'r="19"'), ("M96 42V122H48Z", "M96 46V122H51Z")),
        changed(logo, ('"0 0', '"-3 2'), ("#14405c", "#184866")),
    ]
    return picture(logo), list(map(picture, copies))


def of_sign():
    sign = solution_of(ROOT / "examples/edit-sign")
    no_arrow = ("M356 88H312V66L270 100L312 134V112H356Z", "")
    copies = [
        changed(sign, ("Harbour", ""), ("2 km", ""), no_arrow),
        changed(sign, ("Harbour", "Station"), ("2 km", "14 mi"), no_arrow),
        changed(sign, ("Harbour", "Station")),
        changed(sign, ("2 km", "5 km")),
        changed(sign, ('x="44"', 'x="45"')),
    ]
    return picture(sign), list(map(picture, copies))


def of_texture(name):
    """A model's tracing, in part and whole, between a heavy blur and the picture itself in fewer colours."""
    task = f"{name}/replica@2.0"
    wanted = Image.open(io.BytesIO(select_one(task).pictures[0].data))
    (first,) = (
        each for each in read_replies(recorded_replies()) if (each.scenario, each.arm) == (task, None)
    )
    tracing = extract_svg(first.text)

    def begun(share):
        root = etree.fromstring(tracing)
        shapes = [
            each for each in root.iter("{*}path", "{*}use", "{*}circle", "{*}ellipse") if not each.get("id")
        ]
        for shape in shapes[round(share * len(shapes)) :]:
            shape.getparent().remove(shape)
        return picture(etree.tostring(root, encoding="unicode"))

    nearly = wanted.quantize(48, dither=Image.Dither.NONE).convert("RGB")
    return wanted, [wanted.filter(ImageFilter.GaussianBlur(40)), begun(0.4), begun(0.7), begun(1), nearly]


LADDERS = {
    "icon": of_icon,
    "logo": of_logo,
    "sign": of_sign,
    "marbled paper": lambda: of_texture("marbled-paper"),
    "mountain lake": lambda: of_texture("mountain-lake"),
}
