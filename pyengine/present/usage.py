"""Counts, GPU memory and WebGPU's errors: in a report, against budgets, and from A to B."""

import math
from collections.abc import Iterator, Mapping, Sequence

from pyengine.analysis.usage import counts
from pyengine.analysis.usage.counts import Count, Counts
from pyengine.analysis.usage.memory import Memory, Objects
from pyengine.analysis.usage.piles import Leak
from pyengine.capture.usage import DEVICE_LOST, Fault, quoted_resource
from pyengine.compare.budgets import Subject
from pyengine.compare.figures import FIGURES, FigureChange, LimitResult, Unit
from pyengine.present.leaks import leak_text
from pyengine.present.model import (
    GATE_TONES,
    NAME_LIMIT,
    Block,
    Cell,
    Hinted,
    Line,
    Name,
    Row,
    Section,
    Table,
    Tone,
)
from pyengine.present.units import MISSING, counted, shortened, size, whole

NOT_RECORDED = "not recorded"
METHOD = "Sizes are computed from descriptors. A driver adds padding and copies of its own."
WORDS = {
    "draws": "draws",
    "triangles": "triangles",
    "dispatches": "dispatches",
    "upload_bytes": "uploaded",
    "pipelines_created": "pipelines created",
    "bind_groups_created": "bind groups created",
    "resources_created": "resources created",
}
_UNITS = dict(FIGURES.values())
_MOST_LISTED = 10
_MOST_NAMED = 5


def sections(subject: Subject) -> Iterator[Section]:
    """Yields a report's sections on errors, counts and memory."""
    if subject.faults:
        yield Section("WebGPU errors", list(fault_lines(subject.faults)))
    yield counts_section(subject)
    yield memory_section(subject.memory)


def amount(value: float, unit: Unit) -> str:
    """Returns a value as bytes or as a count, by its unit."""
    return size(value) if unit is Unit.BYTES else f"{value:,}"


def count_text(count: Count, unit: Unit = Unit.COUNT) -> str:
    """Returns a count, or what is known of it, as in "12 + unknown"."""
    if count.least is None:
        return NOT_RECORDED
    if count.exact:
        return amount(count.least, unit)
    if math.isfinite(count.most):
        most = amount(count.most, unit)
        return f"{amount(count.least, unit)} to {most}" if count.least else f"at most {most}"
    return f"{amount(count.least, unit)} + unknown" if count.least else "unknown"


def count_terms(counted: Counts) -> list[tuple[str, str]]:
    """Returns the name and the text of each count."""
    return [(WORDS[key], count_text(count, _UNITS[key])) for key, count in counted.items()]


def counts_title(subject: Subject) -> str:
    """Returns the heading over the counts."""
    devices = len(subject.other_devices) + 1
    return f"Counts, the median for a {subject.each}" + f", over {devices} devices" * (devices > 1)


def counts_lines(typical: Counts) -> list[Block]:
    """Returns the counts as sentences, and says why any is not exact."""
    terms = [f"{words} {text}" for words, text in count_terms(typical)]
    split = len(counts.IN_PASSES)
    lines: list[Block] = [_sentence(", ".join(part)) for part in (terms[:split], terms[split:])]
    if any(not count.exact and count.most > count.direct for count in typical.values()):
        lines.append("Only the GPU knows what an indirect draw holds.")
    if typical["triangles"].direct_extra:
        lines.append("Only the GPU knows how often an indexed strip restarts.")
    return lines


def counts_section(subject: Subject) -> Section:
    """Returns the section with a frame's or run's counts, and those of its busiest passes."""
    blocks = counts_lines(subject.counts)
    busiest = _busiest(subject.pass_counts)
    passes = [each for each in busiest if any(map(_says_something, each[1].values()))]
    if len(passes) > 1:
        blocks += [
            f"In {shortened(name, NAME_LIMIT)}: {', '.join(map(' '.join, count_terms(calls)))}"
            for name, own in passes[:_MOST_NAMED]
            if (calls := {key: count for key, count in own.items() if _says_something(count)})
        ]
    if passes[_MOST_NAMED:]:
        blocks.append(Hinted("Those passes have most calls.", " --json has every pass."))
    return Section(counts_title(subject), blocks)


def _says_something(count: Count) -> bool:
    return bool(count.least) or not count.exact


