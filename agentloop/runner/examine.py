"""`agentloop exam`: finds out what a judge can be trusted with."""

from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from pathlib import Path

from agentloop.blocking import wait_for
from agentloop.errors import InputError
from agentloop.exam.mistakes import write_mistakes
from agentloop.exam.on_run import examine_on_run
from agentloop.exam.proctor import Proctor
from agentloop.exam.sitting import Script
from agentloop.exam.taste import compare_with_votes
from agentloop.models.connect import Switchboard
from agentloop.models.protocol import Usage
from agentloop.models.spec import ModelSpec
from agentloop.render.workers import LocalWorkers
from agentloop.runner.config import RunConfig
from agentloop.runner.crew import Hooks
from agentloop.runner.exam_plan import ExamEstimate, ExamPlan
from agentloop.runner.ledger import Ledger
from agentloop.runner.preflight import CheckedOnFirstUse
from agentloop.runner.progress import Progress
from agentloop.scoring.judge import Judge, prompts_fingerprint
from agentloop.trace.calls import CallStore
from agentloop.trace.exam_store import ExamStore, copy_exams_into, runs_in
from agentloop.trace.exams import Exam, OnRun, Taste
from agentloop.trace.files import write_record
from agentloop.trace.run import TRACES, RunLike, writing


@dataclass
class ExamOutcome:
    folder: Path
    exam: Exam | None = None
    """This sitting's; after a comparison with votes or a run, the one on record."""
    sat: bool = False
    votes: Taste | None = None
    run: OnRun | None = None
    pages: list[Path] = field(default_factory=list)
    """They show the pictures that the judge got wrong."""
    usage: Usage = field(default_factory=Usage)
    """What this invocation used."""
    problems: dict[str, int] = field(default_factory=dict)
    """Why answers are missing, with the number of calls for each reason."""
    warnings: list[str] = field(default_factory=list)

    @property
    def complete(self) -> bool:
        return not any(each and each.missing for each in (self.sat and self.exam, self.votes, self.run))

    def to_json(self) -> dict[str, object]:
        exam = self.exam.model_dump(mode="json") if self.exam else {"verdict": "inconclusive", "families": []}
        return {
            **exam,
            "votes": self.votes.model_dump(mode="json") if self.votes else None,
            "run": self.run.model_dump(mode="json") if self.run else None,
            "complete": self.complete,
            "folder": str(self.folder),
            "problems": dict(self.problems),
            "warnings": list(self.warnings),
        }


def exam(
    judge: str | ModelSpec | None = None,
    *,
    run: RunLike | None = None,
    votes: str | Path | None = None,
    quick: bool = False,
    keep_going: bool = False,
    seed: int = 0,
    out: str | Path = TRACES,
    config: RunConfig | None = None,
    preflight: bool = True,
    on_estimate: Callable[[ExamEstimate], None] | None = None,
    hooks: Hooks | None = None,
) -> ExamOutcome:
    """Give a judge the exam, or with `run` or `votes`, examine it on those instead.

    Results and verdicts go to `out`/exams/, so that the same call again pays only for what is missing.
    `config` gives the judge's settings, the picture size, the call policy and a cap on this call's cost.
    """
    plan = ExamPlan.of(judge, config or RunConfig(), run=run, votes=votes, quick=quick, seed=seed)
    hooks = hooks or Hooks()
    ledger, switchboard = Ledger(plan.config.max_cost), Switchboard(plan.policy, hooks.backends)
    model = CheckedOnFirstUse(plan.spec, ledger.connect(switchboard, plan.spec), checked=not preflight)
    if on_estimate:
        on_estimate(plan.estimate())
    store = ExamStore.of(Path(out), plan.spec.name, plan.spec.fingerprint, prompts_fingerprint())
    store.judge_folder.mkdir(parents=True, exist_ok=True)
    calls = CallStore(store.judge_folder, [each.folder for each in plan.run.scorers()] if plan.run else ())

    def report(finished: int, total: int) -> None:
        if hooks.watcher:
            hooks.watcher(Progress(store.folder, total, finished, 0, ledger.usage, None))

    with writing(store.judge_folder), ExitStack() as stack:
        workers = hooks.workers or stack.enter_context(LocalWorkers())
        lanes = 1 if plan.spec.origin == "embedded" else 2 * switchboard.concurrency(plan.spec)
        asked = Judge(model, plan.spec.fingerprint, calls)
        proctor = Proctor(plan.spec, asked, workers, plan.options, lanes, report)
        outcome = wait_for(_carry_out(plan, proctor, store, calls, stop_early=not keep_going))
    for each in filter(None, [plan.run, *runs_in(Path(out))]):
        with suppress(
            InputError, OSError
        ):  # someone else's run, damaged or read-only, must not cost the result
            for scores in each.scorers():
                if scores.scorer.judge_fingerprint == plan.spec.fingerprint:
                    copy_exams_into(each, scores.scorer, Path(out))
    outcome.usage, outcome.problems = ledger.usage, dict(proctor.problems.most_common())
    outcome.warnings += filter(None, [model.blindness])
    return outcome


async def _carry_out(
    plan: ExamPlan, proctor: Proctor, store: ExamStore, calls: CallStore, *, stop_early: bool
) -> ExamOutcome:
    outcome = ExamOutcome(store.folder, store.read(Exam))
    title = f"What {plan.spec.title} got wrong"
    if plan.paper:
        script = Script(proctor, plan.paper)
        await script.sit(plan.rounds, stop_early=stop_early)
        result = script.result(plan.seed, calls)
        if not result.answered or (outcome.exam and not result.supersedes(outcome.exam)):
            outcome.folder = store.folder / "set-aside"
            if outcome.exam:
                outcome.warnings.append("Boards keep an earlier sitting, which settled more.")
        outcome.pages.append(write_mistakes(outcome.folder, title, result.mistakes, script.wrong_pictures))
        write_record(outcome.folder / store.path(Exam).name, result)
        outcome.exam, outcome.sat = result, True
    if plan.votes:
        outcome.votes = await compare_with_votes(proctor, plan.votes, plan.votes_name)
        if outcome.votes.agreement and not outcome.votes.missing:
            store.write(outcome.votes)
    if plan.run:
        proctor.calls.clear()
        outcome.run, pictures = await examine_on_run(
            proctor, plan.run.name, plan.exhibits, plan.labelled, plan.seed
        )
        own = ExamStore.of(plan.run.folder, plan.spec.name, plan.spec.fingerprint, store.prompts)
        folder = own.folder / "on-run"
        outcome.pages.append(write_mistakes(folder, title, outcome.run.disagreements, pictures))
        write_record(folder / "result.json", outcome.run)
    for each in (outcome.exam, outcome.votes):
        if each and len(each.served_by) > 1:
            outcome.warnings.append(
                f"The provider's name for the judge changed: {', '.join(each.served_by)}."
            )
    return outcome
