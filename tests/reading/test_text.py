import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agentloop.reading.text import Span, emphasised, pieces, prose_of

SVG = '<svg viewBox="0 0 9 9">\n<rect/></svg>'
PAGE = "<p>words</p>\n" * 40


@pytest.mark.parametrize(
    ("text", "prose"),
    [
        ("The <svg element lacks a title. Add one.", None),
        ('Keep `<svg width="9">` and `</svg>`. Then stop.', None),
        (f"The <svg tag was wrong, so:\n{SVG}\nDone.", "The <svg tag was wrong, so:\n#\nDone."),
        (f'Not <svg x="1"><g> but this: {SVG}.', 'Not <svg x="1"><g> but this: #.'),
        (f"Here:\n```svg\n{SVG}\n```\nBetter.", "Here:\n#\nBetter."),
        (f"```html\n{PAGE}```\nand\n```css\np {{ margin: 0 }}\n```", "#\nand\n```css\np { margin: 0 }\n```"),
        (f"Cut off:\n```html\n{PAGE}", "Cut off:\n#"),
        (f"```\n<<<<<<< SEARCH\n{PAGE}=======\n>>>>>>> REPLACE\n```", None),
    ],
)
def test_only_code_is_folded_away(text, prose):
    assert prose_of(text, "#") == (prose or text)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(
    st.lists(st.sampled_from(["```", "\n", "\r\n", "svg", SVG, "<svg ", "</svg>", PAGE, " a "])).map("".join)
)
def test_the_pieces_are_the_whole_text(text):
    assert "".join(each.text for each in pieces(text)) == text


def test_emphasis_is_read_and_all_other_markup_stays_as_written():
    rest = " <b>x</b> [a](b) ![c](d) &amp; 2 * 3 snake_case_id #fff \\n\n```\n**code**\n```"
    spans = list(emphasised(f"## Faults\n**Too *far* left** `x`{rest}"))

    assert spans[:4] == [
        Span("Faults\n", ("strong",)),
        Span("Too ", ("strong",)),
        Span("far", ("strong", "em")),
        Span(" left", ("strong",)),
    ]
    assert spans[5] == Span("x", ("code",)) and "".join(each.text for each in spans[6:]) == rest
