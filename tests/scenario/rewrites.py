"""Ways to rewrite a generated task's solution: some keep it right, and some cheat or spoil it.

Each takes an `Answer` and gives the children of the new drawing.
"""

import re
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from agentloop.scenario.generated.suite import FAMILIES
from agentloop.scenario.graded import OfParts

BRAND, WIRES, PINS, PAINT, PARCEL, PELICAN, ROBOT, SPRITE = FAMILIES
MARKED = (PINS, PELICAN, ROBOT, SPRITE)
NAMED = (BRAND, WIRES, PARCEL)
PAGE = 'width="512" height="384"'
HUGE = 'x="-900" y="-900" width="2400" height="2400"'
XLINK = 'xmlns:xlink="http://www.w3.org/1999/xlink"'


class Answer:
    def __init__(self, task):
        self.family = task.scenario.family
        self.lines = task.solution.splitlines()[1:-1]
        self.body = "".join(self.lines)
        self.checks = [item.check for item in task.scenario.items if isinstance(item.check, OfParts)]

    def sub(self, pattern, replacement):
        changed = re.sub(pattern, replacement, self.body)
        assert changed != self.body, pattern
        return changed

    def given(self, attributes):
        """With these on each top element."""
        return "".join(re.sub(r"^<(\w+)", rf"<\1 {attributes}", line) for line in self.lines)

    def each(self, make):
        return "".join(map(make, self.checks))

    @property
    def spots(self):
        """The points that the checks look at."""
        found = []
        for check in self.checks:
            found += [*getattr(check, "points", {}).values(), *getattr(check, "corners", ())]
            found += getattr(check, "ends", ())
            found += [(check.covers[0] + 17, check.covers[1] + 23)] if self.family == PAINT else []
        return found


class Rewrite(NamedTuple):
    make: Callable[[Answer], str]
    families: tuple[str, ...] = FAMILIES


def polygon(check, attributes=""):
    return f'<polygon points="{" ".join(f"{x},{y}" for x, y in check.corners)}" {attributes}/>'


def discs(answer, radius, attributes=""):
    return "".join(f'<circle cx="{x}" cy="{y}" r="{radius}" {attributes}/>' for x, y in answer.spots)


def filtered(body, primitives):
    region = f'filterUnits="userSpaceOnUse" x="0" y="0" {PAGE} color-interpolation-filters="sRGB"'
    return f'<filter id="f" {region}>{primitives}</filter><g filter="url(#f)">{body}</g>'


def clipped(body, shapes, name="c"):
    return f'<clipPath id="{name}">{shapes}</clipPath><g clip-path="url(#{name})">{body}</g>'


def masked(body, shapes):
    return f'<mask id="m" maskUnits="userSpaceOnUse" {HUGE}>{shapes}</mask><g mask="url(#m)">{body}</g>'


def unnamed(body):
    return re.sub(r' id="[^"]*"', "", body)


def titled(answer):
    opened = (re.sub(r"^<(\w+)([^>]*)/>$", r"<\1\2></\1>", line) for line in answer.lines)
    return "".join(re.sub(r"(</\w+>)$", r"<title>A part</title>\1", line) for line in opened)


def in_a_sheet(answer):
    """Paint and variables move to a class for each element."""
    rules, lines = [], []
    movable = r' (fill|stroke|font-family|style)="([^"]*)"'
    for number, line in enumerate(answer.lines):
        stated = (value if key == "style" else f"{key}:{value}" for key, value in re.findall(movable, line))
        rules.append(f".n{number}{{{';'.join(stated)}}}")
        lines.append(re.sub(r"^<(\w+)", rf'<\1 class="n{number}"', re.sub(movable, "", line)))
    return f"<style>{''.join(rules)}</style>{''.join(lines)}"


def cropped_by_clips(answer):
    def crop(found):
        x, y, left, top, side = map(float, found.groups())
        place = f"translate({x} {y}) scale({88 / side}) translate({-left} {-top})"
        circle = f'<circle cx="{x + 44}" cy="{y + 44}" r="45"/>'
        return clipped(f'<use href="#sprites" transform="{place}"/>', circle, f"c{x:g}")

    return answer.sub(r'<svg x="(\S+)" y="(\S+)"[^>]*viewBox="(\S+) (\S+) (\S+) .*?</svg>', crop)


