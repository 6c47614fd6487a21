"""Rewrites what browsers draw and resvg does not."""

from agentloop.render.rendering import Notice
from agentloop.render.tree import Element


def lower(root: Element) -> list[Notice]:
    return []
