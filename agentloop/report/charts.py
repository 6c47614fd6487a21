"""The report's charts. Rows of different rankings never share one, and every point is a link."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from markupsafe import Markup

from agentloop.boards.figures import points
from agentloop.boards.row_data import Reader, RowData, task_of
from agentloop.boards.stats import mean, scenario_means
from agentloop.compare.contrasts import Contrast
from agentloop.compare.turns import Curve
from agentloop.models.protocol import Usage
from agentloop.plaintext import counted
from agentloop.report.axes import linear_axis, score_axis, spending_axis
from agentloop.report.labels import text_width
from agentloop.report.links import FRONTIER, SiteLinks
from agentloop.report.plot import MARKERS, WIDE, WIDTH, Axis, Point, Series, plot
from agentloop.trace.events import FIRST

_MOST_SCENARIO_DOTS, _MOST_FIRST_SHOTS = 300, 8
_Place = tuple[str, str, str | None]
"""Run, model and arm."""
MEASURES: dict[str, tuple[Callable[[Usage], float | None], Callable[[float], str]]] = {
    "cost": (lambda usage: usage.cost, lambda value: f"${_rounded(value)}"),
    "tokens": (lambda usage: usage.tokens, lambda value: f"{value:,.0f}"),
    "calls": (lambda usage: usage.calls, lambda value: _rounded(value)),
}


@dataclass(frozen=True)
class Chart:
    title: str
    about: str
    svg: Markup
    legend: Sequence[str] = ()
    """Arms, or `FIRST` or `FRONTIER`."""
    narrow: Markup | None = None
    """If `svg` takes a whole page's width, the same chart for a phone."""
    files: Sequence[str] = ()
    """Where it is saved."""


@dataclass(frozen=True)
class Line:
    arm: str
    name: str
    points: Sequence[Point]
    dashed: bool = False
    model: str = ""
    """Its short name, where the chart has several."""


def comparable(entries: Sequence[RowData]) -> list[list[RowData]]:
    """The looped rows, grouped so that those of a group differ only in model and arm."""
    groups: defaultdict[str, list[RowData]] = defaultdict(list)
    for entry in entries:
        if entry.arm:
            groups[entry.cohort.id].append(entry)
    return list(groups.values())


def forest(contrasts: Sequence[Contrast], among: Sequence[Contrast], links: SiteLinks) -> Markup | None:
    """Each contrast with its interval, against a line at 0, on an axis that fits all of `among`."""
    known = [each for each in reversed(contrasts) if each.mean is not None]
    if not known:
        return None
    ends = [
        100 * end for each in (*known, *among) for end in (each.mean, each.low, each.high) if end is not None
    ]
    pad = max(2.0, 0.08 * (max(0, *ends) - min(0, *ends)))
    top = len(known) + 0.6
    series = [Series("guide", [Point(0, 0.4), Point(0, top)], joined=True)]
    for line, each in enumerate(known, start=1):
        style = links.colour(each.over)
        if each.low is not None and each.high is not None:
            series.append(
                Series(style, [Point(100 * end, line) for end in (each.low, each.high)], joined=True)
            )
        href = links.gallery_of(each, each.contrast).href()
        tip = f"{each.contrast}: {each.task.shown} (95% CI: {each.task.shown_interval})"
        series.append(Series(style, [Point(100 * (each.mean or 0), line, href, tip, each.task.shown)]))
    ranged = any(each.low != each.high for each in known)
    title = "points, with 95% intervals" if ranged else "points"
    x = linear_axis(title, min(0, *ends) - pad, max(0, *ends) + pad, _rounded)
    y = Axis(None, (0.4, top), {line: each.contrast for line, each in enumerate(known, start=1)})
    return plot("Contrasts", x, y, series, height=70 + 42 * len(known))


def first_against_final(entries: Sequence[RowData], links: SiteLinks) -> Chart | None:
    """Colour tells the arms apart, so it suits one model."""
    scenarios, rows = [], []
    for entry in reversed(entries):
        gallery, pairs = links.gallery_of(entry, entry.arm), entry.pairs()
        firsts = entry.observations((pair.result.key, pair.before.task) for pair in pairs)
        finals = entry.observations((pair.result.key, pair.after.task) for pair in pairs)
        before, after = mean(firsts), mean(finals)
        if before is None or after is None:
            continue
        dots = [
            _shift(
                first.value, final.value, gallery.href(first.scenario), f"{_name(entry)}, {first.scenario}"
            )
            for first, final in zip(scenario_means(firsts), scenario_means(finals), strict=True)
        ]
        scenarios.append(Series(f"faint {links.colour(entry.arm)}", dots, radius=3.5))
        rows.append(Series(links.colour(entry.arm), [_shift(before, after, gallery.href(), _name(entry))]))
    if not rows:
        return None
    title, about = "First shot against final", "Above the diagonal, the final drawing scored more."
    if len(rows) < sum(len(each.points) for each in scenarios) <= _MOST_SCENARIO_DOTS:
        rows, about = scenarios + rows, f"{about} Small dots are single scenarios."
    about += f" {covering(scenarios_scored(entry) for entry in entries)}"
    diagonal = Series("guide", [Point(0, 0), Point(100, 100)], joined=True)
    svg = plot(title, score_axis("first shot"), score_axis("final"), [diagonal, *rows])
    return Chart(title, about, svg, _arms(entries))


