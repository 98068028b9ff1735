"""Which of a recorder's results a tab shows."""

from collections.abc import Iterable, Sequence
from typing import Any, Generic, TypeVar

from pyengine.capture import codec
from pyengine.capture.contents import Measurement

Result = TypeVar("Result")


def latest(measurements: Sequence[Measurement], kinds: Sequence[str]) -> list[Measurement]:
    """Returns the latest measurement of each kind. The first kind supersedes all before it."""
    found: dict[str, Measurement] = {}
    for each in reversed(measurements):
        if each.kind in kinds:
            found.setdefault(each.kind, each)
            if each.kind == kinds[0]:
                break
    return [found[kind] for kind in kinds if kind in found]


class Decoded(Generic[Result]):
    """The result of one kind that a tab has on show. `noun` is what a complaint calls it."""

    def __init__(self, kind: str, result_type: type[Result], noun: str) -> None:
        self._kind, self._type, self._noun = kind, result_type, noun
        self._data: Any = None
        self.result: Result | None = None
        #: Why there is no result, if there should be one.
        self.complaint = ""

    def follow(self, measurements: Iterable[Measurement]) -> bool:
        """Takes the last measurement of its kind, and returns whether the result has changed."""
        own = [each.data for each in measurements if each.kind == self._kind]
        return self.take(own[-1] if own else None)

    def take(self, data: Any) -> bool:
        """Decodes the data into `result` or sets `complaint`, and returns whether it is new."""
        if data is self._data:
            return False
        self._data, self.result, self.complaint = data, None, ""
        try:
            self.result = None if data is None else codec.decode(self._type, data, self._kind)
        except codec.DecodeError as error:
            self.complaint = f"The {self._noun} in this capture cannot be read: {error}."
        return True
