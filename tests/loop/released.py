"""A provider's script that takes the six workflows of commit 1c4f269 through their branches.

cases/released-episode is what that commit logged with it, for the task `DOT` at 64 px with 3 turns.
"""

import json
import re
import zlib

from tests.provider import Says, circle

SIX = ("look", "blind", "resample", "chat", "patch", "tools")


def script(call):
    """Its reply depends on the request alone."""
    drawing = circle(20 + zlib.crc32(call.text.encode()) % 60)
    if call.tools:
        zoom = "zoom", {"x": 50, "y": 50, "width": 40, "height": 40}
        steps = [("render", {"svg": circle(61)}), zoom, ("render", {"svg": "<svg"}), ("finish", {})]
        return Says(None, calls=[steps[len(call.tool_results)]])
    if call.step == "pick":
        return json.dumps({"reason": "Rounder.", "choice": "2"})
    if call.step == "inspect":
        return f"It is too small ({call.turn}).\nVERDICT: REVISE"
    if "SEARCH" in call.text:
        old = re.search(r' r="\d+"', call.text)[0] if "changed nothing" in call.text else "absent"
        return f'<<<<<<< SEARCH\n{old}\n=======\nr="7"\n>>>>>>> REPLACE'
    if len(call.body["messages"]) > 5:
        return "It is fine."
    return "<svg><oops" if call.turn == 1 and "could not" not in call.text else drawing
