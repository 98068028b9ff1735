"""The account of a frame or run in words: which lane limits it, and what each holds."""

from collections.abc import Sequence

from pyengine.analysis.bottleneck import Bound
from pyengine.analysis.lanes.account import Account
from pyengine.analysis.lanes.amounts import Amount
from pyengine.capture.location import CodeLocation
from pyengine.present.model import ESTIMATE, Row, Table, Times, Tone, time
from pyengine.present.units import duration

_LIMITS = {
    Bound.CPU: "Limited by JavaScript",
    Bound.BROWSER: "Limited by the browser's work on the WebGPU calls",
    Bound.GPU: "Limited by the GPU",
    Bound.WAIT: "Limited by waiting",
    Bound.DISPLAY: "Limited by the display",
    Bound.UNKNOWN: "No clear limit",
}
#: Of the period. A smaller wait or layout is not worth a place in the headline.
_NOTABLE_SHARE = 0.1
#: A narrow terminal shortens a function's or a method's name down to this.
SHORTEST_NAME = 24


def function_name(location: CodeLocation) -> str:
    """Returns a function's name, or what DevTools calls one that has none."""
    return location.function or "(anonymous)"


def mean(amount: Amount) -> str:
    """Returns a time with the digits that its interval supports."""
    return duration(amount.mean_ms, amount.margin_ms)


def mean_cell(amount: Amount | None) -> Times:
    """Returns the same for a table."""
    return Times([amount.mean_ms], margin_ms=amount.margin_ms) if amount else time(None)


def headline(account: Account) -> str:
    """Returns what limits a frame or run, its rate or length, and the time in each lane."""
    main, period, limit = account.submitting, account.period, _LIMITS[account.bound]
    layout = main.layout if main else None
    if account.bound is Bound.CPU and not main:
        limit = "Limited by the CPU"
    elif account.bound is Bound.CPU and main and layout and layout.mean_ms > main.script.mean_ms:
        limit = "Limited by style and layout"
    least_ms = _NOTABLE_SHARE * period.mean_ms if period else 0
    times = {
        "in JavaScript" if main else "on the CPU": account.script,
        "in style and layout": layout if layout and layout.mean_ms > least_ms else None,
        "in the browser": account.browser,
        "on the GPU": account.gpu,
        "waiting": account.wait if account.wait and account.wait.mean_ms > least_ms else None,
    }
    parts = [f"{mean(amount)} {words}" for words, amount in times.items() if amount]
    listed = " and ".join(filter(None, (", ".join(parts[:-1]), *parts[-1:]))) or "an unknown time"
    if not (period and period.mean_ms):
        return f"{limit}. A {account.unit} takes {listed}."
    if account.unit == "run":
        return f"{limit}: a run takes {mean(period)}, with {listed}."
    fps = 1000 / period.mean_ms
    return f"{limit}: {fps:,.{1 if fps < 10 else 0}f} fps. A frame takes {listed}."


def table(account: Account) -> Table:
    """Returns the lanes, each with its parts, and marks that show how full each is."""
    main, whole_ms = account.submitting, account.period.mean_ms if account.period else 0

    def row(name: str, amount: Amount | None, bound: Bound | None = None) -> Row:
        if amount is None:
            return Row([name, "unknown"])
        share = amount.mean_ms / whole_ms if whole_ms else None
        interval = Times(amount.ci95_ms, "", True, amount.margin_ms)
        return Row(
            [name, mean_cell(amount), interval, "-" if share is None else f"{share:.0%}"],
            Tone.STRONG if bound is account.bound else Tone.PLAIN,
            [("bar", 0, min(1, share))] if share else [],
        )

    def optional(name: str, amount: Amount | None) -> list[Row]:
        return [row(name, amount)] if amount and amount.mean_ms >= 0.005 * whole_ms else []

    rows = [row("JavaScript" if main else "CPU", account.script, Bound.CPU)]
    if main:
        parts = {"functions": main.functions, "WebGPU calls": main.calls, "garbage": main.gc}
        rows += [row(f"- {name}", amount) for name, amount in parts.items()]
        rows += optional("Style, layout and paint", main.layout)
        rows += optional("Held up by the browser", main.stall)
    for other in account.threads:
        rows += (
            [] if other.submits else optional(f"JavaScript beside it: {other.kind}", other.script)
        )
    rows += [
        row("Browser's GPU process", account.browser, Bound.BROWSER),
        row("GPU", account.gpu, Bound.GPU),
        row("Waiting, with all of them idle", account.wait, Bound.WAIT),
        *optional("GPU Lens's own code", main.probe if main else None),
    ]
    figures = (*ESTIMATE, "share")
    totals = [row(f"One {account.unit}", account.period)]
    return Table(("lane",), figures, rows, totals, ESTIMATE[0], picture=f"of a {account.unit}")


def functions_table(figures: Sequence[str], rows: Sequence[Row]) -> Table:
    """Returns a table whose rows begin with a function, its place and its thread."""
    words = ("function", "where", "thread")
    return Table(
        words, figures, rows, lead=figures[0], minor="total ms", shortest_name=SHORTEST_NAME
    )
