"""Makes matplotlib write text as text, measured in the font that the renderer will draw it in."""

import copy
import re
from collections.abc import Callable
from typing import Any
from unittest.mock import patch

import matplotlib
from matplotlib.backends.backend_svg import RendererSVG
from matplotlib.font_manager import FontProperties, fontManager
from matplotlib.mathtext import MathTextParser
from matplotlib.patheffects import Normal, PathEffectRenderer, Stroke, withStroke

from agentloop.font_names import FALLBACK, FOLDER, nearest_family

_find_font = fontManager.findfont
_draw_text: Callable[..., None] = RendererSVG.draw_text
_draw_outlines = PathEffectRenderer.draw_text
_FORMULAS = MathTextParser("path")


def keep_text() -> None:
    for file in sorted(FOLDER.glob("Liberation*.ttf")):
        fontManager.addfont(file)
    patch.object(fontManager, "findfont", _find_bundled).start()
    patch.object(RendererSVG, "draw_text", _draw_bundled).start()
    patch.object(PathEffectRenderer, "draw_text", _draw_over_effects).start()


def _find_bundled(font: FontProperties | str, *args: Any, **kwargs: Any) -> Any:
    if isinstance(font, FontProperties) and (family := _family_of(font)):
        font = _in_family(font, family)
    return _find_font(font, *args, **kwargs)


def _draw_bundled(
    renderer: RendererSVG,
    style: Any,
    x: float,
    y: float,
    text: str,
    font: FontProperties,
    angle: float,
    ismath: Any = False,
    mtext: Any = None,
) -> None:
    """A formula with a root or a large bracket needs fonts that only matplotlib has, so it is outlined."""
    if ismath:
        glyphs = _FORMULAS.parse(text, 72, font).glyphs
        outlined = any(glyph[0].family_name != FALLBACK for glyph in glyphs)
    else:
        font, outlined = _in_family(font, _family_of(font) or FALLBACK), False
        text = re.sub(r"[\0-\x1f]", " ", text)
        text = re.sub(r"^ +| +$|  +", lambda gap: "\xa0" * len(gap[0]), text)  # or SVG would close them up
    matplotlib.rcParams["svg.fonttype"] = "path" if outlined else "none"
    _draw_text(renderer, style, x, y, text, font, angle, ismath, mtext)


def _draw_over_effects(renderer: Any, *args: Any, **kwargs: Any) -> None:
    """matplotlib outlines text that has a halo. Here only the halo is outlined."""
    *under, top = renderer._path_effects
    if isinstance(top, withStroke):
        under.append(halo := copy.copy(top))
        halo.__class__ = Stroke  # type: ignore[assignment]
    elif not isinstance(top, Normal):
        _draw_outlines(renderer, *args, **kwargs)
        return
    _draw_outlines(renderer.copy_with_path_effect(under), *args, **kwargs)
    renderer._renderer.draw_text(*args, **kwargs)


def _family_of(font: FontProperties) -> str | None:
    settings: Any = matplotlib.rcParams
    generic = ("serif", "sans-serif", "monospace", "cursive", "fantasy")
    lists = ([*settings[f"font.{name}"], name] if name in generic else [name] for name in font.get_family())
    return nearest_family(*(name for names in lists for name in names))


def _in_family(font: FontProperties, family: str) -> FontProperties:
    font = font.copy()
    font.set_family(family)
    return font
