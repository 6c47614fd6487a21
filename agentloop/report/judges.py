"""Each run's judge: its standing, its exam, and the pictures that it got wrong."""

from dataclasses import dataclass

from agentloop.boards.figures import UNKNOWN, percent
from agentloop.boards.judge_status import JudgeStatus
from agentloop.boards.scored_run import ScoredRun
from agentloop.plaintext import file_name
from agentloop.report.media import Media
from agentloop.tables.sheet import Lines, Sheet
from agentloop.trace.exam_store import find_exam, stores_for
from agentloop.trace.exams import Exam, Mistake, Share
from agentloop.trace.files import inside


@dataclass(frozen=True)
class JudgeView:
    run: str
    standing: JudgeStatus | None
    """None if the run has no judge."""
    page: str
    sheets: list[Sheet]
    mistakes: dict[str, list[tuple[Mistake, str | None]]]
    """By family or trap, each with its picture if that is at hand."""

    def cell(self, test: str, _column: object) -> str:
        return f"{self.page}#{test}" if test in self.mistakes else self.page


def judge_view(source: ScoredRun, media: Media) -> JudgeView:
    page, scorer = f"judges/{file_name(source.name)}.html", source.scores.scorer
    exam = find_exam(source.run, scorer)
    if exam is None:
        return JudgeView(source.name, source.standing, page, [], {})
    # A run carries a copy of the result, but the pictures stay where the exam was sat.
    folders = [store.folder.resolve() for store in stores_for(source.run, scorer) if store.read(Exam) == exam]
    mistakes: dict[str, list[tuple[Mistake, str | None]]] = {}
    for each in exam.mistakes:
        found = (media.picture(at, path) for at in folders if (path := inside(at, each.picture)).is_file())
        mistakes.setdefault(each.test, []).append((each, next(found, None)))
    return JudgeView(source.name, source.standing, page, _sheets(exam), mistakes)


def _sheets(exam: Exam) -> list[Sheet]:
    families = {str(each.name): each for each in exam.families}
    traps = {str(each.name): each for each in exam.traps}
    by_family, by_trap = Lines(families), Lines(traps)
    return by_family.sheet(
        "Question families",
        f"the bar is {percent(exam.bar)}",
        by_family.key("family", str),
        by_family.always("sensitivity", lambda name: _share(families[name].true_cases)),
        by_family.always("specificity", lambda name: _share(families[name].false_cases)),
        by_family.always("verdict", lambda name: families[name].verdict, numeric=False),
    ) + by_trap.sheet(
        "Traps",
        f"the bar is {percent(exam.trap_bar)}",
        by_trap.key("trap", str),
        by_trap.always("right", lambda name: _share(traps[name].cases)),
        by_trap.always("verdict", lambda name: traps[name].verdict, numeric=False),
    )


def _share(share: Share) -> str:
    if share.value is None:
        return UNKNOWN
    interval = (
        "" if share.low is None or share.high is None else f" ({100 * share.low:.0f}-{100 * share.high:.0f})"
    )
    return f"{share.value:.0%}{interval}"
