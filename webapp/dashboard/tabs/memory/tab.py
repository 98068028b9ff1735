"""Lays the Memory tab out."""

from pyengine.analysis.usage.counts import IN_PASSES
from pyengine.analysis.usage.memory import Memory
from pyengine.analysis.usage.page_usage import page_memory
from pyengine.compare.budgets import Subject
from pyengine.present import html, usage
from pyengine.present.colors import OTHER
from pyengine.present.model import MAX_ROWS, Line, Section, Tone
from pyengine.present.units import MISSING, counted, size, whole
from webapp.dashboard.shell import theme
from webapp.dashboard.shell.view import update
from webapp.dashboard.state import age
from webapp.dashboard.state.dashboard import DashboardState
from webapp.dashboard.tabs.memory.chart import MOST_BANDS, MemoryChart


class MemoryTab:
    """The memory cards, findings and chart, above the tables of objects, counts and errors."""

    def __init__(self, state: DashboardState) -> None:
        self._state = state
        self._drawn: tuple[object, ...] = ()
        self._figures = theme.html_pane("figures")
        self._findings = theme.html_pane("caption findings")
        self._chart = MemoryChart()
        self._tables = theme.html_pane("usage", sizing_mode="stretch_both")
        self.panel = theme.tab(
            self._figures,
            self._findings,
            theme.chart_pane(self._chart.plot),
            self._tables,
        )

    def refresh(self) -> None:
        """Redraws the tab if the frames or the WebGPU errors have changed."""
        shown = self._state.shown
        faults = shown.recorder.faults
        older = age.of_statistics(self._state)
        if self._drawn == (key := (shown.summary, faults, older, self._why_none())):
            return
        self._drawn = key
        subject = Subject.of(shown.recorder, shown.history, shown.summary, shown.runs)
        memory = subject.memory if shown.opened else _live_memory(subject)
        lines = list(usage.findings(memory)) if memory else [Line(self._why_none(), Tone.DOUBT)]
        lines.insert(0, Line(older, Tone.DOUBT))
        theme.mark_older(self.panel, bool(older))
        lines += list(usage.fault_lines(faults))[:1]
        update(self._figures, object=_cards(memory, subject))
        update(self._findings, object=html.remarks(map(_marked, lines)))
        self._chart.draw(memory, shown.colors)
        update(self._tables, object=self._tables_markup(memory, subject))

    def _why_none(self) -> str:
        shown = self._state.shown
        if shown.opened:
            return "Memory was not recorded in this capture."
        if self._state.source.timing_on:
            return "Waiting for the first timed frame."
        return "Switch on GPU timing to see memory and counts. Objects made before are included."

    def _tables_markup(self, memory: Memory | None, subject: Subject) -> str:
        markup = ""
        if memory:
            charted = {each.name for each in memory.objects[:MOST_BANDS]}
            colors = self._state.shown.colors
            table = usage.objects_table(memory, MAX_ROWS, in_full=True)
            markup = html.markup(
                [Section("", [table, usage.METHOD])],
                lambda name: colors(name) if name in charted else OTHER,
            )
        sections = []
        if subject.counted:
            made = usage.counts_lines(subject.counts)
            table = usage.pass_counts(subject.pass_counts, MAX_ROWS)
            sections.append(Section(usage.counts_title(subject), [*made, table]))
        if subject.faults:
            sections.append(Section("WebGPU errors", list(usage.fault_lines(subject.faults))))
        return markup + html.markup(sections)


def _live_memory(subject: Subject) -> Memory | None:
    """Returns the page's memory now, leaving out what it held before a reload."""
    if subject.stream is None:
        return None
    runs = subject.runs.all if subject.runs else ()
    return page_memory(subject.stream, subject.streams, runs, other_sessions=False)


def _marked(line: Line) -> Line:
    return Line(line.text, Tone.DOUBT) if line.tone is Tone.BAD else line


def _cards(memory: Memory | None, subject: Subject) -> str:
    live = peak = growth = MISSING
    kinds = leaks = ""
    if memory:
        live, peak = size(memory.live_bytes), size(memory.peak_bytes)
        kinds = ", ".join(f"{kind} {size(held)}" for kind, held in memory.by_type.items() if held)
        if (rate := memory.growth_bytes_per_frame) is not None:
            growth = f"+{size(rate)}" if rate else "none"
            leaks = f"a frame, in {counted(len(memory.leaks), 'label')}" if rate else ""
    draws, triangles, dispatches = (
        usage.count_text(subject.counts[key]) if subject.counted else MISSING for key in IN_PASSES
    )
    calls = "Draws", draws, f"triangles: {triangles}"
    if draws == "0":
        calls = "Dispatches", dispatches, f"a {subject.each}"
    faults = subject.faults
    errors = None if faults is None else sum(fault.count for fault in faults)
    return html.cards(
        [
            ("Live", live, kinds),
            ("Peak", peak, "computed from descriptors"),
            ("Leak", growth, leaks),
            calls,
            ("WebGPU errors", whole(errors), usage.faults_summary(faults) if errors != 0 else ""),
        ]
    )
