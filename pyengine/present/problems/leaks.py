"""Gives `why` the leaks of a recording."""

from collections.abc import Iterator

from pyengine.analysis.recorder import Recorder
from pyengine.analysis.runs import find_runs
from pyengine.analysis.usage.page_usage import page_memory
from pyengine.analysis.usage.retention import HEAP
from pyengine.present.commands import command_on, target_words
from pyengine.present.leaks import advice, leak_text
from pyengine.present.problems.problem import Area, Problem


def problems(recorder: Recorder) -> Iterator[Problem]:
    """Yields a problem for each leak, of WebGPU objects and then of the heap."""
    runs = find_runs(recorder.streams)
    main = recorder.main
    if main and (memory := page_memory(main, recorder.streams, runs, recorder.lanes.other_tracks)):
        for leak in memory.all_leaks:
            yield Problem(
                area=Area.MEMORY,
                kind="heap" if leak.type == HEAP else "leak",
                text=leak_text(leak, "submit" if runs else "frame"),
                object=leak.object or leak.name or None,
                source=leak.source,
                advice=advice(leak),
                command=command_on(target_words(recorder), "record", "-o", "memory.html"),
            )
