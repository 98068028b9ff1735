"""Adds to a comparison what made it slower: draws, kernels, functions, calls or loading."""

import dataclasses
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from gpulens._errors import Error, InputError
from gpulens._sources.opener import Setup
from gpulens._sources.target import PageTarget, Target
from gpulens._tasks.captures import Named
from gpulens._tasks.replay import replay
from gpulens._tasks.watching.targets import sample_page, watch
from pyengine.analysis.lanes.account import account_of
from pyengine.analysis.own_streams import results_of_main_load
from pyengine.analysis.recorder import Recorder
from pyengine.capture import codec
from pyengine.capture.model import WorkKind
from pyengine.compare.causes import draw_causes, kernel_causes, start_causes
from pyengine.compare.gate import CPU, STARTUP
from pyengine.compare.renumbered import new_names
from pyengine.compare.script_causes import script_causes
from pyengine.compare.verdicts import Cause, Comparison, Outcome
from pyengine.measurements.draws.options import DrawsOptions
from pyengine.measurements.draws.saved import DRAWS, DrawsResult
from pyengine.measurements.kernels.options import KernelsOptions
from pyengine.measurements.kernels.saved import KERNELS, KernelsResult
from pyengine.measurements.registry import named
from pyengine.measurements.startup.options import StartupOptions
from pyengine.measurements.startup.saved import Visit
from pyengine.probe.pass_names import plain_name

_NO_PASS = "No pass was found to be slower, so there is no draw or kernel to name."
#: Takes a job's name, and gives its result on each side.
Results = Callable[[str], Sequence[Any]]


def explain_targets(
    outcome: Outcome, targets: Sequence[Target], setup: Setup, run: str | None
) -> Outcome:
    """Returns the outcome with the causes of a slowdown, found by measuring the targets again."""

    def result(target: Target, job: str) -> Any:
        options = KernelsOptions(run) if job == KERNELS else DrawsOptions(picture_side=None)
        return replay(target, setup, job, options)[1]

    def first_visit(target: Target) -> Visit:
        visit: Visit = watch(target, setup, named(STARTUP), StartupOptions(run=run))[1].first
        return visit

    outcome = _explained(outcome, lambda job: [result(target, job) for target in targets])
    if not all(isinstance(target, PageTarget) for target in targets):
        return outcome
    outcome = _with_script(outcome, lambda: [sample_page(each, setup, run) for each in targets])
    return _with_start(outcome, lambda: [first_visit(target) for target in targets])


def explain_captures(outcome: Outcome, captures: Sequence[Named]) -> Outcome:
    """Returns the outcome with the causes of a slowdown, from the captures' own results."""

    def result(name: str, recorder: Recorder, job: str) -> Any:
        saved = [each.data for each in results_of_main_load(recorder, job)]
        if not saved:
            raise InputError(f"{name} has no replay. Save it with `gpulens {job} TARGET -o FILE`.")
        return codec.decode(KernelsResult if job == KERNELS else DrawsResult, saved[-1], job)

    outcome = _explained(outcome, lambda job: [result(*capture, job) for capture in captures])
    return _with_script(outcome, lambda: [recorder for _, recorder in captures])


def _with_script(outcome: Outcome, recordings: Callable[[], Sequence[Recorder]]) -> Outcome:
    """Adds the functions and calls that grew, if the page's CPU time did."""
    cpu = outcome.comparison.time(CPU)
    if not (cpu and cpu.leans_slower):
        return outcome
    causes: list[Cause] = []
    try:
        a, b = map(account_of, recordings())
        if a and b and a.submitting and b.submitting:
            causes = script_causes(a, b)
            note = "" if causes else "No function or call grew by more than the noise."
        else:
            note = "To name the function that grew, record pages with `gpulens record --sample`."
    except Error as error:
        note = f"The function that grew is not known. {error}"
    return _with_more(outcome, causes, note)


def _with_start(outcome: Outcome, visits: Callable[[], Sequence[Visit]]) -> Outcome:
    """Adds the phases that grew, if the time to the first frame did."""
    start = outcome.comparison.time(STARTUP)
    if not (start and start.leans_slower):
        return outcome
    try:
        causes = start_causes(*visits())
    except Error as error:
        return _with_more(outcome, [], f"The phase of start-up that grew is not known. {error}")
    note = "" if causes else "No phase of start-up grew by more than the noise."
    return _with_more(outcome, causes, note)


def _with_more(outcome: Outcome, causes: Sequence[Cause], note: str) -> Outcome:
    comparison = outcome.comparison
    notes = [each for each in (*comparison.notes, note) if each and each != _NO_PASS]
    told = dataclasses.replace(comparison, causes=[*comparison.causes, *causes], notes=notes)
    return dataclasses.replace(outcome, comparison=told)


def _explained(outcome: Outcome, results: Results) -> Outcome:
    """Returns the outcome with the causes of its slower passes.

    A replay that fails takes nothing from the comparison, or from its gate.
    """
    comparison = outcome.comparison
    causes: list[Cause] = []
    # A replay's capture holds a second of frames, which is often too few for a verdict.
    slower = [change.name for change in comparison.passes if change.leans_slower]
    note = _NO_PASS
    if slower:
        try:
            causes += _causes(comparison, slower, results)
            note = (
                "Draws and kernels were replayed on each side apart, so a change of the GPU's "
                "speed between the two would count too."
                if causes
                else "No draw or kernel of the slower passes grew by more than the noise."
            )
        except (Error, codec.DecodeError) as error:
            note = f"The cause is not known. {error}"
    told = dataclasses.replace(comparison, causes=causes, notes=[*comparison.notes, note])
    return dataclasses.replace(outcome, comparison=told)


def _causes(comparison: Comparison, slower: list[str], results: Results) -> Iterator[Cause]:
    if comparison.each == "run" or comparison.kernels:
        yield from kernel_causes(*results(KERNELS))
        return
    a, b = ({item.name: item for item in result.passes} for result in results(DRAWS))
    renamed = {name: plain_name(name) for name in a if name not in b} | new_names(list(a), list(b))
    pairs = [
        (item, b[now])
        for name, item in a.items()
        if (now := renamed.get(name, name)) in b and (name in slower or now in slower)
    ]
    # Only `kernels` groups the dispatches of a long pass.
    ungrouped = [new for _, new in pairs if new.kind is WorkKind.COMPUTE and not new.groups]
    yield from (c for old, new in pairs if new not in ungrouped for c in draw_causes(old, new))
    if ungrouped:
        yield from kernel_causes(*results(KERNELS))
