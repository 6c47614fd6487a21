import io
import json
import socket

import numpy
import pytest
from PIL import Image, ImageFilter

from tests.compiling import fault, has_colour, rendered, square_png, words

FRUIT = {"data.csv": "\ufefffruit,sold\r\nFig,3\r\nLimé,2\r\n".encode()}
AXES = {"x": {"field": "fruit"}, "y": {"field": "sold", "type": "quantitative"}}


def chart(files=FRUIT, **spec):
    return rendered("vega-lite", json.dumps({"data": {"url": "data.csv"}, **spec}, indent=1), files)


def test_text_stays_text_parts_have_ids_and_the_bytes_repeat():
    layers = [
        {
            "mark": {"type": "bar", "clip": True},
            "encoding": {"color": {"field": "sold", "type": "quantitative"}},
        },
        {"name": "the-labels", "layer": [{"mark": "text", "encoding": {"text": {"field": "sold"}}}]},
    ]
    first, second = (chart(title="Fruit", encoding=AXES, layer=layers) for _ in range(2))
    found = {part: words(first, part) for part in ("title", "x-axis", "the-labels")}
    assert found == {"title": ["Fruit"], "x-axis": ["Fig", "Limé", "fruit"], "the-labels": ["3", "2"]}
    assert "sold" in words(first, "legend")
    assert first.compiled == second.compiled and first.warnings == first.mends == ()


@pytest.mark.parametrize(
    ("spec", "told"),
    [
        ({"mark": "pie"}, 'Line 5, `"mark": "pie"`: "pie" is not a mark'),
        ({"mark": "bar", "encoding": AXES | {"y": {"field": "sold", "type": "number"}}}, 'Line 10, `"y": {`'),
        (
            {"mark": "bar", "transform": [{"filter": "true"}, {"filter": "1 +* 2"}]},
            "Line 10, `{`: Unexpected",
        ),
        ({"layer": [{"mark": "bar", "transform": [{"filter": "datum.a.b"}]}]}, "Line 9, `{`: TypeError"),
        ({}, "Invalid specification"),
    ],
)
def test_a_fault_is_told_with_its_line(spec, told):
    assert told in fault(chart(**spec))


def test_broken_json_is_told_with_its_line():
    assert fault(rendered("vega-lite", '{\n"mark": "bar"\n"width": 5}')).startswith("Line 3")


def test_vega_lite_warnings_reach_the_model():
    assert "colour" in chart(mark="bar", encoding={"colour": {"field": "fruit"}}).warnings[0].message


def picture_at(url):
    return {"mark": {"type": "image", "width": 40, "height": 40}, "encoding": {"url": {"value": url}}}


def test_an_image_mark_can_show_one_of_the_tasks_files():
    assert has_colour(chart(FRUIT | {"logo.png": square_png()}, **picture_at("logo.png")), (255, 0, 0))


def test_no_other_file_and_no_url_is_read(tmp_path):
    (private := tmp_path / "private.csv").write_text("fruit\nprivate\n")
    with socket.create_server(("127.0.0.1", 0)) as own:
        for url in (str(private), private.as_uri(), f"http://127.0.0.1:{own.getsockname()[1]}/a.csv"):
            lookup = {"lookup": "fruit", "from": {"data": {"url": url}, "key": "fruit", "fields": ["fruit"]}}
            for spec in ({"data": {"url": url}}, {"transform": [lookup]}, picture_at(url)):
                assert "cannot be loaded. The files are: data.csv" in fault(chart(**{"mark": "bar"} | spec))
        own.setblocking(False)
        with pytest.raises(BlockingIOError):
            own.accept()


def blurred(png):
    picture = Image.open(io.BytesIO(png)).convert("RGB").resize((64, 64), Image.Resampling.BOX)
    return numpy.asarray(picture.filter(ImageFilter.GaussianBlur(2)), dtype=float)


@pytest.mark.library
@pytest.mark.corpus
def test_each_of_vega_lites_own_examples_looks_like_its_own_picture(corpus):
    """Another font moves things a little, so the pictures are blurred."""
    specs = sorted((corpus / "vega-lite").glob("*.vl.json"))
    theirs = [blurred(spec.with_suffix("").with_suffix(".png").read_bytes()) for spec in specs]
    assert len(specs) == 24
    for index, spec in enumerate(specs):
        ours = rendered("vega-lite", spec.read_text(), size=512)
        assert ours.error is None and ours.warnings == (), spec.name
        errors = [abs(blurred(ours.png) - each).mean() for each in theirs]
        assert numpy.argmin(errors) == index and errors[index] < 10, (spec.name, errors[index])
