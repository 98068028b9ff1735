"""Words for the result of `lines`: the time of each statement of a shader."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from pyengine.analysis.recorder import Recorder
from pyengine.capture.estimate import Estimate, Method
from pyengine.measurements.lines.saved import NOT_REACHED, OTHER_WORK, LinesResult, LineTime
from pyengine.present import conditions
from pyengine.present.commands import advising, command_on, more_seconds, target_words
from pyengine.present.model import Hinted, Line, Row, Section, Table, Terms, Tone, time
from pyengine.present.units import counted, duration, elided, percent, shortened

REPEATED_MARK = "*"
HOW_TO_READ = "A loop, a branch or a call includes what is inside it, so the shares overlap."
HOW_REPEATED = (
    f"{REPEATED_MARK} Its value steers a loop, a branch or an index, so it was not removed but "
    "computed twice. That overstates a short statement, and understates a cached read."
)

#: Of a longer listing, only the costliest statements are shown.
_MOST_ROWS = 120
_MOST_REMARKS = 10
_TEXT_COLUMNS = 56
_DEEPEST_INDENT = 24
_COSTLY = 0.1
_MOST_DEEPER = 2
_EDITED = "edited.wgsl"


def sections(recorder: Recorder, result: LinesResult) -> Iterator[Section]:
    """Yields what the command prints."""
    yield conditions.of_replay(recorder, result)
    yield from _listing(result, target_words(recorder))


def saved(result: LinesResult) -> Iterator[Section]:
    """Yields the result as a capture's report shows it."""
    yield Section("", conditions.replay_notes(result.quality))
    yield from _listing(result)


def one_line(recorder: Recorder, result: LinesResult) -> str:
    """Returns the headline."""
    return headline(result)


def headline(result: LinesResult) -> str:
    """Returns a sentence that names the costliest line, or says why there is none."""
    if not (path := costly_path(result)):
        if any(line.group_ms for line in result.lines):
            return "Time ran out first."
        if any(map(result.changed_other_work, result.lines)):
            return "No statement has a clear time of its own."
        return "No statement stands out from the noise."
    top = path[0]
    cost = _part(share := result.share(top))
    if top.time and share != 1:
        cost = f"{duration(top.time.mean_ms)}, {cost}"
    return f"Costliest: {_place(top)}, {cost} of {elided(result.draw, 44)}."


def costly_path(result: LinesResult) -> list[LineTime]:
    """Returns the costliest statement at each depth of calls, from the entry point down.

    A depth is left out if its costliest has under half the time of the costliest of all.
    """
    shares = {line: share for line in result.lines if (share := result.share(line))}
    tops = {line.depth: line for line in sorted(shares, key=lambda x: (shares[x], -x.line))}
    most = max(shares.values(), default=0)
    return [line for _, line in sorted(tops.items()) if shares[line] >= most / 2]


def _place(line: LineTime) -> str:
    if not line.source:
        return f"line {line.line}"
    function = f" in {elided(line.source.function, 30)}" if line.source.function else ""
    return f"{elided(str(line.source), 60)}{function} (line {line.line} of the WGSL)"


def _part(share: float | None) -> str:
    """Words a share, which noise can take a little over the whole."""
    return "about all" if share and share >= 1 else percent(share)


def subject(result: LinesResult) -> Terms:
    """Returns which shader was timed, where it runs, and how long it takes."""
    total = _difference(result.total)
    stages = ", ".join(f"{stage} {_difference(time)}" for stage, time in result.stages.items())
    terms = {
        "Shader": result.shader,
        "Where": f"{elided(result.pass_name, 60)} / {elided(result.draw, 80)}",
        "Time": f"{total} ({stages})" if stages else total,
    }
    if own := ", ".join(map(str, filter(None, (result.identity.source, result.identity.material)))):
        terms["Where"] += f" ({elided(own, 80)})"
    if deeper := costly_path(result)[1:]:
        terms["Below"] = "; ".join(
            f"{_place(line)} in {elided(line.function, 30)}, {_part(result.share(line))}"
            for line in deeper[:_MOST_DEEPER]
        )
    return Terms(terms.items())


def _difference(own: Estimate | None) -> str:
    """Words a difference of times, which noise can take below 0."""
    if own and not own.above_noise:
        return "within noise"
    return duration(own.mean_ms if own else None)


def share_text(result: LinesResult, line: LineTime) -> str:
    """Returns a statement's share as a percentage, or why it has none."""
    if line.time is None:
        return "invalid variant" if line.invalid else line.note
    if result.changed_other_work(line):
        return OTHER_WORK
    share = result.share(line)
    mark = REPEATED_MARK if line.method is Method.REPEATED else ""
    return mark + ("in noise" if share is None else _part(share))


