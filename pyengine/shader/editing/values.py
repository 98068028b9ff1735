"""A graph of the values in a shader, and which of them each variable holds as statements go by."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from enum import Enum, auto

from pyengine.shader.tree import Symbol

#: A symbol and the `key` of one of its scalars.
Location = tuple[Symbol, str]


class Role(Enum):
    """Whether a value stays in one function, or how it passes between functions."""

    LOCAL = auto()
    #: Its sources are the arguments of every call.
    PARAMETER = auto()
    #: Its sources are what a function returns, or leaves behind a pointer.
    RESULT = auto()
    #: Its sources are all that any function leaves in one of the module's variables.
    SHARED = auto()


@dataclass(eq=False, slots=True)
class Value:
    """A node of the data flow graph: what one scalar holds at one point of the shader."""

    #: The values that it may be computed from.
    sources: list["Value"] = field(default_factory=list)
    role: Role = Role.LOCAL


def first_use(uses: Iterable[tuple[int, Value]]) -> dict[Value, int]:
    """Returns, for each value that goes into one of `uses`, the number of the first such use.

    A call's result has that call's own arguments among its sources. So a trail that has entered a
    function by its result stops at the parameters, and does not go on to the other calls.
    """
    found: dict[Value, int] = {}
    seen: set[tuple[Value, bool]] = set()
    for number, used in uses:
        waiting = [(used, False)]
        while waiting:
            if (step := waiting.pop()) in seen:
                continue
            seen.add(step)
            value, entered = step
            found.setdefault(value, number)
            if not (entered and value.role is Role.PARAMETER):
                entered = value.role is Role.RESULT or (entered and value.role is Role.LOCAL)
                waiting += ((source, entered) for source in value.sources)
    return found


def computed_from(origins: Iterable[Value], wanted: Iterable[Value]) -> set[Value]:
    """Returns those of `wanted`, and of their sources, that one of `origins` goes into."""
    users: defaultdict[Value, list[Value]] = defaultdict(list)
    for value in first_use((0, each) for each in wanted):
        for source in value.sources:
            users[source].append(value)
    found, waiting = set(), list(origins)
    while waiting:
        if (value := waiting.pop()) not in found:
            found.add(value)
            waiting += users[value]
    return found


class Variables:
    """The value at each location of one function. A log of changes takes the place of copies."""

    def __init__(self, initial: Callable[[Location], Value]) -> None:
        self._initial = initial
        self._values: dict[Location, Value] = {}
        self._log: list[tuple[Location, Value]] = []

    def __getitem__(self, location: Location) -> Value:
        return self._values.get(location) or self._initial(location)

    def __setitem__(self, location: Location, value: Value) -> None:
        self._log.append((location, self[location]))
        self._values[location] = value

    def mark(self) -> int:
        """Returns the present point in the log, for `changed_since` and `restore`."""
        return len(self._log)

    def changed_since(self, mark: int) -> dict[Location, Value]:
        """Returns each location that has been written since, and the value that it had then."""
        return dict(reversed(self._log[mark:]))

    def restore(self, mark: int) -> None:
        """Gives each location the value that it had at the mark."""
        for location, value in self.changed_since(mark).items():
            if self[location] is not value:
                self[location] = value


class Join:
    """A place that several paths lead to, such as the end of an `if` or of a loop."""

    def __init__(self, variables: Variables) -> None:
        self._variables = variables
        self._start = self._seen = variables.mark()
        self._has_path = False
        self._values: dict[Location, Value] = {}

    def arrive(self) -> None:
        """Adds the path that is being followed. It looks only at what changed since the last."""
        for location, before in self._variables.changed_since(self._seen).items():
            joined = self._values.setdefault(location, Value([before] if self._has_path else []))
            joined.sources.append(self._variables[location])
        self._seen, self._has_path = self._variables.mark(), True

    def go_on(self) -> None:
        """Gives each location a value that may be that of any of the paths."""
        self._variables.restore(self._start)
        for location, value in self._values.items():
            self._variables[location] = value
