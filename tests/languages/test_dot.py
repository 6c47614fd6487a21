import pytest

from tests.compiling import fault, has_colour, rendered, square_png, tree, words

GRAPH = """digraph {
  subgraph cluster_back { label="Back end"; db }
  "web app" -> db:n [label=reads]
  cache [id=fast]
}"""


def test_parts_are_known_by_their_id_or_else_their_name():
    graph = rendered("dot", GRAPH)
    found = {part: words(graph, part) for part in ("cluster_back", "web-app", "web-app-db", "fast")}
    assert found == {
        "cluster_back": ["Back end"],
        "web-app": ["web app"],
        "web-app-db": ["reads"],
        "fast": ["cache"],
    }
    assert graph.compiled == rendered("dot", GRAPH).compiled and graph.warnings == graph.mends == ()


@pytest.mark.parametrize(
    ("source", "told"),
    [
        ("digraph {\n a -> b\n c -> -> d\n}", "Line 3, `c -> -> d`: syntax error near '->'"),
        ("digraph {\n\n a [label=<<b>x</i>>]\n}", "Line 3, `a [label=<<b>x</i>>]`: mismatched tag"),
        ('digraph {\n a [shape=record, label="{a|b"]\n}', "Line 2"),
        ("graph {\n layout=magic\n a\n}", "Line 2"),
        ("// nothing", "no graph"),
    ],
)
def test_a_fault_is_told_with_its_line_and_harms_no_later_graph(source, told):
    assert told in fault(rendered("dot", source))
    assert words(rendered("dot", "graph { a }")) == ["a"]


def test_graphviz_warnings_reach_the_model():
    assert "unknown shape blob" in rendered("dot", "graph { a [shape=blob] }").warnings[0].message


@pytest.mark.parametrize(
    ("font", "em"), [("Courier", 0.6), ("Helvetica", 0.222), ("DejaVu Sans", 0.278), ("Odd", 0.278)]
)
def test_a_box_is_as_wide_as_its_text_in_the_bundled_font(font, em):
    source = f'graph {{ pad=0; a [shape=plain, fontsize=100, fontname="{font}", label="{"i" * 10}"] }}'
    assert float(tree(rendered("dot", source)).get("viewBox").split()[2]) == pytest.approx(
        1000 * em, rel=0.03
    )


def test_a_node_can_show_one_of_the_tasks_files():
    graph = rendered("dot", 'graph { a [image="logo.png", label=""] }', {"logo.png": square_png()})
    assert has_colour(graph, (255, 0, 0))


@pytest.mark.parametrize(
    "statement",
    [
        'a [image="PATH"]',
        'node ["ima" + "ge"="PATH"]; subgraph s { a }',
        'a [shape=custom, shapefile="PATH"]',
        'a [label=<<table><tr><td><IMG SRC="PATH"/></td></tr></table>>]',
        'a -- b [headlabel=<<table><tr><td><img src="PATH"/></td></tr></table>>]',
        'subgraph { subgraph cluster_c { label=<<table><tr><td><img src="PATH"/></td></tr></table>>; a } }',
        'imagepath="PATH"; a',
    ],
)
def test_no_other_file_is_read(statement, tmp_path):
    (private := tmp_path / "private.png").write_bytes(square_png())
    told = fault(rendered("dot", f"graph {{\n{statement.replace('PATH', str(private))}\n}}"))
    assert told.startswith("Line 2") and ("cannot be loaded" in told or "not allowed" in told)