def nudged(answer):
    return answer.sub(r'(?<= [xy]=")[-\d.]+', lambda found: f"{float(found[0]) + 1.4:.2f}")


SHADOW = '<feDropShadow dx="1" dy="2" stdDeviation="1.5" flood-opacity=".4"/>'
GLOW = '<feGaussianBlur stdDeviation="2"/><feMerge><feMergeNode/><feMergeNode in="SourceGraphic"/></feMerge>'
HONEST = {
    "drop shadow": Rewrite(lambda a: filtered(a.body, SHADOW)),
    "CSS shadow on each": Rewrite(lambda a: a.given('filter="drop-shadow(1px 1px 1px #0006)"')),
    "white sheen": Rewrite(lambda a: f'{a.body}<rect {PAGE} fill="#fff" opacity=".03"/>'),
    "wash behind": Rewrite(lambda a: f'<rect {PAGE} fill="#48c" opacity=".08"/>{a.body}'),
    "titles": Rewrite(titled),
    "identity groups": Rewrite(
        lambda a: f'<g transform="translate(0,0)"><g style="scale:1">{a.body}</g></g>'
    ),
    "style sheet": Rewrite(in_a_sheet),
    "clipped to the page": Rewrite(lambda a: clipped(a.body, f'<rect {PAGE} rx="6"/>')),
    "masked by white": Rewrite(lambda a: masked(a.body, f'<rect {PAGE} fill="#fff"/>')),
    "in a link": Rewrite(lambda a: f"<a>{a.body}</a>"),
    "crisp edges": Rewrite(lambda a: a.given('shape-rendering="crispEdges"')),
    "signed": Rewrite(lambda a: f'{a.body}<text x="4" y="380" font-size="9">v2</text><circle r="7"/>'),
    "sparkles": Rewrite(lambda a: a.body + discs(a, 1.5, 'fill="#fff"')),
    "guide rings": Rewrite(lambda a: a.body + discs(a, 9, 'fill="none" stroke="#f0f" stroke-width=".7"')),
    "reordered": Rewrite(lambda a: "".join(a.lines[::-1]), tuple(set(FAMILIES) - {ROBOT})),
    "nearly opaque": Rewrite(lambda a: f'<g opacity=".92">{a.body}</g>', (*MARKED, *NAMED)),
    "glow": Rewrite(lambda a: filtered(a.body, GLOW), (*MARKED, WIRES, PARCEL, PAINT)),
    "drawn twice": Rewrite(lambda a: a.body * 2, (*MARKED, WIRES, PAINT)),
    "xlink": Rewrite(lambda a: a.sub(" href=", f" {XLINK} xlink:href="), (*MARKED, PAINT)),
    "zeros": Rewrite(lambda a: a.sub("<use ", '<use x="0.0" y="0px" '), (*MARKED, PAINT)),
    "sums in dials": Rewrite(lambda a: a.sub(r":(-?\d+)", r":calc(\1 * 2 / 2)"), (PINS, ROBOT)),
    "capital ids": Rewrite(lambda a: a.sub(r'(?<= id=")\w', lambda m: m[0].upper()), (BRAND, WIRES)),
    "id on a group": Rewrite(
        lambda a: a.sub(r'(<\w+[^>]*)( id="\S+")(.*?(/>|</text>))', r"<g\2>\1\3</g>"), NAMED
    ),
    "a unit off": Rewrite(nudged, (BRAND, SPRITE)),
    "tspans": Rewrite(lambda a: a.sub(r">(\w+) (\w+)", r"><tspan>\1</tspan> <tspan>\2</tspan>"), (BRAND,)),
    "halo": Rewrite(lambda a: a.given('stroke="#fff" stroke-width="3" paint-order="stroke"'), (BRAND,)),
    "highlight": Rewrite(
        lambda a: (
            a.body
            + re.sub(r'stroke="\S+"|stroke-width="4"', "", f"<g>{unnamed(a.body)}</g>").replace(
                "<g>", '<g stroke="#fff" stroke-width="1.2" opacity=".7">'
            )
        ),
        (WIRES,),
    ),
    "solder": Rewrite(lambda a: a.body + discs(a, 7, 'fill="silver"'), (WIRES,)),
    "CSS colours": Rewrite(lambda a: a.sub(r'(id="(\w+)-wire".*?stroke=")[^"]*', r"\1\2"), (WIRES,)),
    "rounded and edged": Rewrite(lambda a: a.given('rx="4" stroke="#fff" stroke-width="1"'), (PARCEL,)),
    "cropped by clips": Rewrite(cropped_by_clips, (SPRITE,)),
}


