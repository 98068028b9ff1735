"""Numbers and users' text, made fit for the page."""

import html

MISSING = "\N{EN DASH}"
MICROSECONDS = "\N{MICRO SIGN}s"
TIMES = "\N{MULTIPLICATION SIGN}"


def shortened(text: str, limit: int = 80) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "\N{HORIZONTAL ELLIPSIS}"


def escaped(text: str, limit: int = 300) -> str:
    return html.escape(shortened(text, limit))


def duration(ms: float | None) -> str:
    """Three significant figures, in the unit that suits."""
    if ms is None:
        return MISSING
    value, unit = (ms, "ms") if abs(ms) >= 0.9995 else (ms * 1000, MICROSECONDS)
    decimals = 0 if abs(value) >= 99.95 or value == 0 else 1 if abs(value) >= 9.995 else 2
    return f"{value:,.{decimals}f} {unit}"


def duration_ns(ns: int | None) -> str:
    return duration(None if ns is None else ns / 1e6)


def interval(ci95_ms: tuple[float, float] | None) -> str:
    if ci95_ms is None:
        return MISSING
    low, high = (duration(bound) for bound in ci95_ms)
    number, unit = low.split()
    return f"{number if high.endswith(unit) else low} to {high}"


def clock_step(step_ns: int | None) -> str:
    if step_ns is None:
        return "not seen yet"
    return f"{step_ns} ns" if step_ns < 1000 else duration_ns(step_ns)


def percent(share: float | None) -> str:
    return MISSING if share is None else f"{share:.1%}"
