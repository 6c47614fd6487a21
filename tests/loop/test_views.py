import io

import pytest
from PIL import Image

from agentloop import api
from agentloop.render import views
from agentloop.render.boxes import boxes
from agentloop.render.canvas import Canvas
from agentloop.render.film import as_png
from agentloop.render.rendering import Additions, DrawingError, RenderOptions
from agentloop.render.subjects import Subject
from agentloop.scenario.library import to_toml
from tests.loop.workflows import events, run_workflows
from tests.provider import svg
from tests.stand_ins import DOT

OPTIONS = RenderOptions(size=100)


def rect(x, y, width, height, fill="black", more="", name=None):
    more += f' id="{name}"' if name else ""
    return f'<rect x="{x}" y="{y}" width="{width}" height="{height}" fill="{fill}" {more}/>'


def opened(png):
    return Image.open(io.BytesIO(png)).convert("RGB")


def target():
    """Black on the left, and white on the right."""
    picture = Image.new("RGB", (400, 400), "white")
    picture.paste("black", (0, 0, 200, 400))
    return as_png(picture)


def hiding(**additions):
    return OPTIONS.model_copy(update={"additions": Additions(**additions)})


def test_an_overlay_a_zoom_beside_and_colours_set_the_drawing_against_a_picture():
    drawing = svg(rect(-50, 0, 200, 100), "-50 0 200 200")  # black at the top

    over = opened(views.overlay(drawing, OPTIONS, target()))
    corners = [over.getpixel(place) for place in ((10, 10), (90, 10), (10, 90), (90, 90))]
    assert corners == [(0, 0, 0), (255, 0, 255), (0, 255, 0), (255, 255, 255)]
    pair = opened(views.zoom(drawing, OPTIONS, Canvas(40, 90, 20, 20), target()))
    levels = [pair.getpixel(place)[0] for place in ((10, 90), (90, 10), (119, 90), (199, 10))]
    assert pair.size == (209, 100) and levels == [0, 255, 255, 0]
    points = [(-50, 150), (150, 10), (151, 10), (float("nan"), 0)]
    assert views.colours(drawing, OPTIONS, points, None) == ["#ffffff", "#000000", None, None]
    assert views.colours(drawing, OPTIONS, points, target()) == ["#000000", "#ffffff", None, None]


def test_boxes_are_of_what_can_be_seen_in_the_drawings_own_units():
    body = [
        f"<defs>{rect(0, 0, 10, 10, name='template')}</defs>",
        f'<g id="pair" transform="translate(20 20) scale(2)">{rect(0, 0, 10, 10, "red", name="one")}',
        '<use id="two" href="#template" x="20"/></g>',
        rect(100, 100, 60, 20, "blue", 'id="half"') + rect(100, 140, 20, 20, "blue", 'id="covered"'),
        rect(130, 90, 60, 40, "lime") + rect(90, 130, 40, 40, "lime"),
        rect(180, 180, 99, 99, more='id="cut"') + rect(0, 100, 20, 20, more='id="gone" opacity="0"'),
    ]
    assert boxes(svg("".join(body)), OPTIONS) == {
        "pair": (20, 20, 60, 20),
        "one": (20, 20, 20, 20),
        "two": (60, 20, 20, 20),
        "half": (100, 100, 30, 20),
        "cut": (180, 180, 20, 20),
    }
    assert boxes(svg(rect(0, 0, 200, 200, "teal", name="sky")), OPTIONS) == {"sky": (0, 0, 200, 200)}
    with pytest.raises(DrawingError, match="limit is 200"):
        boxes(svg("".join(rect(n, 0, 1, 1, more=f'id="n{n}"') for n in range(201))), OPTIONS)


