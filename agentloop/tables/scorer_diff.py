"""A change of scorer as a sentence and tables."""

from collections import Counter

from agentloop.boards.figures import UNKNOWN, points
from agentloop.boards.stats import settled
from agentloop.compare.scorer_diff import Drift, GainShift
from agentloop.plaintext import counted
from agentloop.tables.sheet import Lines, Sheet
from agentloop.trace.events import FIRST

_MOST_FLIPS = 20


def summary(drift: Drift) -> str:
    if not drift.drawings:
        return f"{drift.before} and {drift.after} have scored no drawing in common."
    ranks = sum(row.rank_before != row.rank_after for row in drift.rows)
    gains = sum(map(_moved, drift.gains))
    findings = sum(gain.finding_before != gain.finding_after for gain in drift.gains)
    return (
        f"From {drift.before} to {drift.after}, {len(drift.flips):,} of {counted(drift.verdicts, 'verdict')} "
        f"flipped on the same {counted(drift.drawings, 'drawing')}. "
        f"{counted(ranks, 'rank') if ranks else 'No rank'} changed. "
        f"{counted(gains, 'gain') if gains else 'No gain'} changed"
        + (f", and with that {counted(findings, 'finding')}." if findings else ".")
    )


def _moved(gain: GainShift) -> bool:
    before, after = gain.before.mean, gain.after.mean
    return before != after if before is None or after is None else settled(after - before) != 0


def drift_sheets(drift: Drift) -> list[Sheet]:
    changes, rows, gains = Lines(drift.changes), Lines(drift.rows), Lines(drift.gains)
    return [
        *changes.sheet(
            "What changed in the scorer",
            "",
            changes.key("what", lambda each: each.what),
            changes.key("before", lambda each: each.before or UNKNOWN),
            changes.always("after", lambda each: each.after or UNKNOWN, numeric=False),
        ),
        *rows.sheet(
            "Scores and ranks",
            "task, in points out of 100",
            rows.key("model", lambda row: row.model),
            rows.key("board", lambda row: row.arm or "one-shot"),
            rows.always("before", lambda row: points(row.task_before)),
            rows.always("after", lambda row: points(row.task_after)),
            rows.always("change", lambda row: row.change.shown),
            rows.telling("95% CI", lambda row: row.change.shown_interval),
            rows.always("rank", lambda row: _shift(row.rank_before, row.rank_after)),
        ),
        *gains.sheet(
            "Gains",
            "",
            gains.key("model", lambda gain: gain.model),
            gains.key("contrast", lambda gain: gain.contrast),
            gains.always("before", lambda gain: gain.before.shown),
            gains.always("after", lambda gain: gain.after.shown),
            gains.always(
                "finding", lambda gain: _shift(gain.finding_before, gain.finding_after), numeric=False
            ),
        ),
        *_flips(drift),
    ]


def _shift(before: object, after: object) -> str:
    was, now = before or UNKNOWN, after or UNKNOWN
    return str(was) if was == now else f"{was} -> {now}"


def _flips(drift: Drift) -> list[Sheet]:
    by_item = Counter((flip.scenario, flip.item) for flip in drift.flips)
    gained = Counter((flip.scenario, flip.item) for flip in drift.flips if flip.after == "pass")
    items, flips = Lines(item for item, _ in by_item.most_common()), Lines(drift.flips[:_MOST_FLIPS])
    rest = len(drift.flips) - _MOST_FLIPS
    return items.sheet(
        "Flips by item",
        "",
        items.key("scenario", lambda item: item[0]),
        items.key("item", lambda item: item[1]),
        items.always("now pass", lambda item: gained[item]),
        items.always("no longer pass", lambda item: by_item[item] - gained[item]),
    ) + flips.sheet(
        "Flipped verdicts",
        "--format json has both scorers' reasons",
        flips.key("model", lambda flip: flip.model),
        flips.key("episode", lambda flip: f"{flip.scenario} #{flip.repeat}"),
        flips.key("turn", lambda flip: f"{flip.arm} {flip.turn}" if flip.arm else FIRST),
        flips.key("item", lambda flip: flip.item),
        flips.always("verdict", lambda flip: _shift(flip.before, flip.after), numeric=False),
        notes=[f"--format json lists the other {rest:,}."] if rest > 0 else [],
    )
