"""What a scenario needs of the renderer, and whether this machine has it."""

import os
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from importlib.util import find_spec

from agentloop import __version__
from agentloop.blocking import wait_for
from agentloop.errors import InputError
from agentloop.languages.language import Language
from agentloop.render.browser.chromium import browser_version
from agentloop.render.browser.find import NoBrowserError, browser_setting, no_browser
from agentloop.render.renderer import renderer_identity
from agentloop.render.rendering import DESKTOP, Additions, RenderOptions
from agentloop.scenario.files import InputFile
from agentloop.scenario.schema import Scenario
from agentloop.workers.local import LocalWorkers, WorkerLost

PERIODS = 2
"""How much of an animation is filmed and measured."""
FILM_VERSION = "1"
"""Raise this when a change to staging or to the filmstrip can change a picture."""
PAGES_VERSION = "1"
"""And this for a change to how pages are shown."""


def options_for(scenario: Scenario, options: RenderOptions | None = None) -> RenderOptions:
    """How drawings of a scenario are rendered under a run's options: an animated one is always filmed."""
    options = options or RenderOptions()
    if scenario.kind == "animated":
        options = RenderOptions(size=options.size, renderer="chromium", film=PERIODS * scenario.period)
    added = {
        "additions": additions_of(scenario),
        "longest_source": scenario.longest_source,
        "language": scenario.written_in,
        "files": tuple((file.name, file.data) for file in scenario.files),
        "viewports": scenario.viewports or (DESKTOP,),
    }
    return options.model_copy(update=added)


def additions_of(scenario: Scenario) -> Additions | None:
    if (unseen := scenario.unseen) is None:
        return None
    return Additions(
        under=artwork(unseen.under) if unseen.under else None,
        over=artwork(unseen.over) if unseen.over else None,
        assets=unseen.assets.text if unseen.assets else None,
        css=unseen.css.text if unseen.css else None,
        fonts=tuple(font.data for font in unseen.fonts),
        prompt=scenario.prompt,
    )


def artwork(file: InputFile) -> str | bytes:
    return file.text if file.suffix == ".svg" else file.data


def needs_browser(options: RenderOptions, scenarios: Iterable[Scenario]) -> bool:
    return any(_is_played(options, scenario) or scenario.is_a_page for scenario in scenarios)


def _is_played(options: RenderOptions, scenario: Scenario) -> bool:
    return options.renderer == "chromium" or scenario.kind == "animated"


def picture_identity(options: RenderOptions, scenarios: Sequence[Scenario]) -> dict[str, str]:
    """Everything besides the drawings that decides their pictures. Raises if a needed browser is missing."""
    identity = renderer_identity(options)
    if needs_browser(options, scenarios):
        identity["browser"] = f"chromium {require_browser()}"
    if any(_is_played(options, scenario) for scenario in scenarios):
        identity["film"] = FILM_VERSION
    if any(scenario.is_a_page for scenario in scenarios):
        identity["pages"] = PAGES_VERSION
    return identity


def compiler_identity(languages: Iterable[Language]) -> dict[str, str]:
    """The version of each compiler, for whoever is to compile. Raises `InputError` if one is missing."""
    by_name = {each.name: each for each in languages}
    return {each.title: each.ready() for each in by_name.values() if each.ready}


def not_installed(options: RenderOptions, scenarios: Sequence[Scenario]) -> Iterator[str]:
    """What would stop a run, as far as can be told without starting a browser or the user's code."""
    if needs_browser(options, scenarios) and find_spec("playwright") is None:
        yield str(no_browser("playwright is not installed"))
    for language in dict.fromkeys(each.written_in for each in scenarios if not each.compiler):
        try:
            compiler_identity([language])
        except InputError as error:
            yield f"{language.title}: {error}"


def machine_identity(browser: bool) -> dict[str, str]:
    """What every worker of a cluster must share with this machine."""
    return _renderer() | ({"browser": require_browser()} if browser else {})


@cache
def _renderer() -> dict[str, str]:
    return {"agentloop": __version__, **renderer_identity(RenderOptions())}


def require_browser() -> str:
    """The version of a browser that has been seen to start. Raises `NoBrowserError`."""
    return _version(browser_setting(), os.environ.get("PATH", ""))


def has_browser() -> bool:
    try:
        require_browser()
    except NoBrowserError:
        return False
    return True


@cache
def _version(*_where_it_is_looked_for: str) -> str:
    with LocalWorkers(1) as workers:
        try:
            return wait_for(workers.run(browser_version))
        except WorkerLost as lost:
            raise no_browser(f"the one that was found {lost.reason} while starting") from None
