import json

from agentloop import api
from tests.agents.test_agent import notes, play, scripted  # noqa: F401
from tests.loop.workflows import events
from tests.runs import ending

STEPS = """
dot = '<svg viewBox="0 0 200 200"><rect id="dot" x="50" y="50" width="100" height="50" fill="red"/></svg>'
note(sys.argv[2], [
    call('preview', svg=dot), call('preview', svg=dot),
    call('boxes', preview=1), call('colours', points=[[60, 60], [0, 0]], preview=1), call('grid', preview=1),
    call('zoom', x=0, y=0, width=9, height=9, beside=1), call('colours', points=[[1]]), call('keep', turn=7),
    call('keep', preview=1), render(), call('finish', turn=1),
])
"""


def test_an_agent_previews_measures_keeps_and_hands_in_an_earlier_turn(play, notes):  # noqa: F811
    run = play(**{name: scripted(STEPS, name, previews=1, sees=name == "sees") for name in ("sees", "dark")})

    texts = [each["content"][0]["text"] for each in notes["sees"]]
    assert [json.loads(each) for each in texts[2:4]] == [{"dot": [50, 50, 100, 50]}, ["#ff0000", "#ffffff"]]
    refused = {
        name: [n for n, each in enumerate(notes[name]) if each["isError"]] for name in ("sees", "dark")
    }
    assert refused == {"sees": [1, 5, 6, 7], "dark": [1, 2, 3, 4, 5, 6, 7]}
    assert all(len(each["content"]) == 1 for each in notes["dark"]) and len(notes["sees"][0]["content"]) == 2
    assert ending("sees", run) == ("picked", 1) and events(run, "drawing", "sees")[0].from_preview == 1
    assert api.audit(run, repeat=False).verdict == "pass"
