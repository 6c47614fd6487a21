"""Mermaid as a language of your own. It needs `pip install merman`."""

import json
import re

import merman

NOUN = "Mermaid diagram"
FENCE = "mermaid"
SUFFIX = ".mmd"

# Without this, labels are HTML, which the renderer neither draws nor reads.
OPTIONS = json.dumps(
    {"site_config": {"htmlLabels": False, "themeCSS": ".edgeLabel rect { opacity: 1; fill: white }"}}
)


def compile(source, folder):
    try:
        svg = merman.Merman().render_svg(source, OPTIONS)
    except merman.MermanError.Binding as error:
        span = error.diagnostic and error.diagnostic.span
        line = span and source.encode()[: span.start].count(b"\n") + 1
        raise ValueError(f"Line {line}: {error.message}" if line else error.message) from None
    # Checks find parts by id: a node is known by its name, and an arrow as push-tests.
    svg = re.sub(r' id="merman-flowchart-([\w-]+)-\d+"', r' id="\1"', svg)
    return re.sub(r' id="merman-L_([^\W_]+)_([^\W_]+)_\d+"', r' id="\1-\2"', svg)
