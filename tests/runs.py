"""Looks into the runs that tests make."""

from agentloop.trace.run import Run


def only_log(folder="run"):
    run = Run.open(folder)
    (key,) = run.manifest.episodes
    return run.episode(key)


def only_card(folder="run", arm=None, turn=0):
    run = Run.open(folder)
    (key,) = run.manifest.episodes
    return run.scores().card(key, arm, turn)


def statuses(card):
    return {verdict.id: verdict.status for verdict in card.items}


def ending(arm="look", folder="run"):
    event = only_log(folder).ending(arm)
    return event.reason, event.turn


def everything_in(folder):
    return {
        path: path.read_bytes()
        for path in sorted(folder.rglob("*"))
        if path.is_file() and path.name != ".lock"
    }


def untimed(value):
    """Plain data without the keys that differ between two runs of the same job."""
    if isinstance(value, dict):
        varying = ("at", "seconds")
        return {key: untimed(each) for key, each in value.items() if key not in varying}
    return [untimed(each) for each in value] if isinstance(value, list | tuple) else value
