import pytest

from agentloop.languages.catalogue import language_named
from agentloop.loop.edits import apply_edits
from agentloop.render.rendering import DrawingError

PYTHON = language_named("matplotlib")
SOURCE = "for row in rows:\n    x = 1\n    plot(x)\nshow()"


def edited(search, replacement, source=SOURCE):
    return apply_edits(source, f"<<<<<<< SEARCH\n{search}\n=======\n{replacement}\n>>>>>>> REPLACE", PYTHON)


@pytest.mark.parametrize(
    ("search", "replacement", "body"),
    [
        ("    x = 1", "    x = 2\n    y = 3", "    x = 2\n    y = 3\n    plot(x)"),
        ("x = 1", "x = 2\ny = 3", "    x = 2\n    y = 3\n    plot(x)"),
        ("x = 1", "x = 2\n    y = 3", "    x = 2\n    y = 3\n    plot(x)"),
        ("plot(x)", "if x:\n    plot(x)", "    x = 1\n    if x:\n        plot(x)"),
        ("plot(x)", "if x:\n        plot(x)", "    x = 1\n    if x:\n        plot(x)"),
        ("x = 1\nplot(x)", "x = 2\nplot(x)", "    x = 2\n    plot(x)"),
        ("x = 1\n    plot(x)", "x = 2\n    plot(x)", "    x = 2\n    plot(x)"),
        ("        x = 1", "        x = 2\n        y = 3", "    x = 2\n    y = 3\n    plot(x)"),
        ("    plot(x)", "plot(x)", "    x = 1\nplot(x)"),
        ("(x)", "(x, 2)", "    x = 1\n    plot(x, 2)"),
    ],
)
def test_new_lines_land_at_the_depth_that_was_meant(search, replacement, body):
    assert edited(search, replacement) == f"for row in rows:\n{body}\nshow()"


def test_indentation_tells_two_matches_apart_and_is_a_change():
    assert edited("show()", "save()", "if x:\n    show()\nshow()") == "if x:\n    show()\nsave()"
    assert not PYTHON.is_same(SOURCE, edited("    plot(x)", "plot(x)"))
    assert PYTHON.is_same(SOURCE, SOURCE.replace("\n", " \n\n"))


def test_a_diff_keeps_its_depth_and_a_miss_names_the_language():
    diff = "```diff\n@@\n     x = 1\n-    plot(x)\n+plot(x)\n```"
    assert apply_edits(SOURCE, diff, PYTHON) == SOURCE.replace("    plot", "plot")
    with pytest.raises(DrawingError, match="is not in the Python script"):
        edited("absent", "x")