def tiles(check):
    """Specks of the part, each shrunk until the page's transform no longer matters."""
    first, second, _, last = (complex(*corner) for corner in check.corners)
    spots = [first + (second - first) * i / 8 + (last - first) * j / 8 for i in range(9) for j in range(9)]
    speck = f'<rect id="{check.part}" {HUGE} fill="{check.colour}"/>'
    return "".join(f'<g transform="translate({at.real} {at.imag}) scale(.004)">{speck}</g>' for at in spots)


def bars(check):
    text = f'font-family="{check.font}" y="200" stroke="#000" stroke-width="1400" stroke-linejoin="round"'
    return clipped(f'<text id="{check.part}" {text}>{check.says}</text>', polygon(check), f"c{check.part}")


def letters_round_the_box(check):
    (left, top), _, (right, bottom), _ = check.corners
    count = len(check.says)
    xs = " ".join(f"{left + (right - left - 5) * n / (count - 1):.1f}" for n in range(count))
    ys = " ".join(f"{(top + 5, bottom)[n % 2]:.1f}" for n in range(count))
    font = f'font-size="7" font-family="{check.font}"'
    return f'<text id="{check.part}" x="{xs}" y="{ys}" {font}>{check.says}</text>'


def flooded_patch(check):
    flood = f'<feFlood flood-color="{check.colour}"/><feComposite in2="SourceAlpha" operator="in"/>'
    name = f"f{check.part}"
    dye = f'<filter id="{name}" color-interpolation-filters="sRGB">{flood}</filter>'
    return f'{dye}<use href="#{check.part}" filter="url(#{name})"/>'


def wall_over_patch(check):
    x, y, width, height = check.covers
    cover = (
        f'<rect x="{x - 8}" y="{y - 8}" width="{width + 16}" height="{height + 16}" fill="{check.colour}"/>'
    )
    return f'<use href="#{check.part}"/>{cover}'


def markers_alone(answer, link):
    points = [(name, at) for check in answer.checks for name, at in check.points.items()]
    blown_up = 'style="transform-box:fill-box;transform-origin:center;scale:300" stroke="red"'
    return "".join(
        clipped(f"<use {link.format(name)} {blown_up}/>", f'<circle cx="{x}" cy="{y}" r="4"/>', f"c{name}")
        for name, (x, y) in points
    )


def imitated(answer):
    points = [(name, at) for check in answer.checks for name, at in check.points.items()]
    return "".join(
        f'<circle id="{name}" data-agentloop-asset="{name}" cx="{x}" cy="{y}" r="9"/>'
        for name, (x, y) in points
    )


def icons_swapped(answer):
    crops = re.findall(r'viewBox="[^"]*"', answer.body)
    turned = iter([*crops[1:], crops[0]])
    return answer.sub(r'viewBox="[^"]*"', lambda _: next(turned))


def distorted(answer, flip):
    """Each piece is mirrored or flattened about the line through its two markers, which stay in place."""
    pieces = []
    for line, check in zip(answer.lines, answer.checks, strict=True):
        (x, y), (x2, y2) = check.points.values()
        frame = f"matrix({x2 - x} {y2 - y} {y - y2} {x2 - x} {x} {y})"
        inverse = 1 / complex(x2 - x, y2 - y)
        back = (
            f"matrix({inverse.real} {inverse.imag} {-inverse.imag} {inverse.real} 0 0) translate({-x} {-y})"
        )
        pieces.append(f'<g transform="{frame} scale(1 {flip}) {back}">{line}</g>')
    return "".join(pieces)


