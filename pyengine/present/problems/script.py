"""The problems that V8's samplers show: costly functions, and those that make the garbage."""

from collections.abc import Iterator
from dataclasses import replace

from pyengine.analysis.bottleneck import Bound
from pyengine.analysis.lanes.account import Account, account_of
from pyengine.analysis.lanes.callbacks import homes_of, with_callbacks
from pyengine.analysis.lanes.functions import FunctionCost
from pyengine.analysis.lanes.garbage import Garbage, garbage_of
from pyengine.analysis.recorder import Recorder
from pyengine.capture.location import CodeLocation
from pyengine.present.commands import command_on, target_words
from pyengine.present.lanes import function_name, mean
from pyengine.present.problems.problem import ALWAYS_NOTABLE_MS, Area, Problem
from pyengine.present.units import duration, elided, size

#: A function is costly from this share of the frame or run, and this much time.
_COSTLY_SHARE, _COSTLY_MS = 0.1, 1.0
#: The share, for a page that keeps the display's rate.
_COSTLY_SHARE_AT_FULL_RATE = 0.25
_MOST_FUNCTIONS = 4
#: Garbage matters if collecting it takes this share and time, or if there is this much of it.
_GC_SHARE, _GC_MS, _GARBAGE_BYTES = 0.03, 0.5, 1_000_000
#: A function with less of the page's garbage than this is not to blame for it.
_LEAST_OF_GARBAGE = 0.1
#: Allocating takes up to so many times as long as collecting.
_ALLOCATING_RATIO = 4
_LONGEST_NAME = 60
_CALL_IT_LESS = "Give the library less to do each time, such as fewer objects, or call it less."
_GIVE_IT_LESS = "Give the library less to do, such as fewer objects or operators."
#: Of the problems whose time is a library's.
LIBRARY_ADVICE = (_CALL_IT_LESS, _GIVE_IT_LESS)


def problems(recorder: Recorder) -> Iterator[Problem]:
    """Yields the problems of the kinds `function` and `garbage`, if the page was sampled."""
    account = account_of(recorder) if recorder.lanes.threads else None
    if account and account.period:
        command = command_on(target_words(recorder), "cpu")
        least_ms = _least_ms(account, account.period.mean_ms)
        own = with_callbacks([each for each in account.functions if each.own], _homes(account))
        own.sort(key=lambda each: -each.charged.mean_ms)
        costly = [each for each in own if each.charged.mean_ms >= least_ms]
        drawing = drawers(recorder)
        # What an engine allocates while it draws goes with its time, which is listed already.
        engine = [e.library for e in costly if e.library and e.location in drawing]
        garbage = _garbage(garbage_of(recorder, engine), account, command)
        for each in costly[:_MOST_FUNCTIONS]:
            if garbage and _is_mostly_garbage(each, garbage) and each.location not in drawing:
                text = f"{garbage.text} The function itself takes {mean(each.charged)}."
                cost_ms = (garbage.cost_ms or 0) + each.charged.mean_ms
                garbage = replace(garbage, text=text, cost_ms=cost_ms, ci95_ms=None)
            else:
                yield _function(account, each, command)
        yield from _libraries_alone(account, least_ms, command)
        yield from filter(None, [garbage])


def drawers(recorder: Recorder) -> set[CodeLocation | None]:
    """Returns the user's functions that lead to draw calls, with None for an engine's own loop."""
    account = account_of(recorder) if recorder.lanes.threads else None
    if account is None:
        return set()
    homes = _homes(account)
    owners = (e.owner for e in account.methods if e.name.startswith(("draw", "setBindGroup")))
    return {owner and homes.get(owner, owner) for owner in owners}


def _homes(account: Account) -> dict[CodeLocation, CodeLocation]:
    return {key: home for each in account.flames for key, home in homes_of(each.tree).items()}