def score_against_cost(entries: Sequence[RowData], links: SiteLinks) -> Chart | None:
    """Against tokens if no price is known, and against calls if no count is."""
    firsts = {(each.run, each.model): replace(each, arm=None) for each in entries}
    rows = [
        (entry, score, Usage.total(result.usage(entry.arm) for result, _ in entry.scored))
        for entry in (*firsts.values(), *reversed(entries))
        if (score := mean(entry.observe(task_of))) is not None
    ]
    measure = next((name for name, (read, _) in MEASURES.items() if any(read(row[2]) for row in rows)), None)
    if measure is None:
        return None
    read, written = MEASURES[measure]
    names = short_names([(entry.run, entry.model, entry.arm) for entry, _, _ in rows])
    dots = {}
    for entry, score, usage in rows:
        if usage.calls and (total := read(usage)) is not None:
            place, each = (entry.run, entry.model, entry.arm), total / len(entry.scored)
            tip = f"{names[place]}: {points(score)} for {written(each)}"
            dots[place] = Point(
                each, 100 * score, links.gallery_of(entry, entry.arm).href(), tip, names[place]
            )
    unknown, best = len(dots) < len(rows), frontier(list(dots.values()))
    if crowded := len(firsts) > _MOST_FIRST_SHOTS:
        dots = {place: dot for place, dot in dots.items() if place[2] or dot in best}
    title = f"Score against {measure}"

    def drawn(width: int, height: int, most_ticks: int) -> Markup:
        spent = [dot.x for dot in dots.values()]
        x, position = spending_axis(f"{measure} per episode", spent, written, most_ticks)
        corners = [
            Point(position(dot.x), step.y) for at, dot in enumerate(best) for step in best[: at + 1][-2:]
        ]
        series = [Series(FRONTIER, [*corners, Point(x.span[1], best[-1].y)], joined=True)]
        for (run, model, arm), dot in dots.items():
            if arm and (first := dots.get((run, model, None))):
                ends = [Point(position(end.x), end.y) for end in (first, dot)]
                series.append(Series(f"spoke {links.colour(arm)}", ends, joined=True))
        for (_, _, arm), dot in dots.items():
            style = links.colour(arm) + (" on-frontier" if dot in best else "")
            series.append(Series(style, [replace(dot, x=position(dot.x))], radius=6 if arm else 4.5))
        return plot(
            title, x, score_axis("score", [dot.y for dot in dots.values()]), series, height, width=width
        )

    about = "The frontier is the best score that can be had for each amount. "
    about += "Thin lines lead from a first shot to its finals. Judging is left out."
    about += " First shots off the frontier are left out." if crowded else ""
    about += "" if measure == "cost" else " No call has a price."
    about += f" Rows of unknown {measure} are left out." if unknown else ""
    about += f" {covering(scenarios_scored(e) for e, _, _ in rows if (e.run, e.model, e.arm) in dots)}"
    legend, height = [FIRST, *_arms(entries), FRONTIER], min(640, 400 + 8 * len(dots))
    return Chart(title, about, drawn(WIDE, height, 10), legend, drawn(WIDTH, height - 60, 4))


def frontier(dots: Sequence[Point]) -> list[Point]:
    """The points that no other beats in both cost and score, cheapest first."""
    best: list[Point] = []
    for dot in sorted(dots, key=lambda dot: (dot.x, -dot.y)):
        if not best or dot.y > best[-1].y or (dot.x, dot.y) == (best[-1].x, best[-1].y):
            best.append(dot)
    return best


def score_by_turn(whose: str, curves: Sequence[Curve], links: SiteLinks) -> list[Chart]:
    """The curves of one model or of one workflow, with a chart for each scale and set of markers."""
    scales = dict.fromkeys(curve.scale for curve in curves if len(curve.steps) > 1)
    charts = []
    for scale in scales:
        own = [each for each in curves if each.scale == scale]
        size = MARKERS if len({(each.run, each.model) for each in own}) > 1 else len(own)
        for start in range(0, len(own), size):
            part = f", models {start + 1} to {min(start + size, len(own))}" if own[size:] else ""
            charts.append(_by_turn(whose + part, own[start : start + size], links))
    return charts


