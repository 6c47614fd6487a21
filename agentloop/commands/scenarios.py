"""`agentloop scenarios list`, `show`, `solve` and `lint`."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from agentloop.commands.check import CheckedFile, Checker, temporary_judge
from agentloop.errors import InputError
from agentloop.models.spec import ModelSpec
from agentloop.plaintext import listed
from agentloop.records import Record, validated
from agentloop.render.requirements import options_for
from agentloop.runner.resources import Hooks, Resources
from agentloop.scenario.acceptance import Acceptance
from agentloop.scenario.files import Origin, files_in
from agentloop.scenario.generated import suite
from agentloop.scenario.generated.task import Generated
from agentloop.scenario.library import WORK, Selector, files_of, select, select_one, solution_of
from agentloop.scenario.lint import problems_in, reference_of
from agentloop.scenario.prompt_lists import is_prompt_list, read_prompt_list
from agentloop.scenario.rows import filled_in, read_template
from agentloop.scenario.schema import Scenario
from agentloop.scoring.judge.client import Judge
from agentloop.textfile import read_toml
from agentloop.workers.local import Workers

_ANY_DRAWING = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 4 3"><circle r="1"/></svg>'


class Linted(Record):
    file: Path
    scenarios: tuple[str, ...] = ()
    """Their ids, if the file loads."""
    reference: Path | None = None
    problems: tuple[str, ...] = ()
    """Each starts with the file at fault."""


def list_scenarios(*selectors: Selector) -> list[Scenario]:
    """The scenarios that these ids, families, suites or paths name; with none, the whole library."""
    return select(selectors or ["all", WORK])


def show_scenario(selector: Selector) -> Acceptance:
    return Acceptance.of(select_one(selector))


def solve_scenario(selector: str | Path) -> str:
    """An answer that earns full credit: a generated task's solution, or a scenario's reference drawing."""
    if (solution := solution_of(selector)) is None:
        if select_one(selector).kind == "replica":
            raise InputError(f"{selector} has no solution: its picture is too rich to draw within the limit")
        raise InputError(f"{selector} has no reference drawing beside its file")
    return solution


def lint_scenarios(
    *selectors: str | Path, judge: str | ModelSpec | None = None, hooks: Hooks | None = None
) -> list[Linted]:
    """Every problem of every file, and whether its reference drawing passes. With none, the library's."""
    generated = {selector: suite.named(selector) for selector in selectors or ["all"]}
    files = {
        file.resolve(): file for name, tasks in generated.items() if not tasks for file in files_of(name)
    }
    resources = Resources(None, hooks)

    async def lint_all(workers: Workers) -> list[Linted]:
        with temporary_judge(resources, judge) as asked:
            linted = [await _lint(file, workers, asked) for file in files.values()]
        return linted + [await _lint_generated(task, workers) for each in generated.values() for task in each]

    return list(_noting_twins(resources.run(lint_all)))


async def _lint_generated(task: Generated, workers: Workers) -> Linted:
    name, scenario = task.scenario.id, task.scenario
    if task.solution is None:
        return Linted(file=Path(name), scenarios=(name,))
    result = await Checker(scenario, options_for(scenario), workers, None).check_text(name, task.solution)
    return Linted(file=Path(name), scenarios=(name,), reference=Path(name), problems=tuple(_failures(result)))


async def _lint(file: Path, workers: Workers, judge: Judge | None) -> Linted:
    try:
        if is_prompt_list(file):
            return Linted(file=file, scenarios=tuple(each.id for each in read_prompt_list(file)))
        if "rows" in (data := read_toml(file)):
            return _lint_template(file, data)
    except InputError as error:
        return Linted(file=file, problems=(str(error),))
    problems = [f"{file}: {problem}" for problem in problems_in(data, file.parent)]
    try:
        scenario = validated(Scenario, data, file, Origin(file.parent))
    except InputError:
        return Linted(file=file, problems=tuple(problems))
    checker = Checker(scenario, options_for(scenario), workers, judge)
    reference = reference_of(file, scenario.kind, scenario.written_in.suffix)
    try:
        if scenario.unseen and scenario.unseen.assets:
            problems += [f"{file}: {each}" for each in await workers.run(_asset_problems, scenario)]
        if reference:
            problems += _failures(await checker.check(str(reference)))
        elif scenario.language == "svg" and any(files_in(scenario)):  # only a render shows if they draw
            await checker.check_text(str(file), _ANY_DRAWING)
    except InputError as error:
        problems.append(f"{file}: {error}")
    return Linted(file=file, scenarios=(scenario.id,), reference=reference, problems=tuple(problems))


def _lint_template(file: Path, data: dict[str, object]) -> Linted:
    """A problem that many rows have is listed once."""
    rows_with: dict[str, list[str]] = {}
    for where, fields in filled_in(file, data):
        for problem in problems_in(fields, file.parent):
            rows_with.setdefault(problem, []).append(where)
    if rows_with:
        problems = (f"{file}, for {listed(rows, 1)}: {problem}" for problem, rows in rows_with.items())
        return Linted(file=file, problems=tuple(problems))
    return Linted(file=file, scenarios=tuple(each.id for each in read_template(file, data)))


def _asset_problems(scenario: Scenario) -> list[str]:
    from agentloop.scoring.graded.asset_lint import asset_problems  # only workers load the XML libraries

    return asset_problems(scenario)


def _failures(result: CheckedFile) -> list[str]:
    if result.unreadable:
        return [result.unreadable]
    if why := (result.broken.message if result.broken else result.unscored):
        return [f"{result.file}: the reference drawing cannot be scored: {why}"]
    return [
        f'{result.file}: the reference drawing does not pass "{item.id}" ({item.status}): {item.reason}'
        for item in result.items
        if item.status not in ("pass", "skipped", "blocked")  # a blocked item's cause is listed itself
    ]


def _noting_twins(results: Sequence[Linted]) -> Iterator[Linted]:
    homes: dict[str, Path] = {}
    for result in results:
        twins = [name for name in result.scenarios if homes.setdefault(name, result.file) != result.file]
        clashes = [f"{result.file}: {homes[name]} also has a scenario called {name}" for name in twins[:1]]
        yield result.model_copy(update={"problems": (*result.problems, *clashes)})
