"""Gives each frame of a page's stacks its original file, line and function, and its owner."""

import threading
from collections import defaultdict
from collections.abc import Iterable

from gpulens._sources.page.code.files import file_name, is_library, without_query
from gpulens._sources.page.code.mappings import MapError
from gpulens._sources.page.code.scripts import PageScripts, Script, read_map
from gpulens._sources.page.code.source_map import Original, SourceMap
from gpulens._sources.page.probe_code import PROBE_URL
from pyengine.capture.location import CodeLocation
from pyengine.capture.stack import LocatedFrame, Origin, StackFrame, parse_stack

#: Nobody writes a line this long: the script is minified.
_MINIFIED_COLUMN = 400
_GET_A_MAP = (
    "For your own files and function names, use the dev server, or build with source maps "
    "(`vite build --sourcemap`, or `devtool: 'source-map'` in webpack)."
)


class Locator:
    """Locates the frames of one tab. Its methods block, and any thread may call them.

    Call them after the measured time, while the page is open: they make the page do some work.
    """

    def __init__(self, page: PageScripts) -> None:
        self._page = page
        self._lock = threading.Lock()
        #: By address without its query, which the probe's messages have lost.
        self._scripts: dict[str, list[Script]] = {}
        self._maps: dict[Script, SourceMap | None] = {}
        self._located: dict[StackFrame, LocatedFrame] = {}
        self._theirs: set[StackFrame] = set()
        self._minified: set[str] = set()
        #: Why a file's map could not be used.
        self._faults: dict[str, str] = {}

    @property
    def notes(self) -> list[str]:
        """What the user can do about their own code that has no usable map."""
        notes = [f"The source map of {name} {fault}." for name, fault in self._faults.items()]
        if unmapped := sorted(self._minified - self._faults.keys()):
            return [*notes[:1], f"{unmapped[0]} is minified, and has no source map. {_GET_A_MAP}"]
        return [f"{note} Its lines are given as the browser ran them." for note in notes[:1]]

    def forget(self) -> None:
        """Forgets the scripts and their maps, which a reload may have changed."""
        with self._lock:
            self._scripts, self._maps, self._located, self._theirs = {}, {}, {}, set()

    def locate(self, frames: Iterable[StackFrame]) -> list[LocatedFrame]:
        """Returns each frame after source maps. Give many at once."""
        frames = list(frames)
        with self._lock:
            new = [frame for frame in dict.fromkeys(frames) if frame not in self._located]
            self._find_scripts({without_query(f.url) for f in new} - {"", PROBE_URL})
            self._located.update((frame, self._locate(frame)) for frame in new)
            return [self._located[frame] for frame in frames]

    def sources_of(self, stacks: Iterable[str]) -> list[CodeLocation | None]:
        """Returns the innermost place in the user's own code, for each text of an `Error.stack`."""
        stacks = list(stacks)
        found = {stack: self.source_of(parse_stack(stack)) for stack in set(stacks)}
        return [found[stack] for stack in stacks]

    def source_of(self, stack: Iterable[StackFrame]) -> CodeLocation | None:
        """Returns the first of these frames, innermost first, that is in the user's own code.

        This reads neither a library's own map, nor the names of a library's functions.
        """
        with self._lock:
            for frame in stack:
                if frame in self._theirs or is_library(frame.url):
                    self._theirs.add(frame)
                    continue
                self._find_scripts({without_query(frame.url)} - {"", PROBE_URL})
                located = self._located.get(frame) or self._locate(frame, library_names=False)
                if located.own:
                    self._located[frame] = located
                    return located.location
                self._theirs.add(frame)
        return None

    def _find_scripts(self, urls: set[str]) -> None:
        if missing := urls - self._scripts.keys():
            listed = defaultdict(list)
            for script in self._page.list_scripts(missing):
                listed[without_query(script.url)].append(script)
            self._scripts |= {url: [] for url in missing} | listed

    def _locate(self, frame: StackFrame, *, library_names: bool = True) -> LocatedFrame:
        if frame.url == PROBE_URL:
            return LocatedFrame(CodeLocation(PROBE_URL, frame.line, frame.function), Origin.PROBE)
        if frame.line < 1 or (not frame.url and frame.script == "0"):
            return LocatedFrame(CodeLocation("", 0, frame.function), Origin.NATIVE)
        if not frame.url:
            # Engines generate code, and tools evaluate some.
            return LocatedFrame(CodeLocation("(eval)", frame.line, frame.function), Origin.LIBRARY)
        script = self._script_of(frame)
        if script and (original := self._original(script, frame)):
            theirs = original.ignored or is_library(original.url) or is_library(frame.url)
            name = original.function() if library_names or not theirs else None
            function = frame.function if name is None else name
            location = CodeLocation(file_name(original.url), original.line, function)
            return LocatedFrame(location, Origin.LIBRARY if theirs else Origin.OWN)
        is_wasm = frame.url.startswith("wasm:") or without_query(frame.url).endswith(".wasm")
        minified = frame.column > _MINIFIED_COLUMN and not is_wasm
        name, column = file_name(frame.url), frame.column if minified else None
        # What a map leaves out is the bundler's own.
        theirs = is_library(frame.url) or bool(script and self._maps.get(script))
        if minified and not theirs:
            self._minified.add(name)
        location = CodeLocation(name, frame.line, frame.function, column)
        return LocatedFrame(location, Origin.LIBRARY if theirs else Origin.OWN)

    def _script_of(self, frame: StackFrame) -> Script | None:
        """Returns the script that holds the frame: of several versions of a file, the latest."""
        place = frame.line - 1, frame.column - 1
        scripts = self._scripts[without_query(frame.url)]
        holding = [script for script in scripts if script.start <= place <= script.end]
        exact = [script for script in holding if script.url == frame.url and "?" in frame.url]
        return (exact or holding)[-1] if holding else None

    def _original(self, script: Script, frame: StackFrame) -> Original | None:
        line = frame.line - 1 - script.start[0]
        column = max(0, frame.column - 1 - (0 if line else script.start[1]))
        try:
            if script not in self._maps:
                self._maps[script] = read_map(script, self._page) if script.map_url else None
            source_map = self._maps[script]
            # V8's profilers give the place where a function begins, and with it the script's id.
            at_entry = bool(frame.script)
            original = source_map.find(line, column, at_entry=at_entry) if source_map else None
        except MapError as error:
            self._maps[script] = None
            if not is_library(script.url):
                self._faults[file_name(script.url)] = str(error)
            return None
        if original and at_entry and not frame.function and (line, column) == (0, 0):
            return original._replace(function=lambda: "")  # The script's top level.
        return original