def _sentence(text: str) -> str:
    return text[:1].upper() + text[1:]


def _busiest(by_pass: Mapping[str, Counts]) -> list[tuple[str, Counts]]:
    return sorted(
        by_pass.items(),
        key=lambda item: -sum(item[1][key].least or 0 for key in ("draws", "dispatches")),
    )


def pass_counts(by_pass: Mapping[str, Counts], most: int) -> Table:
    """Returns the table of counts for the `most` busiest passes."""
    passes = _busiest(by_pass)
    rows = [Row([Name(name), *map(count_text, own.values())]) for name, own in passes[:most]]
    if passes[most:]:
        rows.append(Row([f"and {len(passes) - most:,} more"]))
    return Table(("pass",), counts.IN_PASSES, rows)


def memory_section(memory: Memory | None) -> Section:
    """Returns the section with the GPU memory in use, its leaks and its largest objects."""
    if memory is None:
        return Section("GPU memory", [f"{_sentence(NOT_RECORDED)}."])
    kinds = ", ".join(f"{kind} {size(live)}" for kind, live in memory.by_type.items() if live)
    totals = f"{size(memory.live_bytes)} live" + (f" ({kinds})" if kinds else "")
    blocks: list[Block] = [f"{totals}, {size(memory.peak_bytes)} at the peak.", *findings(memory)]
    if memory.objects:
        blocks.append(objects_table(memory, _MOST_LISTED))
    return Section("GPU memory", [*blocks, METHOD])


def findings(memory: Memory) -> Iterator[Line]:
    """Yields a line for each leak, and for what else is notable in the memory."""
    told = [memory.watched(each) for each in memory.leaks[:_MOST_NAMED]]
    for leak, watched in zip(memory.leaks, told, strict=False):
        yield _leak_line(memory, leak, watched)
    for each in [each for each in memory.watched_leaks if each not in told][:_MOST_NAMED]:
        yield Line(leak_text(each) + (f" Made at {each.source}." * bool(each.source)), Tone.BAD)
    if growing := [each for each in memory.still_growing if not memory.watched(each)]:
        others = f" and {counted(len(growing) - 1, 'other label')}" if growing[1:] else ""
        yield Line(
            f"Still growing: {growing[0].type} {_label(growing[0])}{others}. The recording is too "
            "short to tell a leak from loading, so record for longer.",
            Tone.DOUBT,
        )
    elif memory.growth is None:
        yield Line("The recording is too short to look for a leak.")
    elif not (memory.leaks or memory.watched_leaks):
        yield Line("No leak: nothing grows steadily.")
    if memory.collected:
        most = max(memory.objects, key=lambda each: each.collected_bytes)
        yield Line(
            f"Collected without destroy(): {counted(memory.collected, 'object')}, "
            f"{size(memory.collected_bytes)}, mostly {most.type} {_label(most)}. "
            "Each held its memory until the garbage collector ran.",
            Tone.DOUBT,
        )


def _leak_line(memory: Memory, leak: Objects, watched: Leak | None) -> Line:
    growth = exact_size(leak.growth_bytes_per_frame or 0)
    text = f"{leak.type} {_label(leak)} grows by {growth} a frame."
    if watched and watched.shape:
        user = f" of {shortened(watched.object, NAME_LIMIT)}" if watched.object else ""
        text += f" They are {watched.shape} {leak.type}s{user}."
    text += f" Made at {place}." if (place := _made_at(leak)) else ""
    if not watched and memory.has_settled(leak):
        after = "After the recording that stopped, or the garbage collector freed them."
        return Line(f"Growth: {text} {after}", Tone.DOUBT)
    return Line(f"Leak: {text}", Tone.BAD)


def _made_at(objects: Objects) -> str | None:
    return str(objects.source) if objects.source else objects.made_at


def _label(objects: Objects) -> str:
    return quoted_resource(shortened(objects.name, NAME_LIMIT))


def exact_size(size_bytes: float) -> str:
    """Returns a size in its short form, and from 1,000 bytes up also in bytes."""
    short = size(size_bytes)
    return short if size_bytes < 1000 else f"{short} ({size_bytes:,.0f} bytes)"


