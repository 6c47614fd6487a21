"""How a page words a verdict."""

from agentloop.boards.figures import percent
from agentloop.report.episodes import DrawingView
from agentloop.trace.scorecard import Verdict


def badge(verdict: Verdict, with_judge: bool = True) -> tuple[str, str]:
    """Its CSS class and its text."""
    status = verdict.status if with_judge else verdict.measured or "skipped"
    if with_judge and _is_overruled(verdict):
        return "overruled", "overruled"
    if verdict.credit is not None and (status == "pass" or status == verdict.measured == "fail"):
        return "partial" if 0 < verdict.credit < 1 else status, f"{percent(verdict.credit)} credit"
    return status, status


def despite_measurement(verdict: Verdict) -> str | None:
    """Why an item earns nothing although its evidence says PASS."""
    if _is_overruled(verdict):
        return "The measurement passed, and the judge overruled it."
    if verdict.status == "blocked" and verdict.method != "judge":
        return "Its own measurement does not count, because an item that it requires did not pass."
    return None


def terms_of(drawing: DrawingView) -> list[str]:
    """The words in its badges, for the glossary."""
    return [badge(verdict)[1].split()[-1] for verdict in drawing.verdicts.values()]


def _is_overruled(verdict: Verdict) -> bool:
    """Only a part that passed its measurement is put to the judge, even if what it requires did not pass."""
    return verdict.method != "judge" and verdict.answer in ("no", "unclear")
