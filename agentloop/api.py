"""Every command, as a typed function. Expected errors are `AgentloopError`s."""

from agentloop.audit.auditor import audit
from agentloop.audit.findings import Audit
from agentloop.boards.board import Boards, board
from agentloop.boards.gates import GateResult, Gates, gate
from agentloop.commands.check import CheckedFile, check
from agentloop.commands.exam import ExamOutcome, exam
from agentloop.commands.exam_plan import ExamEstimate, estimate_exam
from agentloop.commands.extend import estimate_extension, extend
from agentloop.commands.import_drawings import import_drawings
from agentloop.commands.render import render
from agentloop.commands.resume import resume
from agentloop.commands.run import run
from agentloop.commands.scenarios import Linted, lint_scenarios, list_scenarios, show_scenario, solve_scenario
from agentloop.commands.score import score
from agentloop.commands.workflows import ShownWorkflow, list_workflows, new_workflow, show_workflow
from agentloop.compare.comparison import Comparison, compare
from agentloop.compare.scorer_diff import Drift, compare_scorers
from agentloop.demo.run import demo
from agentloop.errors import AgentloopError, InputError
from agentloop.loop.context import Context, chat_model
from agentloop.loop.drawing import Drawing, content_blocks
from agentloop.loop.progress import LimitReached
from agentloop.models.protocol import CallError, Message, Model, Reply, Request, Tool, ToolCall, Usage
from agentloop.models.scripted import ScriptedModel
from agentloop.models.spec import ModelSpec, Price
from agentloop.report.records import EpisodeRecord, TurnRecord, episode_records, turn_records
from agentloop.report.site import Report, report
from agentloop.runner.config import RunConfig
from agentloop.runner.estimate import CostEstimate, estimate
from agentloop.runner.progress import Progress, RunOutcome
from agentloop.runner.resources import Hooks
from agentloop.scenario.acceptance import Acceptance
from agentloop.scenario.scaffold import new_scenario, scenario_schema
from agentloop.scenario.schema import Scenario
from agentloop.trace.arms import ArmSpec, Workflow
from agentloop.trace.run import Run
from agentloop.trace.scorecard import Scorecard, Weights
from agentloop.training.env import Env, Observation
from agentloop.training.export import Export, export
from agentloop.training.trials import Trials, score_workflow
from agentloop.training.tuning.tune import Tuned, tune
from agentloop_tui.launch import replay

__all__ = [
    "Acceptance",
    "AgentloopError",
    "ArmSpec",
    "Audit",
    "Boards",
    "CallError",
    "CheckedFile",
    "Comparison",
    "Context",
    "CostEstimate",
    "Drawing",
    "Drift",
    "Env",
    "EpisodeRecord",
    "ExamEstimate",
    "ExamOutcome",
    "Export",
    "GateResult",
    "Gates",
    "Hooks",
    "InputError",
    "LimitReached",
    "Linted",
    "Message",
    "Model",
    "ModelSpec",
    "Observation",
    "Price",
    "Progress",
    "Reply",
    "Report",
    "Request",
    "Run",
    "RunConfig",
    "RunOutcome",
    "Scenario",
    "Scorecard",
    "ScriptedModel",
    "ShownWorkflow",
    "Tool",
    "ToolCall",
    "Trials",
    "Tuned",
    "TurnRecord",
    "Usage",
    "Weights",
    "Workflow",
    "audit",
    "board",
    "chat_model",
    "check",
    "compare",
    "compare_scorers",
    "content_blocks",
    "demo",
    "episode_records",
    "estimate",
    "estimate_exam",
    "estimate_extension",
    "exam",
    "export",
    "extend",
    "gate",
    "import_drawings",
    "lint_scenarios",
    "list_scenarios",
    "list_workflows",
    "new_scenario",
    "new_workflow",
    "render",
    "replay",
    "report",
    "resume",
    "run",
    "scenario_schema",
    "score",
    "score_workflow",
    "show_scenario",
    "show_workflow",
    "solve_scenario",
    "tune",
    "turn_records",
]
