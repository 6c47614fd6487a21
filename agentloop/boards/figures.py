"""Scores, shares and prices as text."""

UNKNOWN = "-"


def points(score: float | None, *, signed: bool = False) -> str:
    """A score from 0 to 1, as points out of 100."""
    if score is None:
        return UNKNOWN
    rounded = round(100 * score, 1) or 0.0  # never "-0.0"
    return f"{rounded:+.1f}" if signed and rounded else f"{rounded:.1f}"


def in_points(margin: float) -> str:
    return f"{100 * margin:g} {'point' if margin == 0.01 else 'points'}"


def interval(low: float | None, high: float | None) -> str:
    return UNKNOWN if low is None or high is None else f"{points(low)} to {points(high)}"


def confidence_interval(low: float | None, high: float | None) -> str:
    """One of no width would read as certainty, when the families only happen to agree."""
    return "no spread" if low is not None and low == high else interval(low, high)


def percent(share: float | None) -> str:
    if share is None:
        return UNKNOWN
    return f"{share:.0%}" if share in (0, 1) or 0.01 <= share <= 0.94 else f"{share:.1%}"


def dollars(cost: float | None) -> str:
    if cost is None:
        return "unknown"
    if cost < 0:
        return f"-{dollars(-cost)}"
    return f"${cost:,.2f}" if cost == 0 or cost >= 0.1 else f"${cost:.4f}"