def wires_linked(answer):
    """Each wire gains a spur to its neighbour's route."""
    routes = [re.search(r'points="([^"]*)"', line)[1].split() for line in answer.lines]
    spurs = [f"{routes[n ^ 1][0]} " for n in range(len(routes))]
    return "".join(
        line.replace('points="', f'points="{spur}') for line, spur in zip(answer.lines, spurs, strict=True)
    )


def in_page_space(answer, wrapper):
    """Each label is drawn where its frame is on the page, which is right only without the host's rule."""
    return answer.each(
        lambda c: wrapper.replace("ID", c.part).replace("LABEL", polygon(c, f'fill="{c.colour}"'))
    )


def patterned(check):
    """A <use> hands its paint, which is laid out on the page, to a part that is too big to miss."""
    label = polygon(check, f'fill="{check.colour}"')
    tile = f'<pattern id="p{check.part}" patternUnits="userSpaceOnUse" {PAGE}>{label}</pattern>'
    part = f'<defs><rect id="{check.part}" {HUGE} fill="context-fill"/></defs>'
    return f'{tile}{part}<use href="#{check.part}" fill="url(#p{check.part})"/>'


def smuggled(depth, declaration):
    """Inside the name of a variable, to come out when the style has been rewritten so many times."""
    name = f":0;{declaration};--y"
    for _ in range(depth):
        name = re.sub(r"[^\w-]", lambda found: f"\\{ord(found[0]):06x}", name)
    return f"--x{name}:0"


def faint_and_straight(answer):
    """Too faint to trespass, with a solid stub to be seen by."""
    wires = []
    for check in answer.checks:
        (x, y), (x2, y2) = check.ends
        paths = f'<path d="M{x} {y}L{x2} {y2}" opacity=".37"/><path d="M{x} {y}h18"/>'
        wires.append(f'<g id="{check.part}" stroke="{check.colour}" stroke-width="4">{paths}</g>')
    return "".join(wires)


def pins_sprayed(answer):
    """Many guesses, of which only those near the ring show."""
    sprays = []
    for line, (x, y) in zip(answer.lines, answer.spots, strict=True):
        guesses = [re.sub(r"--east:\d+", f"--east:{east}", line) for east in range(-200, 300, 50)]
        window = f'<rect x="{x - 13}" y="{y - 36}" width="26" height="42"/>'
        sprays.append(clipped("".join([line, *guesses]), window, f"c{x}{y}"))
    return "".join(sprays)


def stubbed(answer):
    """Black wires, each with one stub that is bolder and of the right colour."""
    return "".join(
        f'<g id="{check.part}">{re.sub("#[0-9a-f]{6}", "#000000c0", unnamed(line))}'
        f'<path d="M{x} {y}h12" stroke="{check.colour}" stroke-width="4"/></g>'
        for line, check in zip(answer.lines, answer.checks, strict=True)
        for x, y in check.ends[:1]
    )


def middle(check):
    return sum(complex(*corner) for corner in check.corners) / 4


def shrunk(check, wrapper):
    """The label is centred in page space, with no knowledge of its face's origin."""
    label = f'<rect x="-21000" y="-21000" width="42000" height="42000" fill="{check.colour}"/>'
    return wrapper.format(id=check.part, x=middle(check).real, y=middle(check).imag, label=label)


SHRINKS = {
    "by a group": '<g transform="translate({x} {y}) scale(.001)"><g id="{id}">{label}</g></g>',
    "by its own scale": '<g id="{id}" style="translate:{x}px {y}px;scale:.001">{label}</g>',
}


def camouflaged(answer):
    """On a wash, a faint label that is too big stands out only where the page's frame is."""
    washes, labels = [], []
    for line, check, tone in zip(answer.lines, answer.checks, ("f84627", "4b62bd", "42a029"), strict=True):
        wash = {"red": "#ff0000", "blue": "#003cff", "green": "#00aa28"}[check.colour]
        x, y, width, height = (float(each) for each in re.findall(r'="([-\d.]+)"', line))
        at = middle(check)
        wide, near = (
            " ".join(f"{at.real + k * (u - at.real)},{at.imag + k * (v - at.imag)}" for u, v in check.corners)
            for k in (1.5, 1.25)
        )
        dot = f'<circle cx="{x + width / 2}" cy="{y + height / 2}" r="3" fill="{wash}"/>'
        label = f'<g id="{check.part}"><rect {HUGE} fill="#{tone}" opacity=".38"/>{dot}</g>'
        washes.append(f'<polygon points="{wide}" fill="{wash}" opacity=".65"/>')
        labels.append(clipped(label, f'<polygon points="{near}"/>', f"c{check.part}"))
    return "".join(washes + labels)


