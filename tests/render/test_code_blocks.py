import pytest

from agentloop.languages.catalogue import language_named
from agentloop.render.extract import as_reply, extract_answer, holds_answer
from agentloop.render.rendering import DrawingError

HTML, PYTHON = language_named("html"), language_named("matplotlib")
ICON = '<svg viewBox="0 0 16 16"><circle r="4"/></svg>'
PAGE = f"<!doctype html>\n<html>\n  <body>{ICON}<h1>New</h1></body>\n</html>"
OLD = PAGE.replace("New", "Old")


@pytest.mark.parametrize(
    "reply",
    [
        PAGE,
        f"Here you are:\n\n{PAGE}\n\nIt is responsive.",
        f"```HTML title=page\r\n{PAGE}\r\n```".replace(">\n", ">\r\n"),
        f"```\n{PAGE}\n```",
        f"~~~xml\n{PAGE}\n~~~",
        f"<think>```html\n{OLD}x\n```</think>\n```html\n{PAGE}\n```",
        f"```html\n{PAGE}\n```\nIt was:\n```html\n{OLD}\n```",
        f"```html\n{PAGE}\n```\nChange this:\n```html\n<h1>New</h1>\n```\nThen:\n```sh\nopen page.html\n```",
        "1. Save this:\n" + "".join(f"   {line}\n" for line in f"```html\n{PAGE}\n```".split("\n")),
    ],
)
def test_the_whole_new_page_is_found_and_not_its_icon(reply):
    assert extract_answer(reply, HTML, previous=OLD) == PAGE and holds_answer(reply, HTML)


@pytest.mark.parametrize(
    ("reply", "code"),
    [
        ("I cannot do that.", "no-answer"),
        (f"<think>```html\n{PAGE}\n```", "no-answer"),
        (f"```html\n{OLD}\n```\nBetter:\n```html\n{PAGE[:40]}", "truncated"),
    ],
)
def test_a_reply_without_a_whole_answer_says_why(reply, code):
    with pytest.raises(DrawingError) as error:
        extract_answer(reply, HTML)
    assert error.value.notice.code == code


def test_a_source_comes_back_as_it_was_even_with_a_fence_in_it():
    source = '# A chart\nif True:\n    text = """\n```\n"""\n    import matplotlib'
    assert extract_answer(as_reply(source, PYTHON), PYTHON) == source