def _by_turn(whose: str, curves: Sequence[Curve], links: SiteLinks) -> Chart:
    lines = [
        replace(
            line, points=_steps(curve, line.name, links), dashed=any(s.score is None for s in curve.steps)
        )
        for curve, line in zip(curves, named_lines(curves), strict=True)
    ]
    last, measured = max(len(curve.steps) for curve in curves) - 1, curves[0].scale == "measured"
    turns: dict[float, str] = {turn: str(turn or FIRST) for turn in range(0, last + 1, 1 + last // 8)}
    title = ("Measured score by turn" if measured else "Score by turn") + (f": {whose}" if whose else "")
    about = f"{covering(each.scenarios for each in curves)} Episodes that stopped are carried forward."
    if any(line.dashed for line in lines):
        about += " Dashes cross turns that the judge did not see."
    return line_chart(
        title, about, Axis("turn", (-0.02 * last, last), turns), lines, links, measured=measured
    )


def named_lines(rows: Sequence[Curve | RowData]) -> list[Line]:
    """A line for each, with no points yet."""
    names = short_names([(each.run, each.model, each.arm) for each in rows])
    models = short_names(list(dict.fromkeys((each.run, each.model, None) for each in rows)))
    return [
        Line(
            each.arm or "",
            names[each.run, each.model, each.arm],
            (),
            model=models[each.run, each.model, None] if len(models) > 1 else "",
        )
        for each in rows
    ]


def scenarios_scored(entry: RowData, read: Reader = task_of) -> int:
    return len({each.scenario for each in entry.observe(read)})


def covering(scenarios: Iterable[int]) -> str:
    """From how many each row of a chart has. That may be fewer than the run has."""
    counts = [each for each in scenarios if each] or [0]
    least, most = min(counts), max(counts)
    return f"It covers {counted(most, 'scenario')}" + (f", some rows only {least}." if least < most else ".")


def line_chart(
    title: str, about: str, x: Axis, lines: Sequence[Line], links: SiteLinks, *, measured: bool
) -> Chart:
    """Of scores, with each line named at its end. A colour is an arm, and a marker a model."""
    models = list(dict.fromkeys(line.model for line in lines if line.model))
    series = [
        Series(
            links.colour(line.arm) + (" dashed" if line.dashed else ""),
            [*line.points[:-1], replace(line.points[-1], label=line.name)],
            joined=True,
            radius=4.5 if models else 4,
            marker=models.index(line.model) if models else None,
        )
        for line in lines
    ]
    y = score_axis("measured score" if measured else "score", [p.y for each in lines for p in each.points])
    if measured:
        about += " It counts only what rules and geometry decide, and leaves out any judge."
    height, longest = min(760, 300 + 22 * len(lines)), max(text_width(line.name) for line in lines)

    def drawn(width: int) -> Markup:
        room = longest + 16 if longest < (0.25 if models else 0.45) * width else 40
        return plot(
            title, x, y, series[::-1], height, width=width, margin_right=max(40, room), markers=models
        )

    return Chart(title, about, drawn(WIDE), list(dict.fromkeys(line.arm for line in lines)), drawn(WIDTH))


def _steps(curve: Curve, name: str, links: SiteLinks) -> list[Point]:
    href = links.gallery_of(curve, curve.arm).href()
    return [
        Point(step.turn, 100 * step.score, href, f"{name}: {points(step.score)} at turn {step.turn}")
        for step in curve.steps
        if step.score is not None
    ]


def _shift(before: float, after: float, href: str, name: str) -> Point:
    return Point(100 * before, 100 * after, href, f"{name}: {points(before)} to {points(after)}")


def _name(entry: RowData) -> str:
    return f"{entry.model}, {entry.arm}"


def short_names(rows: Sequence[_Place]) -> Mapping[_Place, str]:
    """Only as much of each row's model, arm and run as tells it from the others."""
    models, arms = {model for _, model, _ in rows}, {arm for _, _, arm in rows}
    tails = {model: model.rpartition("/")[2] or model for model in models}
    if len(set(tails.values())) < len(models):
        tails = {model: model for model in models}
    in_several_runs = len({(model, arm) for _, model, arm in rows}) < len(rows)

    def name(run: str, model: str, arm: str | None) -> str:
        parts = [tails[model]] if len(models) > 1 or (in_several_runs and len(arms) == 1) else []
        if len(arms) > 1 or not parts:
            parts.append(arm or "first shot")
        return ", ".join(parts) + (f" in {run}" if in_several_runs else "")

    return {row: name(*row) for row in rows}


def _arms(entries: Sequence[RowData]) -> list[str]:
    return list(dict.fromkeys(entry.arm for entry in entries if entry.arm))


def _rounded(value: float) -> str:
    """To three figures, and never with an exponent."""
    return format(Decimal(f"{value:.3g}"), ",f")