def _least_ms(account: Account, period_ms: float) -> float:
    if account.bound is Bound.DISPLAY:
        return max(_COSTLY_MS, _COSTLY_SHARE_AT_FULL_RATE * period_ms)
    least_ms = max(_COSTLY_MS, _COSTLY_SHARE * period_ms)
    return min(least_ms, ALWAYS_NOTABLE_MS) if account.unit == "frame" else least_ms


def _is_mostly_garbage(cost: FunctionCost, garbage: Problem) -> bool:
    most_ms = _ALLOCATING_RATIO * (garbage.cost_ms or 0)
    return cost.location == garbage.source and cost.self_time.mean_ms <= most_ms


def _named(location: CodeLocation) -> str:
    return elided(location.function, _LONGEST_NAME) or f"The function at {location.short}"


def _function(account: Account, cost: FunctionCost, command: str | None) -> Problem:
    beside = "" if cost.submits else f", in a thread beside the one that submits ({cost.thread})"
    text = f"{_named(cost.location)} takes {mean(cost.charged)} a {account.unit}{beside}"
    advice = "Do less in it, do it less often, or move it off this thread."
    if cost.library and cost.self_time.mean_ms < cost.charged.mean_ms / 2:
        callee = elided(function_name(cost.library), _LONGEST_NAME)
        text += f", most of it in a library's {callee} ({elided(cost.library.file, _LONGEST_NAME)})"
        advice = _CALL_IT_LESS
    return Problem(
        area=Area.SCRIPT,
        kind="function",
        text=f"{text}.",
        object=function_name(cost.location),
        source=cost.location,
        cost_ms=cost.charged.mean_ms,
        ci95_ms=cost.charged.ci95_ms,
        advice=advice,
        command=command,
    )


def _libraries_alone(account: Account, least_ms: float, command: str | None) -> Iterator[Problem]:
    """Yields a problem for the libraries' time that no function of the user's is charged with.

    An engine's own loop, and what follows an `await` in one, has no user's function above it.
    """
    here = [each for each in account.functions if each.submits]
    theirs = next((each for each in here if not each.own), None)
    if account.submitting and theirs:
        alone = account.submitting.functions.less(sum(f.charged.mean_ms for f in here if f.own))
        if alone.mean_ms >= least_ms:
            where = elided(theirs.location.file, _LONGEST_NAME)
            yield Problem(
                area=Area.SCRIPT,
                kind="function",
                text=f"Libraries take {mean(alone)} a {account.unit} with no function of yours on "
                f"the stack. Their costliest is {function_name(theirs.location)} ({where}).",
                object=function_name(theirs.location),
                cost_ms=alone.mean_ms,
                ci95_ms=alone.ci95_ms,
                advice=_GIVE_IT_LESS,
                command=command,
            )


def _garbage(garbage: Garbage | None, account: Account, command: str | None) -> Problem | None:
    main, period = account.submitting, account.period
    if not (garbage and garbage.makers and main and period):
        return None
    (first, first_bytes), *others = garbage.makers
    if garbage.probe_bytes > garbage.page_bytes:
        return None
    is_slow = main.gc.mean_ms >= max(_GC_MS, _GC_SHARE * period.mean_ms)
    is_much = sum(made for _, made in garbage.makers) >= _GARBAGE_BYTES
    if not (is_much or (is_slow and first_bytes >= _LEAST_OF_GARBAGE * garbage.page_bytes)):
        return None
    text = f"{_named(first.location)} allocates {size(first_bytes)} a {account.unit}"
    for other, other_bytes in others[:1]:
        if other_bytes > first_bytes / 2:
            text += f", and {function_name(other.location)} {size(other_bytes)}"
    return Problem(
        area=Area.SCRIPT,
        kind="garbage",
        text=f"Garbage: {text}. Collecting takes {duration(main.gc.mean_ms)}.",
        object=function_name(first.location),
        source=first.location if first.own else None,
        cost_ms=main.gc.mean_ms,
        ci95_ms=main.gc.ci95_ms,
        advice="Make its objects and arrays once, and use them again.",
        command=command,
    )
