import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agentloop.render.extract import extract_svg
from agentloop.render.rendering import DrawingError
from tests.render.pictures import SQUARE, svg

OLD = svg('<circle r="1"/>' * 12)
NEW = svg('<circle r="2"/>' * 12)
SIMPLE = svg(SQUARE, 'viewBox="0 0 50 50"')
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=150)


def fenced(text, label="svg"):
    return f"\n```{label}\n{text}\n```\n"


MEANS_NEW = {
    "bare": NEW,
    "any fence label": fenced(NEW, "python"),
    "in a sentence": f"Here: {NEW} Enjoy!",
    "in inline code": f"Here: `{NEW}`",
    "after a first try": fenced(OLD) + "Hmm." + fenced(NEW),
    "old one quoted after": fenced(NEW) + "For comparison, the original:" + fenced(OLD),
    "introduced by naming the old one": fenced(OLD) + "I fixed the original:" + fenced(NEW),
    "closed thinking": f"<think>{OLD}</think>{NEW}",
    "thinking after": f"{NEW}\n<thinking>{OLD}</thinking>",
    "opening tag stripped": f"Let me try {OLD[:90]}</think>\n{NEW}",
    "snippet after": fenced(NEW) + "To add a sun:" + fenced(svg(SQUARE)),
    "elided after": fenced(NEW) + fenced(svg("\n...\n" + SQUARE * 8)),
    "unclosed snippet after": fenced(NEW) + fenced('<svg viewBox="0 0 9 9">\n<g>'),
    "named in prose": f"The <svg> element, or `<svg>`:\n{NEW}\nClose it with </svg>, as in `<svg></svg>`.",
    "named at the very end": f'{NEW}\nThe root is now <svg viewBox="0 0 9 9">',
    "named at a line's start": f'{NEW}\n<svg viewBox="0 0 9 9"> sets the canvas.',
    "named just before": f"Here is the <svg>\n{NEW}",
    "after an abandoned try": f"{OLD[:120]}\nNo, let me start again.\n{NEW}",
    "after an open comment": fenced(OLD[:-6] + "<!-- oh") + fenced(NEW) + "a --> b",
    "page with icons": f"<html><body>{SIMPLE}{NEW}<button>{svg()}</button></body></html>",
    "page with a script": f"<html><body>{NEW}<script>x = '{OLD}'</script></body></html>",
    "lone surrogate and NUL": f"\ud83d\0 {NEW}",
}


@pytest.mark.parametrize("reply", MEANS_NEW.values(), ids=MEANS_NEW)
def test_takes_the_drawing_that_was_meant(reply):
    assert extract_svg(reply) == NEW


@pytest.mark.parametrize("new", [NEW, SIMPLE])
def test_a_quotation_of_the_previous_drawing_loses_wherever_it_stands(new):
    assert extract_svg(fenced(new) + fenced(OLD), OLD) == new
    assert extract_svg(fenced(OLD) + fenced(new), OLD) == new
    assert extract_svg(fenced(new) + OLD[:-20], OLD) == new
    assert extract_svg(fenced(OLD), OLD) == OLD


@pytest.mark.parametrize(
    ("reply", "code"),
    [
        ("", "no-svg"),
        ("I cannot draw an <svg> of that.", "no-svg"),
        (f"<think>{OLD}</think>Sorry.", "no-svg"),
        (f"<think>\nA draft: {OLD} but", "truncated"),
        (fenced(OLD) + "Better:\n```svg\n" + NEW[:100], "truncated"),
        (fenced(OLD) + "Better:\n```svg\n" + NEW[:20], "truncated"),
        (fenced(OLD) + fenced(NEW[:-6]), "truncated"),
        (svg(svg() + SQUARE)[:-6], "truncated"),
    ],
)
def test_says_why_there_is_no_drawing(reply, code):
    with pytest.raises(DrawingError) as raised:
        extract_svg(reply, OLD)
    assert raised.value.notice.code == code


def test_keeps_the_declarations_that_a_drawing_needs():
    document = f'<?xml version="1.0"?>\n<!DOCTYPE svg [<!ENTITY c "red">]>\n<!-- <svg> -->\n{NEW}'
    assert extract_svg(document) == extract_svg("Here:" + fenced(document)) == document


@pytest.mark.parametrize(
    "unit", ["<svg ", "<svg>", "<svg><!--", "<html><style>", '<svg a="', "<svg/>", "\n<!--", " "]
)
def test_hostile_repetition_finishes(unit):
    try:
        assert extract_svg(unit * 20_000).startswith("<svg")
    except DrawingError as error:
        assert error.notice.code in ("no-svg", "truncated")


LEAVES = [
    SQUARE,
    "<!-- </svg> -->",
    "<style><![CDATA[/* </svg> <svg> */]]></style>",
    "<svg/>",
    "<text>a > b</text>",
]
bodies = st.recursive(
    st.sampled_from(LEAVES),
    lambda inner: st.tuples(st.sampled_from(["g", "svg"]), st.lists(inner, max_size=3)).map(
        lambda pair: f"<{pair[0]}>{''.join(pair[1])}</{pair[0]}>"
    ),
    max_leaves=6,
)
drawings = st.lists(bodies, max_size=4).map(lambda parts: svg(SQUARE + "\n".join(parts)))
PROSE = ["Sure!", "\n", "an `<svg>` tag", "the <svg> root.", "then </svg>.", "1 < 2", "é🙂", "`<svg/>`"]
prose = st.lists(st.sampled_from(PROSE), max_size=4).map(" ".join)


@seeded
@given(drawings, prose, prose, st.sampled_from(["", "svg", "xml", "html", None]), st.booleans())
def test_no_wrapping_changes_the_drawing(drawing, before, after, label, thinks):
    thinking = f"<think>{OLD}</think>" if thinks else ""
    wrapped = f"\n{drawing}\n" if label is None else fenced(drawing, label)
    assert extract_svg(thinking + before + wrapped + after) == drawing


@seeded
@given(drawings, st.data())
def test_a_cut_at_any_point_never_yields_the_older_drawing(drawing, data):
    drawing = drawing.replace("</svg> ", "")  # an open comment's text cannot be told from markup
    cut = data.draw(st.integers(len("<svg"), len(drawing) - 1))
    with pytest.raises(DrawingError, match="stops before"):
        extract_svg(fenced(OLD) + "```svg\n" + drawing[:cut], OLD)


@seeded
@given(
    st.lists(st.sampled_from([*LEAVES, *PROSE, "<svg", "<svg>", "</svg>", "<!--", "\n```", "<think>", '"']))
)
def test_any_text_gives_a_part_of_itself_or_a_reason(pieces):
    reply = "".join(pieces)
    try:
        assert extract_svg(reply) in reply
    except DrawingError as error:
        assert error.notice.code in ("no-svg", "truncated")
