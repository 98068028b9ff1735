"""Names the functions and WebGPU calls that take longer in B, from an account of each side."""

from collections.abc import Iterator

from pyengine.analysis.lanes.account import Account
from pyengine.analysis.lanes.amounts import Amount, added
from pyengine.capture.estimate import Estimate
from pyengine.compare.causes import largest_growths
from pyengine.compare.verdicts import Cause

#: It stands where a draw's cause has its pass.
SCRIPT = "(JavaScript)"


def script_causes(a: Account, b: Account) -> list[Cause]:
    """Returns the few that grew most, beyond the noise. One's own has its libraries' time too."""
    before, after = _times(a), _times(b)
    # What no sample of A saw is known to be small there.
    unseen = Estimate(0.0, (-(a.unseen_ms or 0), a.unseen_ms or 0), a.count)
    rows = [(name, before.get(key, ("", unseen))[1], time) for key, (name, time) in after.items()]
    return largest_growths(SCRIPT, rows)


def _times(account: Account) -> dict[tuple[str, ...], tuple[str, Estimate]]:
    """Returns a name and a time for each key. An edit moves lines, so no key has one."""
    parts: dict[tuple[str, ...], list[tuple[str, Amount]]] = {}
    for key, name, amount in _rows(account):
        parts.setdefault(key, []).append((name, amount))
    times = {}
    for key, alike in parts.items():
        total = added([amount for _, amount in alike])
        if total.ci95_ms:
            name, _ = max(alike, key=lambda part: part[1].mean_ms)
            times[key] = name, Estimate(total.mean_ms, total.ci95_ms, account.count)
    return times


def _rows(account: Account) -> Iterator[tuple[tuple[str, ...], str, Amount]]:
    for each in account.functions:
        # A build's files are named after their contents, so those are no key either.
        name = each.location.function or "(anonymous)"
        yield (
            ("function", name, str(each.own), each.thread),
            f"{name}, {each.location}",
            each.charged,
        )
    for method in account.methods:
        where = f" from {method.owner}" if method.owner else ""
        yield ("call", method.name), f"{method.name} calls{where}", method.time
    if main := account.submitting:
        yield ("gc",), "garbage collection", main.gc
        if main.layout:
            yield ("layout",), "style, layout and paint", main.layout
