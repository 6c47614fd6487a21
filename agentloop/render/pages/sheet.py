"""The picture of a page: each of its windows at full height, side by side."""

from collections.abc import Sequence
from dataclasses import dataclass

from PIL import Image, ImageDraw

from agentloop.render.film import as_png, font
from agentloop.render.limits import MAX_CHARACTERS
from agentloop.render.pages.blocked import blocked_in
from agentloop.render.pages.tab import PageTab, open_html
from agentloop.render.rendering import DrawingError, Rendering, RenderOptions
from agentloop.render.still import pixels_hash

_GAP, _LINE = 24, 22
_BORDER, _LETTERING = "#20242b", "white"


@dataclass(frozen=True)
class Sheet:
    picture: Image.Image
    size: tuple[int, int]
    """In CSS pixels."""
    blank: bool


def draw_page(html: str, options: RenderOptions) -> Rendering:
    if len(html) > MAX_CHARACTERS:
        raise DrawingError(
            "too-large", f"The page has {len(html):,} characters; the limit is {MAX_CHARACTERS:,}."
        )
    sheet = sheet_of(html, options, scale_of(options))
    warnings = blocked_in(html, dict(options.files))
    png = as_png(sheet.picture, compress_level=1)
    return Rendering(None, png, pixels=pixels_hash(sheet.picture), blank=sheet.blank, warnings=warnings)


def scale_of(options: RenderOptions) -> float:
    """Text must stay legible, so a page is drawn pixel for pixel unless a small picture was asked for."""
    return min(1.0, options.size / RenderOptions().size)


def sheet_of(html: str, options: RenderOptions, scale: float) -> Sheet:
    shots, sizes, captions = [], [], []
    for viewport in options.viewports:
        with open_html(html, viewport, options) as tab:
            shots.append(tab.screenshot(scale=scale))
            sizes.append((tab.width, tab.height))
            captions.append(_caption(tab, among_others=len(options.viewports) > 1))
    blank = all(shot.getcolors(1) for shot in shots)
    if not any(captions):
        return Sheet(shots[0], sizes[0], blank)
    width = sum(across + _GAP for across, _ in sizes) - _GAP
    height = max(down + _LINE * len(lines) for (_, down), lines in zip(sizes, captions, strict=True))
    picture = Image.new("RGB", (round(width * scale), round(height * scale)), _BORDER)
    left = 0
    for shot, (across, _), lines in zip(shots, sizes, captions, strict=True):
        _place(picture, shot, round(left * scale), lines, scale)
        left += across + _GAP
    return Sheet(picture, (width, height), blank)


def _caption(tab: PageTab, *, among_others: bool) -> list[str]:
    """What a scroll bar would show. It is in the picture, so that a blind arm is not told."""
    lines = [f"A window of {tab.viewport[0]} by {tab.viewport[1]} px"] if among_others else []
    if tab.sideways:
        lines.append(f"It scrolls sideways by {tab.sideways:,} px")
    if tab.cut_off:
        lines.append(f"{tab.cut_off:,} px more lie below")
    return lines


def _place(sheet: Image.Image, shot: Image.Image, left: int, caption: Sequence[str], scale: float) -> None:
    """The caption goes below, so that a point of the picture is as far down as it is on the page."""
    sheet.paste(shot, (left, 0))
    pen, lettering = ImageDraw.Draw(sheet), font(max(1, round(14 * scale)), "DejaVuSans-Bold")
    for number, line in enumerate(caption):
        middle = shot.height + (number + 0.5) * _LINE * scale
        pen.text((left + 4 * scale, middle), line, _LETTERING, lettering, anchor="lm")
