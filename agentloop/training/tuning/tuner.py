"""Shows a model how a text did on some training tasks, and asks it for a better one."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from agentloop.blocking import wait_for
from agentloop.boards.figures import points
from agentloop.loop.templates import VARIABLES
from agentloop.models.protocol import CallError, Reply, Request
from agentloop.models.spec import ModelSpec
from agentloop.reading.calls import calls_of
from agentloop.records import fingerprint, sha256
from agentloop.runner.config import RunConfig
from agentloop.runner.preflight import record
from agentloop.runner.resources import ConnectedModels, Hooks, Resources
from agentloop.templates import Prompts
from agentloop.trace.arms import DEFAULT_ARM
from agentloop.trace.episode import EpisodeLog
from agentloop.trace.events import FailureEvent, ReplyEvent, RequestEvent
from agentloop.trace.run import Run
from agentloop.training.trials import Trial
from agentloop.training.tuning.purse import TRAINING, TUNER, Purse
from agentloop.training.tuning.texts import TEMPLATES

STEP = "tune"
_PROMPTS = Prompts(__package__)
_MOST_CALLS, _MOST_REASONS, _MOST_CHARACTERS = 6, 12, 2500
"""Of an episode, and of one message."""


@dataclass(frozen=True)
class _Example:
    task: str
    transcript: list[tuple[str, str]]
    outcome: str
    reasons: list[str]
    captions: list[str]


def request_for(name: str, text: str, episodes: Sequence[tuple[Run, Trial]]) -> Request:
    pictures: list[bytes] = []
    examples = [_example(run, trial, pictures) for run, trial in episodes]
    about = {"tuned": name, "text": text, "template": name in TEMPLATES, "variables": VARIABLES}
    return Request(STEP, _PROMPTS.render(STEP, **about, examples=examples), tuple(pictures))


def _example(run: Run, trial: Trial, pictures: list[bytes]) -> _Example:
    """Adds its own to `pictures`."""
    log, scenario, (arm,) = (
        run.episode(trial.key),
        run.scenario(trial.key.scenario),
        run.manifest.settings.arms,
    )
    ending = log.ending(arm)
    shown = [("came with the task", png) for png in scenario.request_pictures[:1]]
    for caption, turn in (("is the first drawing", 0), ("is the last", ending.turn if ending else 0)):
        if (drawing := log.drawing(arm, turn)) and (png := log.load_drawing(drawing).png):
            shown += [(caption, png)] if all(png != other for _, other in shown) else []
    captions = [f"{place} {caption}" for place, (caption, _) in enumerate(shown, start=len(pictures) + 1)]
    pictures += [png for _, png in shown]

    transcript = []
    for call in islice(calls_of([each for each in log.events if each.arm == arm]), _MOST_CALLS):
        asked = "\n\n".join(each.text for each in call.messages[call.earlier :])
        transcript.append(("request", _clipped(asked.replace(scenario.request_text, "(the task)"))))
        if reply := call.reply:
            said = "\n".join([reply.text, *(each.signature for each in reply.tool_calls)])
            transcript.append(("reply", _clipped(said.strip())))

    first = points(trial.first.task if trial.first else None)
    outcome = f"The first drawing scored {first}, and the one handed in {points(trial.score)}."
    failed = (
        [each for each in trial.card.items if each.status not in ("pass", "skipped")] if trial.card else []
    )
    reasons = [f"{each.id}: {each.reason}" for each in failed[:_MOST_REASONS]]
    outcome = f"The workflow failed: {trial.crash}" if trial.crash else outcome
    return _Example(_clipped(scenario.request_text), transcript, outcome, reasons, captions)


def _clipped(text: str) -> str:
    """Instructions come at either end, and source in the middle."""
    half = _MOST_CHARACTERS // 2
    return text if len(text) <= _MOST_CHARACTERS else f"{text[:half]}\n[...]\n{text[-half:]}"


@dataclass(frozen=True)
class Tuner:
    """Its calls are logged as an episode's are, and one whose reply is in the log is not repeated."""

    spec: ModelSpec
    config: RunConfig
    hooks: Hooks
    purse: Purse

    @property
    def _log(self) -> EpisodeLog:
        return EpisodeLog(self.purse.folder / TUNER)

    def _connected(self, spent: float) -> ConnectedModels:
        config = self.config.changed(max_cost=self.purse.for_the_search)
        return Resources(config, self.hooks).models([self.spec], None, spent)

    def check(self, preflight: bool) -> None:
        """Finds a wrong name, price or key before anything is drawn."""
        models = self._connected(self.purse.spent)
        if preflight:
            record(wait_for(models.preflight([DEFAULT_ARM])), log := self._log)
            self.purse.add(models.ledger.usage, log.folder)

    def ask(self, request: Request, round_number: int) -> Reply:
        """Raises `CallError`."""
        log, call = self._log, fingerprint(round_number, request.text, list(map(sha256, request.pictures)))
        if logged := [each.reply for each in log.of(ReplyEvent, None) if each.call == call]:
            return logged[0]
        about = {"arm": None, "turn": round_number, "step": STEP, "call": call, "model": self.spec.title}
        files = tuple(map(log.save_shown, request.pictures))
        sent = {"text": request.text, "pictures": [each.path for each in files], "files": files}
        log.append(RequestEvent.model_validate(about | sent))
        training = Run.open(self.purse.folder / TRAINING)  # it also remembers the calls that were cut off
        models = self._connected(self.purse.spent - training.unanswered_cost())
        try:
            with models.ledger.noting_unanswered(training):
                reply = wait_for(models.connect(self.spec).complete(request))
                log.append(ReplyEvent.model_validate(about | {"reply": reply}))
        except CallError as error:
            log.append(FailureEvent.model_validate(about | {"kind": error.kind, "message": str(error)}))
            raise
        finally:
            self.purse.add(models.ledger.usage, log.folder)
            self.purse.recount(training.folder)
        return reply
