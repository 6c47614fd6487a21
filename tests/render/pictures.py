"""Small drawings, and ways to look at their pictures."""

import io
from pathlib import Path

import numpy as np
from PIL import Image

from agentloop.render.renderer import render_text
from agentloop.render.rendering import RenderOptions

CASES = Path(__file__).parents[1] / "cases"
SQUARE = '<rect width="100" height="100" fill="red"/>'


def svg(body=SQUARE, attributes='viewBox="0 0 200 200"'):
    return f'<svg xmlns="http://www.w3.org/2000/svg" {attributes}>{body}</svg>'


def render(reply, size=200):
    return render_text(reply, RenderOptions(size=size))


def pixels(png):
    return np.asarray(Image.open(io.BytesIO(png)).convert("RGB"), dtype=int)


def share_differing(first, second):
    return (np.abs(pixels(first) - pixels(second)).max(axis=2) > 32).mean()


def codes(notices):
    return {notice.code for notice in notices}
