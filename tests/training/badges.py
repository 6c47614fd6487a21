"""A task that is quick to score: a badge earns 1 on its place, 0.5 at 14 units from it, and 0 from 24."""

from agentloop import api


def badge_task(family="badge", **more):
    box = {"type": "view-box", "box": [0, 0, 400, 300]}
    lands = {"type": "lands", "points": {"badge": [100, 100]}}
    return api.Scenario(
        family=family,
        kind="constrained",
        prompt=f'For {family}, put a red disc with id="badge" in its place, in viewBox="0 0 400 300".',
        items=[
            {"id": "box", "dimension": "presentation", "quote": "viewBox", "check": box},
            {"id": "place", "dimension": "relation", "quote": "in its place", "check": lands},
        ],
        **more,
    )


def badge(off):
    return (
        f'<svg viewBox="0 0 400 300"><circle id="badge" cx="{100 + off}" cy="100" r="20" fill="red"/></svg>'
    )