def objects_table(memory: Memory, most: int, *, in_full: bool = False) -> Table:
    """Returns the table of the `most` largest labels.

    In a terminal the type comes first, so that no row can be taken for that of a pass.
    """

    def row(label: Cell, kind: str, line: str, figures: Sequence[str]) -> list[Cell]:
        return [label, kind, line, *figures] if in_full else [kind, label, *figures]

    rows = []
    for each in memory.objects[:most]:
        growth = each.growth_bytes_per_frame
        rate = f"+{size(growth)}" if growth else MISSING
        figures = whole(each.count), size(each.bytes), size(each.peak_bytes), rate
        cells = row(Name(each.name), each.type, _made_at(each) or MISSING, figures)
        rows.append(Row(cells, Tone.BAD if growth else Tone.PLAIN))
    if rest := memory.objects[most:]:
        count, live = sum(each.count for each in rest), sum(each.bytes for each in rest)
        rows.append(Row(row(f"and {len(rest):,} more", "", "", (whole(count), size(live)))))
    words = ("label", "type", "made at") if in_full else ("type", "label")
    return Table(words, ("objects", "live", "peak", "leak a frame"), rows, lead="live")


def faults_summary(faults: Sequence[Fault] | None) -> str:
    """Returns how many errors of each type WebGPU raised."""
    if faults is None:
        return NOT_RECORDED
    totals: dict[str, int] = {}
    for fault in faults:
        totals[_noun(fault)] = totals.get(_noun(fault), 0) + fault.count
    return ", ".join(counted(count, noun) for noun, count in totals.items()) or "none"


def _noun(fault: Fault) -> str:
    return "lost device" if fault.kind == DEVICE_LOST else f"{fault.kind} error"


def fault_lines(faults: Sequence[Fault] | None) -> Iterator[Line]:
    """Yields a warning that WebGPU raised errors, and the first few messages."""
    if not faults:
        return
    yield Line(
        f"{faults_summary(faults)}. Work that failed is fast for the wrong reason.", Tone.BAD
    )
    for fault in faults[:_MOST_NAMED]:
        caught = ", caught by the page" if fault.caught else ""
        message = shortened(" ".join(fault.message.split()), 300) or "other messages"
        yield Line(f"{counted(fault.count, _noun(fault))}{caught}: {message}")


def limit_line(result: LimitResult) -> Line:
    """Returns a line on whether a count or a size keeps its budget."""
    most = math.inf if result.at_most is None else result.at_most
    count = Count() if result.at_least is None else Count.between(result.at_least, most)
    value, budget = count_text(count, result.unit), amount(result.budget, result.unit)
    if result.unit is Unit.BYTES and result.value is not None and value == budget:
        value, budget = exact_size(result.value), exact_size(result.budget)
    text = f"{result.gate.upper()}: {result.name} is {value}, of {budget}: {result.reason}."
    return Line(text, GATE_TONES[result.gate])


def change_words(change: FigureChange) -> str:
    """Returns a change as in "draws 412 to 530" or "memory +80.0 MB"."""
    if change.unit is Unit.BYTES and change.difference is not None:
        return f"{change.name} {_signed(change)}"
    if change.by_direct_calls:
        return f"direct {change.name} {change.a.direct:,} to {change.b.direct:,}"
    a, b = (count_text(side, change.unit) for side in (change.a, change.b))
    return f"{change.name} {a} to {b}"


def _signed(change: FigureChange) -> str:
    if not (difference := change.difference):
        return MISSING if difference is None else "0"
    return ("+" if difference > 0 else "-") + amount(abs(difference), change.unit)


def changes_table(changes: Sequence[FigureChange]) -> Table:
    """Returns the figures from A to B, without those that are 0 or unknown and do not gate."""

    def row(change: FigureChange) -> Row:
        more = change.difference
        verdict = "unknown" if more is None else "more" if more > 0 else "less" if more else "same"
        sides = (count_text(side, change.unit) for side in (change.a, change.b))
        tone = {"more": Tone.BAD, "less": Tone.GOOD}.get(verdict, Tone.PLAIN)
        name = f"{change.name}, direct" if change.by_direct_calls else change.name
        return Row([name, verdict, *sides, _signed(change)], tone)

    shown = (c for c in changes if c.gate or any(map(_says_something, (c.a, c.b))))
    return Table(("counted", "verdict"), ("A", "B", "change"), [*map(row, shown)], lead="change")
