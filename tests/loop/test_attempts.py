"""A model's attempt is read, or the model is told what was wrong."""

import pytest

from agentloop.loop.attempts import attempts_something
from agentloop.loop.edits import apply_edits, has_edits
from agentloop.loop.workflows.tools import FINISH, RENDER, ZOOM
from agentloop.models.protocol import Reply
from agentloop.render.rendering import DrawingError

SOURCE = '<svg viewBox="0 0 9 9">\n  <rect fill="blue"/>\n\n  <circle fill="blue"/>\n</svg>'
MENDED = SOURCE.replace('<circle fill="blue"', '<circle fill="red"')
CHANGE = '-  <circle fill="blue"/>\n+  <circle fill="red"/>'


def block(*lines):
    return "\n".join(["<<<<<<< SEARCH", *lines, ">>>>>>> REPLACE"])


@pytest.mark.parametrize(
    "reply",
    [
        f"It is blue.\n```diff\n--- a/x.svg\n+++ b/x.svg\n@@ -9 +9 @@\n{CHANGE}\n```\n- it is red now",
        f"```diff\n{CHANGE}\n```",
        f"```diff\n--- x.svg\n+++ x.svg\n{CHANGE}\n```",
        f"--- a/x\n+++ b/x\n@@ -4 +4 @@\n{CHANGE}\n\\ No newline at end of file\n\nThat is all.",
        f'@@ -1,5 +1,5 @@\n <svg viewBox="0 0 9 9">\n   <rect fill="blue"/>\n\n{CHANGE}\n </svg>',
        f'```diff\n<svg viewBox="0 0 9 9">\n  <rect fill="blue"/>\n\n{CHANGE}\n</svg>\n```',
        f"*** Begin Patch\n*** Update File: x.svg\n@@\n{CHANGE}\n*** End Patch".replace("\n", "\r\n"),
        '@@\n-<circle fill="blue"/>\n+<circle fill="tan"/>\n@@\n-<circle fill="tan"/>\n+<circle fill="red"/>',
        block('<circle fill="blue"/>', "=======", '<circle fill="red"/>', "======="),
        block('<circle fill="blue"/>', "=======", "=======", '<circle fill="red"/>'),
    ],
)
def test_a_diff_and_a_spare_divider_are_read(reply):
    assert has_edits(reply) and apply_edits(SOURCE, reply) == MENDED


@pytest.mark.parametrize(
    ("reply", "why"),
    [
        (block("circle", "=======", "ellipse", "=======", "path"), "2 lines of ======="),
        (block("circle", "=======", "path") + "\nrect\n=======\npath\n>>>>>>> REPLACE", "needs the lines"),
        ('@@\n-fill="blue"\n+fill="red"', "hunk 1 is in the SVG 2 times"),
        ("@@ -2,0 +3 @@\n+<path/>", "hunk 1 is not in the SVG"),
    ],
)
def test_an_edit_that_could_mean_two_things_is_refused(reply, why):
    with pytest.raises(DrawingError, match=why):
        apply_edits(SOURCE, reply)


def test_a_diff_beside_a_whole_drawing_only_explains_it():
    assert not has_edits(f"```diff\n{CHANGE}\n```\nSo:\n{MENDED}")


@pytest.mark.parametrize(
    "text",
    [
        '<tool_call>\n{"name": "zoom", "arguments": {}}\n</tool_call>',
        "[TOOL_CALLS]zoom[ARGS]{}",
        "<function=zoom><parameter=x>1",
        "<\uff5ctool\u2581calls\u2581begin\uff5c>zoom",
        '<invoke name="zoom">',
        "Let me call zoom(40, 40, 120, 120).",
        "Action: zoom\nAction Input: {'x': 1}",
        'Change it to <circle fill="red"/>.',
        '```\nfill="red"\n```',
        "<<<<<<< ORIGINAL\nblue\n=======\nred\n>>>>>>> UPDATED",
        "@@ -1 +1 @@\n-blue\n+red",
        "<think>I wonder",
    ],
)
def test_an_attempt_in_any_form_is_not_done(text):
    assert attempts_something(Reply(text=text), [RENDER, ZOOM, FINISH])


@pytest.mark.parametrize(
    "text",
    [
        "Nothing is worth changing.",
        "FIX: none. The `<circle>` is rgb(255, 0, 0), and r < 70.\n\n---\n- the render (above) is right",
        "<think>Perhaps <svg/>?</think>It is fine.",
        "finish()",
    ],
)
def test_words_alone_are_done(text):
    assert not attempts_something(Reply(text=text), [RENDER, ZOOM, FINISH])
