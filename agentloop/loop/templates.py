"""The built-in graph's prompts: which ones a workflow uses, and how they are filled."""

from functools import cache

from jinja2 import DictLoader, StrictUndefined, TemplateError, meta
from jinja2.sandbox import SandboxedEnvironment

from agentloop.errors import InputError
from agentloop.languages.language import Language
from agentloop.languages.svg import SVG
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
    "language",
)


def extra_templates(settings: Workflow) -> dict[str, str]:
    """The bundled templates that these settings use in place of the standard ones, by step."""
    names = {"inspect": "inspect-full"} if settings.history == "full" else {}
    if settings.history == "full" or settings.edits:
        names["revise"] = "revise-full-or-edits"
    return {step: PROMPTS.sources(name)[f"{name}.jinja"] for step, name in names.items()}


def check_template(text: str, where: object) -> None:
    try:
        tree = _environment("", SVG).parse(text)
        unknown = sorted(meta.find_undeclared_variables(tree) - set(VARIABLES))
    except TemplateError as error:
        raise InputError(f"{where}, line {getattr(error, 'lineno', '?')}: {error}") from None
    if unknown:
        raise InputError(f'{where}: "{unknown[0]}" is not a variable; there are {", ".join(VARIABLES)}')
    if any(name != "context.jinja" for name in meta.find_referenced_templates(tree)):
        raise InputError(
            f'{where}: only "context.jinja" can be included, because a run stores just this file'
        )


def prompt_for(arm: ArmSpec, step: str, values: dict[str, object], language: Language = SVG) -> str:
    """Bundled templates are written for SVG, and reworded for another language. A user's are left alone."""
    if step not in arm.sources:
        return bundled_prompt(step, language, values)
    own = arm.sources[step] if getattr(arm.settings, step) else language.worded(arm.sources[step])
    return _environment(own, language).get_template("own").render(values).strip()


def bundled_prompt(name: str, language: Language, values: dict[str, object]) -> str:
    return _environment("", language).get_template(f"{name}.jinja").render(values).strip()


@cache
def _environment(own: str, language: Language) -> SandboxedEnvironment:
    """Sandboxed, because a resumed run brings its templates with it, and may be someone else's."""
    bundled = {name: language.worded(text) for name, text in PROMPTS.sources().items()}
    loader = DictLoader({**bundled, "own": own})
    return SandboxedEnvironment(
        loader=loader, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