def remarks(result: LinesResult, target: Sequence[str] = ()) -> list[Line]:
    """Returns how to read the listing, and which statements have no time.

    With a `target`, as from `target_words`, advice ends in a command.
    """
    draw = result.identity.choice or result.draw
    again = (f"--pass={result.pass_name}", f"--draw={draw}")
    found = [Line(HOW_TO_READ)]
    if any(line.method is Method.REPEATED for line in result.lines):
        found.append(Line(HOW_REPEATED))
    listed = {line.stage for line in result.lines}
    found += [
        Line(
            advising(
                f"The {stage} stage is not listed.", target, "lines", *again, f"--stage={stage}"
            )
        )
        for stage, own in result.stages.items()
        if stage not in listed and own.above_noise
    ]
    if late := sum(line.note == NOT_REACHED for line in result.lines):
        text = f"Time ran out before {counted(late, 'statement')}. Allow more seconds."
        more = more_seconds(result.seconds)
        found.append(Line(advising(text, target, "lines", *again, more), Tone.DOUBT))
    found += map(Line, _costly_groups(result))
    if astray := [line.line for line in result.lines if result.changed_other_work(line)]:
        numbers = shortened(", ".join(map(str, astray)), _TEXT_COLUMNS)
        text = (
            f"{'Lines' if astray[1:] else 'Line'} {numbers}: the compiler {OTHER_WORK} in the "
            "variant, so that time is not the statement's own. Time an edit of it instead."
        )
        found.append(Line(text, Tone.DOUBT))
    if target and (astray or costly_path(result)):
        save = command_on(target, "lines", *again, f"--output={_EDITED}")
        try_it = command_on(target, "try", f"--shader={result.shader}={_EDITED}")
        found.append(Line(f"To time an edit, save the shader: {save}"))
        found.append(Line(f"Then edit it, and run: {try_it}"))
    invalid = [line for line in result.lines if line.invalid]
    found += [
        Line(f"Line {line.line} has no time: {line.note}", Tone.DOUBT)
        for line in invalid[:_MOST_REMARKS]
    ]
    if invalid[_MOST_REMARKS:]:
        found.append(Line(f"{len(invalid):,} variants are invalid in all.", Tone.DOUBT))
    return found


def _costly_groups(result: LinesResult) -> Iterator[str]:
    numbers = defaultdict(list)
    for line in result.lines:
        if line.group_ms and result.total:
            numbers[line.group_ms / result.total.mean_ms].append(line.line)
    for share, own in sorted(numbers.items(), reverse=True):
        yield f"Those of lines {own[0]} to {own[-1]} are in a group that takes {_part(share)}."


def _listing(result: LinesResult, target: Sequence[str] = ()) -> Iterator[Section]:
    shown, left_out = sorted(result.lines, key=lambda line: line.depth), []
    if shown[_MOST_ROWS:]:
        clear = sorted(filter(result.share, shown), key=lambda line: -(result.share(line) or 0))
        kept = set(clear[:_MOST_ROWS])
        reasons = Counter(
            "smaller or in noise"
            if line.time and not result.changed_other_work(line)
            else share_text(result, line)
            for line in shown
            if line not in kept
        )
        shown = [line for line in shown if line in kept]
        counts = "; ".join(f"{count:,} {reason}" for reason, count in reasons.most_common())
        left_out = [Line(Hinted(f"Not shown: {counts}.", " --json has every statement."))]
    table = Table(
        ["line", "statement", "source"],
        ["mean ms", "+/- 95%", "share"],
        [*_rows(result, shown)],
        lead="share",
    )
    if not any(line.source for line in shown):
        table = table.without("source")
    yield Section(headline(result), [subject(result)])
    yield Section("", [table] if shown else [])
    yield Section("", [*left_out, *remarks(result, target)])


def _rows(result: LinesResult, lines: list[LineTime]) -> Iterator[Row]:
    function = None
    for line in lines:
        if line.function != function:
            yield Row(["", shortened(f"fn {line.function}", _TEXT_COLUMNS)])
        function, own = line.function, line.time
        indent = " " * (max(1, line.column // 2) if line.column <= _DEEPEST_INDENT else 1)
        text = shortened(indent + " ".join(line.text.split()), _TEXT_COLUMNS)
        figures = map(time, (own.mean_ms, own.margin_ms) if own else (None, None))
        tone = Tone.STRONG if (result.share(line) or 0) >= _COSTLY else Tone.PLAIN
        source = line.source.short if line.source else ""
        yield Row(
            [str(line.line), text, elided(source, 24), *figures, share_text(result, line)], tone
        )
