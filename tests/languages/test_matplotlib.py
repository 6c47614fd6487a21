import pytest

from tests.compiling import fault, has_colour, rendered, tree, words

START = "import matplotlib.pyplot as plt\nimport numpy as np\nfig, ax = plt.subplots(figsize=(3, 2))\n"


def plot(script, **options):
    return rendered("matplotlib", START + script, **options)


def test_text_stays_text_and_parts_have_ids():
    script = (
        "import pandas as pd\nrows = pd.read_csv('data.csv')\nax.bar(rows.fruit, rows.sold, label='Sold')\n"
        "ax.text(0, 1, 'Best <b>', gid='note')\nax.set_title('Fruit', loc='left')\nax.legend()"
    )
    chart = plot(script, files={"data.csv": b"fruit,sold\nFig,3\nLime,2\n"})
    found = {part: words(chart, part) for part in ("title", "legend", "x-axis", "note")}
    assert found == {"title": ["Fruit"], "legend": ["Sold"], "x-axis": ["Fig", "Lime"], "note": ["Best <b>"]}
    assert chart.warnings == chart.mends == ()


def test_a_script_gives_the_same_bytes_even_if_it_sets_no_seed():
    script = (
        "ax.plot(np.random.rand(5), np.random.default_rng().random(5), 'o')\nax.set_title(str(set('abcd')))"
    )
    assert plot(script).compiled.data == plot(script).compiled.data


@pytest.mark.parametrize(
    "ending",
    [
        "plt.show()\nplt.close()",
        "plt.savefig('/no/such/folder/chart.png', dpi=300, bbox_inches='tight')\nplt.clf()",
        "import matplotlib, sys\nmatplotlib.use('TkAgg')\nfig.savefig('a.pdf')\nsys.exit(0)",
        "plt.close(fig)",
    ],
)
def test_the_figure_is_found_however_the_script_ends(ending):
    assert words(plot(f"ax.set_title('Kept')\nax.axis('off')\n{ending}")) == ["Kept"]


@pytest.mark.parametrize(
    ("script", "told"),
    [
        (
            "def draw():\n    ax.plot([1], [1, 2])\ndraw()",
            "Line 5, `ax.plot([1], [1, 2])`: ValueError: x and y",
        ),
        ("x = 1\n  y = 2", "Line 5, `y = 2`: IndentationError"),
        ("open('other.csv')", "Line 4, `open('other.csv')`: FileNotFoundError"),
        ("del fig\nplt.close()", "made no matplotlib figure"),
    ],
)
def test_a_fault_is_told_with_its_line(script, told):
    assert told in fault(plot(script))


def test_the_model_is_warned_of_lost_figures_and_by_matplotlib():
    told = [each.message for each in plot("ax.legend()\nplt.figure().text(0, 0, 'b')").warnings]
    assert "2 figures" in told[0] and told[1].startswith("Line 4: No artists")


def test_text_is_named_in_the_font_that_it_was_measured_in():
    script = (
        "ax.axis('off')\nfor name in 'Arial', 'serif', 'Courier New', 'Unheard Of':\n"
        "    text = ax.text(0, 0, 'iiii', family=name)\n"
        "    text.set_text(round(text.get_window_extent().width))"
    )
    texts = list(tree(plot(script)).iter("{*}text"))
    fonts = ["Liberation Sans", "Liberation Serif", "Liberation Mono", "DejaVu Sans"]
    assert [text.get("style").split("'")[1] for text in texts] == fonts
    assert int(texts[2].text) > 2 * int(texts[0].text)


def test_a_formula_is_text_unless_it_needs_matplotlibs_own_fonts():
    chart = plot("ax.axis('off')\nax.text(0, 0, r'$2\\sigma$')\nax.text(0, 0.5, r'$\\sum x$')")
    assert ["".join(each.split()) for each in words(chart)] == ["2\u03c3"]


def test_text_keeps_its_spaces_and_stays_text_over_a_halo():
    halo = "from matplotlib.patheffects import withStroke\nhalo = withStroke(linewidth=6, foreground='red')\n"
    chart = plot(halo + "ax.axis('off')\nax.text(0, 0.5, 'a  b\\1c', path_effects=[halo])")
    assert words(chart) == ["a\xa0\xa0b c"] and has_colour(chart, (255, 0, 0))


@pytest.mark.parametrize(
    "script",
    [
        "ax.pcolormesh(np.ones((250, 250)), cmap='bwr', vmin=0, vmax=1)",
        "ax.plot(np.random.rand(60_000), 'r.')",
        pytest.param("for _ in range(6): ax.plot(np.random.rand(3900), 'r.')", marks=pytest.mark.library),
    ],
)
def test_a_dense_plot_is_drawn(script):
    chart = plot(script)
    assert has_colour(chart, (255, 0, 0)) and chart.warnings == ()
