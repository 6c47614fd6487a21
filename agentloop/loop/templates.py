"""The built-in graph's prompts: which ones a workflow uses, and how they are filled."""

from functools import cache

from jinja2 import ChoiceLoader, DictLoader, PackageLoader, StrictUndefined, TemplateError, meta
from jinja2.sandbox import SandboxedEnvironment

from agentloop.errors import InputError
from agentloop.templates import Prompts
from agentloop.trace.arms import ArmSpec, Workflow

PROMPTS = Prompts("agentloop.loop")
STANDARD_TEMPLATES = ("context", "inspect", "inspect-gist", "pick", "revise", "revise-gist")
"""Those of look, blind and resample. A run's protocol has their fingerprint."""
VARIABLES = (
    "task",
    "source",
    "warnings",
    "error",
    "critiques",
    "pictured",
    "filmed",
    "turn",
    "turns",
    "full",
    "edits",
    "critic",
    "params",
)


def extra_templates(settings: Workflow) -> dict[str, str]:
    """The bundled templates that these settings use in place of the standard ones, by step."""
    names = {"inspect": "inspect-full"} if settings.history == "full" else {}
    if settings.history == "full" or settings.edits:
        names["revise"] = "revise-full-or-edits"
    return {step: PROMPTS.sources(name)[f"{name}.jinja"] for step, name in names.items()}


def check_template(text: str, where: object) -> None:
    try:
        tree = _environment("").parse(text)
        unknown = sorted(meta.find_undeclared_variables(tree) - set(VARIABLES))
    except TemplateError as error:
        raise InputError(f"{where}, line {getattr(error, 'lineno', '?')}: {error}") from None
    if unknown:
        raise InputError(f'{where}: "{unknown[0]}" is not a variable; there are {", ".join(VARIABLES)}')
    if any(name != "context.jinja" for name in meta.find_referenced_templates(tree)):
        raise InputError(
            f'{where}: only "context.jinja" can be included, because a run stores just this file'
        )


def prompt_for(arm: ArmSpec, step: str, values: dict[str, object]) -> str:
    if step not in arm.sources:
        return PROMPTS.render(step, **values)
    return _environment(arm.sources[step]).get_template("own").render(values).strip()


@cache
def _environment(own: str) -> SandboxedEnvironment:
    """Sandboxed, because a resumed run brings its templates with it, and may be someone else's."""
    loader = ChoiceLoader([DictLoader({"own": own}), PackageLoader("agentloop.loop", "prompts")])
    return SandboxedEnvironment(
        loader=loader, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