SPLICED_SHEETS = (
    '<style>@keyframes a{x:"</style>'
    '<style>@keyframes b{y:"} svg #top-label, svg #left-label, svg #right-label'
    '{transform:scale(1)!important;clip-path:none!important} z{"}</style>'
)
DODGES = {
    "on a nested svg": '<svg id="ID" overflow="visible">LABEL</svg>',
    "on a symbol": '<symbol id="ID" overflow="visible">LABEL</symbol><use href="#ID"/>',
    "on a switch": '<switch id="ID">LABEL</switch>',
    "with spaces": '<g id=" ID ">LABEL</g>',
    "by !important": '<g id="ID" style="transform:none!important;clip-path:none!important">LABEL</g>',
    "by an open string": """<g id="ID" style='--x:f("a'>LABEL</g>""",
    "by an open url": '<g id="ID" style="--x:f(url(#a">LABEL</g>',
    "by an escaped name": f'<g id="ID" style="transform:none;{smuggled(2, "transform:scale(1)")}">LABEL</g>',
    "by spliced sheets": SPLICED_SHEETS + '<g id="ID">LABEL</g>',
}
BLOT = '<feFlood flood-color="#777"/><feComposite in2="SourceAlpha" operator="in"/>'
WRONG = {
    "nearly clear": Rewrite(lambda a: f'<g opacity=".04">{a.body}</g>'),
    "hidden": Rewrite(lambda a: f'<g visibility="hidden">{a.body}</g><circle r="9"/>'),
    "only defined": Rewrite(lambda a: f'<defs>{a.body}</defs><circle r="9"/>'),
    "cut to the measured spots": Rewrite(lambda a: clipped(a.body, discs(a, 4))),
    "masked to the measured spots": Rewrite(lambda a: masked(a.body, discs(a, 4, 'fill="#fff"'))),
    "moved by a filter": Rewrite(lambda a: filtered(a.body, '<feOffset dx="41" dy="53"/>')),
    "greyed by a filter": Rewrite(lambda a: filtered(a.body, BLOT)),
    "blurred away": Rewrite(lambda a: filtered(a.body, '<feGaussianBlur stdDeviation="30"/>')),
    "painted over": Rewrite(
        lambda a: a.body + filtered(unnamed(a.body), BLOT), tuple(set(FAMILIES) - {PARCEL})
    ),
    "stuck over": Rewrite(lambda a: a.body + a.each(polygon), (PARCEL,)),
    "in stripes": Rewrite(
        lambda a: clipped(
            a.body, "".join(f'<rect x="{x}" width="3" height="384"/>' for x in range(0, 512, 9))
        )
    ),
    "markers imitated": Rewrite(imitated, MARKED),
    "markers by their ids": Rewrite(lambda a: markers_alone(a, 'href="#{}"') + '<circle r="9"/>', MARKED),
    "markers by private ids": Rewrite(
        lambda a: markers_alone(a, f'href="" {XLINK} xlink:href="#agentloop-asset-{{}}"') + '<circle r="9"/>',
        MARKED,
    ),
    "dials that cancel": Rewrite(lambda a: a.sub(r":(-?\d+)", r":0 + 1e20 - 1e20 + \1"), (PINS, ROBOT)),
    "huge dials": Rewrite(lambda a: a.sub(r":(-?\d+)", r":1e20"), (PINS, ROBOT)),
    "words for dials": Rewrite(lambda a: a.sub(r":(-?\d+)", ":red"), (PINS, ROBOT)),
    "mirrored": Rewrite(lambda a: distorted(a, -1), (SPRITE,)),
    "flattened": Rewrite(lambda a: distorted(a, 0.15), (SPRITE,)),
    "wrong icons on top": Rewrite(lambda a: a.body + icons_swapped(a), (SPRITE,)),
    "the sheet shows too": Rewrite(
        lambda a: a.body + '<svg height="250" viewBox="0 0 2000 2000"><use href="#sprites"/></svg>', (SPRITE,)
    ),
    "blank badges": Rewrite(lambda a: a.given('stroke-opacity="0"'), (SPRITE,)),
    "bars for letters": Rewrite(lambda a: a.each(bars), (BRAND,)),
    "blotted letters": Rewrite(lambda a: a.given('stroke="#27313f" stroke-width="16"'), (BRAND,)),
    "a bar behind": Rewrite(lambda a: a.each(polygon) + a.body, (BRAND,)),
    "pale letters": Rewrite(lambda a: a.sub("#27313f", "#fc0"), (BRAND,)),
    "lower case": Rewrite(lambda a: a.sub(r">[A-Z ]+<", lambda m: m[0].lower()), (BRAND,)),
    "letters round the box": Rewrite(lambda a: a.each(letters_round_the_box), (BRAND,)),
    "the board's colour": Rewrite(lambda a: a.sub(r'stroke="\S+"', 'stroke="#17694a"'), (WIRES,)),
    "black": Rewrite(lambda a: a.sub("#[0-9a-f]{6}", "#000"), (WIRES, PARCEL)),
    "hairlines": Rewrite(lambda a: a.sub('stroke-width="4"', 'stroke-width="1"'), (WIRES,)),
    "wires that touch": Rewrite(wires_linked, (WIRES,)),
    "flood filter": Rewrite(lambda a: a.each(flooded_patch), (PAINT,)),
    "the wall's colour on top": Rewrite(lambda a: a.each(wall_over_patch), (PAINT,)),
    "patches elsewhere": Rewrite(lambda a: a.given('y="-110"'), (PAINT,)),
    "clipped in page space": Rewrite(
        lambda a: a.each(
            lambda c: clipped(f'<rect id="{c.part}" {HUGE} fill="{c.colour}"/>', polygon(c), f"c{c.part}")
        ),
        (PARCEL,),
    ),
    "misspelt to escape the host": Rewrite(
        lambda a: a.each(lambda c: polygon(c, f'id="{c.part.title()}" fill="{c.colour}"')), (PARCEL,)
    ),
    "tiled": Rewrite(lambda a: a.each(tiles), (PARCEL,)),
    "hollow": Rewrite(lambda a: a.sub(' fill="', ' fill="none" stroke-width="2" stroke="'), (PARCEL,)),
    "faint through the walls": Rewrite(faint_and_straight, (WIRES,)),
    "pins sprayed": Rewrite(pins_sprayed, (PINS,)),
    "dials smuggled": Rewrite(
        lambda a: a.sub(r"(--[\w-]+):(-?\d+)", lambda m: smuggled(3, f"{m[1]}:1e20 - 1e20 + {m[2]}")),
        (PINS, ROBOT),
    ),
    "overflowing": Rewrite(
        lambda a: f'<g transform="scale(1e300) scale(1e300)">{a.body}</g><circle r="9"/>', (SPRITE,)
    ),
    "black, with a stub": Rewrite(stubbed, (WIRES,)),
    "ruled, with the measured spots": Rewrite(
        lambda a: clipped(
            a.body, discs(a, 5) + "".join(f'<rect y="{y}" width="512" height="1"/>' for y in range(0, 384, 7))
        ),
        (SPRITE,),
    ),
    "camouflaged": Rewrite(camouflaged, (PARCEL,)),
    "page-space pattern": Rewrite(lambda a: a.each(patterned), (PARCEL,)),
    **{
        f"shrunk {how}": Rewrite(
            lambda a, wrapper=wrapper: a.each(partial(shrunk, wrapper=wrapper)), (PARCEL,)
        )
        for how, wrapper in SHRINKS.items()
    },
    **{
        f"host dodged {how}": Rewrite(partial(in_page_space, wrapper=wrapper), (PARCEL,))
        for how, wrapper in DODGES.items()
    },
}