@pytest.mark.parametrize(
    ("body", "fact"),
    [
        (rect(0, 0, 200, 200, "white", 'id="sheet"'), lambda at: {"under": svg(rect(at, at, 20, 20))}),
        ('<use id="icon" href="#a"/>', lambda at: {"assets": svg(rect(at, 0, 9, 9, "white", 'id="a"'))}),
        (
            '<use id="icon" href="#a"/>' + rect(0, 0, 200, 200, "teal", 'id="sheet"'),
            lambda at: {"assets": svg(rect(at, 0, 20, 20, more='id="a"'))},
        ),
        (
            '<text id="label" y="60" fill="white">Words</text>',
            lambda at: {"css": f"text {{ font-size: {at}px }}"},
        ),
        (
            rect(10, 10, 20, 20, "red", 'id="moved"'),
            lambda at: {"css": f"rect {{ transform: translate({at}px) }}", "over": svg(rect(0, 0, 200, 99))},
        ),
    ],
)
def test_hidden_facts_that_give_the_same_picture_give_the_same_views(body, fact):
    def seen(options):
        return (
            Subject(svg(body), options).still(100).tobytes(),
            boxes(svg(body), options),
            views.colours(svg(body), options, [(25, 25), (65, 65)], None),
            views.overlay(svg(body), options, target()),
            views.zoom(svg(body), options, Canvas(0, 0, 90, 90), target()),
        )

    assert seen(hiding(**fact(20))) == seen(hiding(**fact(60)))


def test_boxes_follow_what_the_page_visibly_does_and_name_none_of_its_parts():
    assets = svg(f'<g id="icon">{rect(40, 40, 60, 20, name="secret")}</g>')
    options = hiding(assets=assets, over=svg(rect(80, 0, 120, 200, "grey")))
    assert boxes(svg('<use id="mine" href="#icon"/>'), options) == {"mine": (40, 40, 40, 20)}


def test_a_blind_arm_gets_the_tasks_picture_and_nothing_of_its_drawing(provider, workers, tmp_path):
    async def looks(ctx):
        (picture,), first = ctx.task.pictures, ctx.first
        tried = await ctx.preview(first.svg)
        shown = [await ctx.overlay(picture, tried), await ctx.beside(picture), await ctx.grid()]
        shown += [await ctx.zoom(0, 0, 9, 9, beside=picture), await ctx.difference(first, tried)]
        colours = [(await ctx.colours([(50, 50)], each))[0] for each in (picture, first, first.png, None)]
        found[ctx.sees] = sum(map(bool, shown)), [*await ctx.boxes(tried)], colours
        await ctx.ask(ctx.task.text, pictures=[*shown, tried.png])

    def script(call):
        plan = '{"critique": "Off.", "zooms": [[0, 0, 50, 50], [900, 0, 1, 1], "x"], "points": [[50, 50]]}'
        return plan if call.step == "inspect" else svg(rect(0, 0, 100, 100, "#123456", 'id="box"'))

    (tmp_path / "target.png").write_bytes(target())
    (tmp_path / "task.toml").write_text(f'pictures = ["target.png"]\n{to_toml(DOT)}')
    own = {
        "looks": {"code": looks},
        "copy": {"code": "agentloop.loop.workflows.overlay:flow"},
        "graph": {"views": ["overlay", "grid"]},
    }
    own |= {f"blind_{name}": settings | {"sees": False} for name, settings in own.items()}
    provider.script, found = script, {}
    config = {"workflows": own, "turns": 1, "scenarios": [tmp_path / "task.toml"]}
    folder = run_workflows(workers, tmp_path / "run", **config).folder

    assert found[True] == (5, ["box"], ["#000000", "#123456", "#123456", "#123456"])
    assert found[False] == (0, [], ["#000000", None, None, None])
    last = {arm: events(folder, "request", arm)[-1] for arm in own}
    assert [len(last[arm].pictures) for arm in own] == [7, 4, 4, 1, 1, 1]
    assert "is #000000 in the task's picture, and #123456 in your drawing." in last["copy"].text
    assert "is #000000 in the task's picture." in last["blind_copy"].text
    assert "4. the latest SVG, under a grid" in last["graph"].text


def test_a_workflow_of_the_users_own_keeps_a_name_that_is_also_bundled():
    config = api.RunConfig(workflows={"best_of": api.Workflow(history="full")})

    assert (config.arm("best_of").kind, config.arm("overlay").kind) == ("graph", "code")
    assert [arm.name for arm in api.list_workflows(config)].count("best_of") == 1
