"""Names what a browser would draw and the still picture lacks, even after lowering."""

from collections.abc import Iterator

from agentloop.render.css.tokens import style_of
from agentloop.render.tree import ANIMATIONS, Element, name_of, named
from agentloop.render.typefaces import missing_characters

_ANIMATION = "Animation is not played: the picture shows every element at rest."
_PROPERTIES = ("text-shadow", "offset-path", "mask-image", "backdrop-filter", "perspective")
_ROOT_PROPERTIES = ("transform", "rotate", "scale", "translate", "border", "border-radius")


def unsupported_features(root: Element) -> Iterator[str]:
    for element in root.iter("*"):
        name, style = name_of(element), style_of(element)
        if name in ANIMATIONS or any(
            style.get(key, "none") != "none" for key in ("animation", "animation-name")
        ):
            yield _ANIMATION
        if name == "foreignObject":
            yield "<foreignObject> is not drawn. Use <text> and shapes."
        for key in _PROPERTIES + (_ROOT_PROPERTIES if element is root else ()) if style else ():
            if style.get(key, "none") not in ("none", "0"):
                yield f"The CSS property {key} is not drawn on <{name}>."
        if style.get("mix-blend-mode", "").startswith("plus-"):
            yield f"mix-blend-mode: {style['mix-blend-mode']} is not drawn. Use screen or multiply."
        if element is root and element.get("transform", "").strip():
            yield "A transform on the root <svg> is not drawn as a browser draws it. Put it on a <g>."
        if element.get("vector-effect", "none") != "none":
            yield "vector-effect is ignored: strokes scale with their shapes."
        if element.get("clip-path", "none") != "none" and not element.get("clip-path", "").startswith("url("):
            yield "CSS shapes in clip-path are ignored. Use a <clipPath>."
        if "small-caps" in element.get("font-variant", ""):
            yield "Small capitals are not drawn. Use capitals in a smaller font-size."
        if element.get("pathLength") and element.get("stroke-dasharray", "none") != "none":
            yield "pathLength is ignored: dashes are measured in user units."
    text = "".join(str(piece) for element in named(root, "text") for piece in element.itertext())
    if missing := [c for c in missing_characters(text) if not "\ufe00" <= c <= "\ufe0f"]:
        yield f"The fonts lack {' '.join(missing[:12])}. Draw these with shapes."
