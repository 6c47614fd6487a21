"""What gepa needs to know of a workflow: how to score its texts, and how to get new ones.

gepa keeps no state on disk. It is seeded, so a resumed search asks for the same things, and finds them done.
"""

from collections.abc import Callable, Mapping, Sequence
from statistics import fmean
from typing import Any

from gepa.api import optimize
from gepa.core.adapter import EvaluationBatch
from gepa.strategies.instruction_proposal import InstructionProposalSignature

from agentloop.boards.figures import points
from agentloop.errors import AgentloopError, InputError
from agentloop.loop.templates import check_template
from agentloop.models.protocol import CallError
from agentloop.plaintext import counted
from agentloop.records import fingerprint
from agentloop.runner.progress import RunOutcome
from agentloop.runner.resources import Hooks
from agentloop.trace.manifest import EpisodeKey
from agentloop.trace.run import Run
from agentloop.training.trials import CANDIDATE, Trial, Trials, score_workflow, trials_of
from agentloop.training.tuning.purse import TRAINING, TRIALS
from agentloop.training.tuning.texts import TEMPLATES, Texts
from agentloop.training.tuning.tuner import Tuner, request_for

Candidate = dict[str, str]
_Seen = tuple[Run, Trial]
_BATCH = 3
"""A new text is tried on this many episodes, and on the rest only if it beats the text that it came from."""


class Search:
    """A gepa adapter. It is given the training run and nothing else, so it can reach no held-out task."""

    def __init__(self, texts: Texts, untuned: Trials, tuner: Tuner, tell: Callable[[str], None]) -> None:
        self._texts, self._tuner, self._purse, self._tell = texts, tuner, tuner.purse, tell
        self._keys = [each.key for each in untuned.episodes]
        self._seen: dict[tuple[str, EpisodeKey], _Seen] = {}
        self._keep(texts.original, untuned)
        self._round = 0
        self._fault: Exception | None = None
        self.capped = False
        self.tried: set[str] = set()
        """The fingerprints of the new candidates that have been scored."""

    def best(self, rounds: int) -> Candidate:
        """The original, unless another beat it over all the training episodes."""

        def is_over(gepa_state: Any) -> bool:
            self._round = gepa_state.i + 2  # it counts from -1, and this is asked before each round
            return self._round > rounds or self._halted

        result: Any = optimize(
            self._texts.original,
            self._keys,
            adapter=self,  # type: ignore[arg-type]
            reflection_minibatch_size=min(_BATCH, len(self._keys)),
            stop_callbacks=is_over,
            logger=self,
            track_best_outputs=False,
        )
        if self._fault:
            raise self._fault
        return dict(result.best_candidate)

    @property
    def _halted(self) -> bool:
        return self.capped or self._fault is not None

    def log(self, message: str) -> None:
        """gepa's own account is of no use to a reader."""

    def evaluate(
        self, batch: list[EpisodeKey], candidate: Candidate, capture_traces: bool = False
    ) -> EvaluationBatch[_Seen, None]:
        """A candidate that crashes scores 0. So does what the cap leaves undone, so it never wins by that."""
        name = fingerprint(candidate)
        missing = [key for key in dict.fromkeys(batch) if (name, key) not in self._seen]
        if missing and not self._halted:
            self._try(candidate, missing)
        seen = [self._seen.get((name, key)) for key in batch]
        scores = [(each[1].score or 0.0) if each else 0.0 for each in seen]
        if missing and not self._halted:
            changed, episodes = (
                ", ".join(self._texts.changed(candidate)),
                counted(len(batch), "training episode"),
            )
            untuned = fmean(self._seen[fingerprint(self._texts.original), key][1].score or 0 for key in batch)
            self._news(f"new {changed}: {points(fmean(scores))} on {episodes}, untuned {points(untuned)}")
        return EvaluationBatch([None] * len(batch), scores, list(filter(None, seen)))

    def _try(self, candidate: Candidate, keys: list[EpisodeKey]) -> None:
        name, folder = fingerprint(candidate)[:8], self._purse.folder
        workflow = self._texts.workflow_with(candidate, folder / "candidates" / name)
        place = folder / TRIALS / f"{name}-{fingerprint(keys)[:8]}"

        def work(cap: float | None, hooks: Hooks) -> RunOutcome:
            given: dict[str, Any] = {"max_cost": cap, "config": self._tuner.config, "hooks": hooks}
            return score_workflow(folder / TRAINING, workflow, episodes=keys, out=place, **given).outcome

        trials = trials_of(self._purse.pay_for(place, work), CANDIDATE)
        self._keep(candidate, trials)
        if all(each.card or each.crash for each in trials.episodes):
            self.tried.add(name)
        elif trials.outcome.capped:
            self.capped = True
        else:
            self._fault = AgentloopError(f"{place} is incomplete: {next(iter(trials.outcome.problems))}")

    def _keep(self, candidate: Candidate, trials: Trials) -> None:
        run = Run.open(trials.outcome.folder)
        self._seen |= {(fingerprint(candidate), each.key): (run, each) for each in trials.episodes}

    def make_reflective_dataset(
        self, candidate: Candidate, eval_batch: EvaluationBatch[_Seen, None], names: list[str]
    ) -> dict[str, list[dict[str, _Seen]]]:
        return {name: [{"seen": each} for each in eval_batch.trajectories or ()] for name in names}

    def propose_new_texts(
        self, candidate: Candidate, dataset: Mapping[str, Sequence[Mapping[str, _Seen]]], names: list[str]
    ) -> Candidate:
        (name,) = names
        try:
            request = request_for(name, candidate[name], [each["seen"] for each in dataset[name]])
            reply = self._tuner.ask(request, self._round)
        except Exception as error:  # noqa: BLE001 - gepa would swallow it, and ask again
            self.capped = isinstance(error, CallError) and error.kind == "budget"
            self._fault = None if self.capped else error
            return {}
        text = InstructionProposalSignature.output_extractor(reply.text)["new_instruction"]
        try:
            if reply.outcome != "ok":
                raise InputError(f"the tuner's reply cannot be used ({reply.outcome})")
            if text in ("", candidate[name].strip()):
                raise InputError(f"the tuner gave no new {name}")
            if name in TEMPLATES:
                check_template(text, f"the tuner's {name}")
        except InputError as error:
            self._news(f"skipped: {error}")
            return {}
        return {name: text}

    def _news(self, line: str) -> None:
        self._tell(f"Round {self._round}, {line}")
