"""A place in a page's code."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class CodeLocation:
    """A line of the user's code, after source maps. Results have it under the key `source`."""

    file: str
    #: Counted from 1.
    line: int
    #: Empty at the top of a module, and in a function with no name.
    function: str = ""
    #: Counted from 1. It is given only where the line alone says too little, as in minified code.
    column: int | None = None

    @property
    def short(self) -> str:
        """The place without its folders, such as `flock.ts:31`."""
        return str(self).rpartition("/")[2]

    def __str__(self) -> str:
        """Returns the place as editors and terminals link it, such as `src/flock.ts:31`."""
        return f"{self.file}:{self.line}" + (f":{self.column}" if self.column else "")
