"""What a page or chart costs on a warm worker, in renders by the bare library.

    python -m benchmarks.languages [LANGUAGE ...]

Both sides take each reference of the `work` suite from its source to a PNG of the same size, by turns. The
bare library runs in this process, warm, with no sandbox. Times are CPU time, over every process. Exits with 1
if the median for pages or for a kind of chart is over 2. Diagrams have no limit: most of their cost is
that of drawing any SVG.
"""

import asyncio
import contextlib
import io
import json
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

import psutil

from agentloop.render.browser.find import installed_browser
from agentloop.render.renderer import render_reply
from agentloop.render.rendering import RenderOptions, png_size
from agentloop.render.requirements import options_for
from agentloop.scenario.library import files_of, select, solution_of
from agentloop.workers.local import LocalWorkers

LIMIT = 2
ROUNDS, RENDERS = 3, 8
Bare = Callable[[], object]


@contextlib.contextmanager
def html(source: str, options: RenderOptions, width: int) -> Iterator[Bare]:
    from playwright.sync_api import sync_playwright

    def render() -> None:
        for across, down in options.viewports:
            page.set_viewport_size({"width": across, "height": down})
            page.set_content(source)
            page.screenshot(full_page=True)

    with sync_playwright() as driver, driver.chromium.launch(executable_path=installed_browser()) as browser:
        page = browser.new_page(java_script_enabled=False, offline=True)
        yield render


@contextlib.contextmanager
def vega_lite(source: str, options: RenderOptions, width: int) -> Iterator[Bare]:
    import vl_convert

    spec = json.loads(source)
    if name := spec.get("data", {}).get("url"):
        spec["data"] = {"values": Path(name).read_text(encoding="utf-8"), "format": {"type": "csv"}}
    scale = width / png_size(vl_convert.vegalite_to_png(spec, allowed_base_urls=[]))[0]
    yield lambda: vl_convert.vegalite_to_png(spec, scale=scale, allowed_base_urls=[])


@contextlib.contextmanager
def matplotlib(source: str, options: RenderOptions, width: int) -> Iterator[Bare]:
    from matplotlib import pyplot

    def render() -> None:
        exec(source, {})  # a bundled reference
        figure = pyplot.gcf()
        figure.savefig(io.BytesIO(), format="png", dpi=width / figure.get_figwidth())
        pyplot.close(figure)

    pyplot.switch_backend("agg")
    yield render


@contextlib.contextmanager
def dot(source: str, options: RenderOptions, width: int) -> Iterator[Bare]:
    from pygraphviz import AGraph

    def render(dpi: float) -> bytes:
        return AGraph(string=source).draw(format="png", prog="dot", args=f"-Gdpi={dpi}")

    dpi = 72 * width / png_size(render(72))[0]
    yield lambda: render(dpi)


BARE = {"html": html, "vega-lite": vega_lite, "matplotlib": matplotlib, "dot": dot}


def milliseconds(work: Callable[[], object]) -> float:
    """For one render. The system counts in hundredths of a second, so several are timed together."""
    processes = [psutil.Process(), *psutil.Process().children(recursive=True)]
    before = cpu_seconds(processes)
    for _ in range(RENDERS):
        work()
    return 1000 * (cpu_seconds(processes) - before) / RENDERS


def cpu_seconds(processes: list[psutil.Process]) -> float:
    """With that of their children that have ended, such as a sandbox's."""
    seconds = 0.0
    for process in processes:
        with contextlib.suppress(psutil.NoSuchProcess):
            seconds += sum(process.cpu_times()[:4])
    return seconds


def costs(name: str, options: RenderOptions, workers: LocalWorkers) -> tuple[float, float]:
    """The median milliseconds of the bare library, and of the worker."""
    source = solution_of(name)

    def ours() -> bytes:
        # On a thread, because playwright's own loop occupies this one.
        rendering = thread.submit(asyncio.run, render_reply(workers, source, options)).result()
        assert rendering.png, rendering.error
        return rendering.png

    with (
        ThreadPoolExecutor(1) as thread,
        contextlib.chdir(files_of(name)[0].parent),
        BARE[options.language.name](source, options, png_size(ours())[0]) as bare,
    ):
        bare()
        rounds = [(milliseconds(bare), milliseconds(ours)) for _ in range(ROUNDS)]
    return median(each[0] for each in rounds), median(each[1] for each in rounds)


def main() -> int:
    ratios: dict[str, list[float]] = {language: [] for language in sys.argv[1:] or BARE}
    print(f"{'task':22} {'language':11} {'bare ms':>8} {'worker ms':>10} {'ratio':>6}")
    with LocalWorkers(1, seconds=120) as workers:
        for task in (each for each in select(["work"]) if each.language in ratios):
            bare, ours = costs(task.id, options_for(task), workers)
            ratios[task.language].append(ours / bare)
            print(f"{task.family:22} {task.language:11} {bare:8.0f} {ours:10.0f} {ours / bare:6.2f}")
    medians = {language: median(each) for language, each in ratios.items()}
    print(", ".join(f"{language} {ratio:.2f}" for language, ratio in medians.items()), f"(limit {LIMIT})")
    return int(any(ratio > LIMIT for language, ratio in medians.items() if language != "dot"))


if __name__ == "__main__":
    sys.exit(main())
