"""The lanes of a frame or run, as bars on one scale."""

from collections.abc import Iterable

from pyengine.analysis.bottleneck import Bound
from pyengine.analysis.lanes.account import Account
from pyengine.analysis.lanes.amounts import Amount
from pyengine.present.lanes import mean
from pyengine.present.units import interval

#: The parts of the script lane, by their field in `ThreadParts`, which is also their CSS class.
_SCRIPT_PARTS = {"functions": "Functions", "calls": "WebGPU calls", "gc": "Garbage collection"}


def lane_bars(account: Account) -> str:
    """Returns the HTML of the lanes, with the one that limits in bold and the period as a line."""
    main, period = account.submitting, account.period
    lanes = {
        Bound.CPU: ("JavaScript" if main else "CPU", account.script),
        Bound.BROWSER: ("Browser", account.browser),
        Bound.GPU: ("GPU", account.gpu),
        Bound.WAIT: ("Waiting", account.wait),
    }
    amounts = [period, *(amount for _, amount in lanes.values())]
    whole_ms = max((each.mean_ms for each in amounts if each), default=0) or 1
    parts = {kind: getattr(main, kind) for kind in _SCRIPT_PARTS} if main else {}
    rows = []
    for bound, (name, amount) in lanes.items():
        pieces = parts if parts and bound is Bound.CPU else {bound.name.lower(): amount}
        bars = "".join(
            f'<u class="{kind}" style="width:{each.mean_ms / whole_ms:.2%}"></u>'
            for kind, each in pieces.items()
            if each and each.mean_ms
        )
        state = "unknown" if amount is None else "limit" if bound is account.bound else ""
        rows.append(
            f'<div class="{state}"><span>{name}</span><div>{bars}</div>{_time(amount)}</div>'
        )
    keys = [(kind, f"{_SCRIPT_PARTS[kind]} {mean(amount)}") for kind, amount in parts.items()]
    keys += [("period", f"One {account.unit} {mean(period)}")] if period else []
    line = f' style="--period:{period.mean_ms / whole_ms:.2%}"' if period else ""
    return f'<div class="lane-bars"{line}>{"".join(rows)}</div>{legend(keys)}'


def legend(keys: Iterable[tuple[str, str]]) -> str:
    """Returns the HTML of a legend. Each key is a colour's CSS class and our own words for it."""
    items = (f'<span><u class="{kind}"></u>{words}</span>' for kind, words in keys)
    return f'<div class="view-key">{"".join(items)}</div>'


def _time(amount: Amount | None) -> str:
    if amount is None:
        return "<span>unknown</span>"
    hint = amount.ci95_ms and f' title="95% interval: {interval(amount.ci95_ms, amount.margin_ms)}"'
    return f"<span{hint or ''}>{mean(amount)}</span>"
