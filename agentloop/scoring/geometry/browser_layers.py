"""Layers from the very page that Chromium showed the model, by hiding all but the chosen shapes."""

from collections.abc import Callable, Collection, Mapping, Sequence

import numpy as np
from PIL import Image

from agentloop.render.browser.document import page_document
from agentloop.render.browser.page import HOLD, ControlledPage, clock_script, open_page, script
from agentloop.render.css.background import BACKGROUND
from agentloop.render.rendering import Additions, Renderer
from agentloop.render.tree import Element, name_of
from agentloop.scoring.geometry.labels import Labelled, find_labels
from agentloop.scoring.geometry.layers import BEYOND, Cutout, Layers, without_filters
from agentloop.scoring.geometry.masks import Pixels, window
from agentloop.scoring.geometry.scene import SIZE
from agentloop.scoring.geometry.stretches import Stretch, plain_ink
from agentloop.scoring.geometry.twins import NUMBER, Twins, number_elements

_MARGIN = 4
"""Left around a cutout, in pixels."""


def take_apart(
    root: Element,
    patterns: Sequence[str],
    added: Additions | None,
    renderer: Renderer,
    reserved: Collection[str] = (),
    size: int = SIZE,
) -> tuple[Labelled, Layers]:
    """`find_labels`, and layers of what it finds, as this renderer draws them."""
    if renderer == "resvg":
        drawing = find_labels(root, patterns, added, reserved)
        return drawing, Layers(drawing, added, size)
    number_elements(root)
    page, _ = page_document(root, inline=True)
    drawing = find_labels(root, patterns, added, reserved)
    return drawing, BrowserLayers(drawing, page, added, size)


class BrowserLayers(Layers):
    def __init__(self, drawing: Labelled, page: Element, added: Additions | None, size: int) -> None:
        super().__init__(drawing, added, size)
        self._twins = Twins(page)
        self._places = {element: place for place, element in enumerate(page.iter("*"))}
        self._document = page
        for element, place in self._places.items():  # copies of a <use> shared their numbers
            element.set(NUMBER, str(place))
        self._shapes = self._places_of(drawing.shapes)
        self._tab: ControlledPage | None = None

    def picture(self, shapes: Collection[Element], shrink: int = 1, transparent: bool = False) -> Pixels:
        # Lowering turns the root's CSS background into shapes, which the page does not have.
        ground = any(BACKGROUND in each.attrib for shape in shapes for each in shape.iterancestors())
        shot = self._shot({"shown": self._places_of(shapes), "ground": ground, "effects": True})
        layer = Image.fromarray(window(shot, BEYOND, BEYOND, self.width, self.height)).reduce(shrink)
        return np.asarray(layer) if transparent else self.on_page(layer)

    def cutout(
        self, shapes: Collection[Element], restyle: Callable[[Element], None] = without_filters
    ) -> Cutout | None:
        """A restyled copy is no picture that anyone saw, so resvg draws it."""
        if restyle is not without_filters:
            return super().cutout(shapes, restyle)
        shown = self._places_of(shapes)
        if (key := str(shown)) not in self._cutouts:
            self._cutouts[key] = _cropped(self._shot({"shown": shown}))
        return self._cutouts[key]

    def inks(self, stretches: Sequence[Stretch]) -> list[Cutout | None]:
        return [self._ink(each) for each in stretches]

    def _ink(self, stretch: Stretch) -> Cutout | None:
        """With any other words that lie directly in the same element."""
        twin = self._twins.of(stretch.span)
        if twin is None or name_of(twin) == "use":
            return super().inks([stretch])[0]
        found = _cropped(
            self._shot({"shown": [], "span": self._places[twin], "ink": plain_ink(stretch.span)})
        )
        return found and (np.ascontiguousarray(found[0][..., 3]), found[1], found[2])

    def font_size(self, span: Element) -> float:
        twin = self._twins.of(span)
        if twin is None or name_of(twin) == "use":
            return super().font_size(span)
        return float(self._open().run("(clock, place) => clock.layers.fontSize(place)", self._places[twin]))

    def _places_of(self, shapes: Collection[Element]) -> list[int]:
        twins = ((shape, self._twins.of(shape)) for shape in shapes)
        return [
            self._places[twin]
            for shape, twin in twins
            if twin is not None and name_of(twin) in (name_of(shape), "use")
        ]

    def _shot(self, asked: Mapping[str, object]) -> Pixels:
        """RGBA, reaching `BEYOND` the canvas on every side."""
        tab = self._open()
        tab.run("(clock, asked) => clock.layers.show(asked)", asked)
        return np.asarray(tab.screenshot("RGBA"))

    def _open(self) -> ControlledPage:
        """There is one tab, so the page is loaded again if anything else has been drawn since."""
        if self._tab is None or not self._tab.is_showing:
            with open_page(self._document, self._canvas, max(self.width, self.height)) as self._tab:
                self._tab.clear(self.width + 2 * BEYOND, self.height + 2 * BEYOND)
                asked = {"number": NUMBER, "shapes": self._shapes, "hold": HOLD, "beyond": BEYOND}
                self._tab.run(
                    f"""async (clock, asked) => {{
                      const prepare = {script(__package__, "layers.js")};
                      clock.layers = await prepare({{...asked, makeClock: {clock_script()}}});
                    }}""",
                    asked | {"width": self.width, "height": self.height},
                )
        return self._tab


def _cropped(shot: Pixels) -> Cutout | None:
    if (box := Image.fromarray(shot).getbbox()) is None:
        return None
    left, top, right, bottom = box[0] - _MARGIN, box[1] - _MARGIN, box[2] + _MARGIN, box[3] + _MARGIN
    return window(shot, left, top, right - left, bottom - top), left - BEYOND, top - BEYOND
