"""What every result of the API can do. Its command's JSON is the same result, encoded."""

import dataclasses
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gpulens._arguments import required
from gpulens._errors import CaptureError, failing_as
from gpulens._output.destination import Destination, choose_destination
from gpulens._output.files import write_page
from gpulens._output.formats import Format
from gpulens._output.page.layout import Page, fragment
from pyengine.capture import codec
from pyengine.capture.file import StrPath
from pyengine.present.model import Section
from pyengine.present.units import plain

if TYPE_CHECKING:
    import pandas

Interval = tuple[float, float]
#: The upper end is None if it has no limit.
OpenInterval = tuple[float, float | None]

_LONGEST_REPR = 200


class Result:
    """The base of the API's results, which can be saved, shown in a notebook or made a table."""

    def to_dataframe(self) -> "pandas.DataFrame":
        """Returns the result's rows as a pandas `DataFrame`.

        An interval becomes two columns, as in `ci95_low_ms` and `ci95_high_ms`.
        """
        try:
            import pandas
        except ImportError as error:
            raise ImportError(
                "to_dataframe() needs pandas, which the extra `gpulens[pandas]` brings. "
                "Install it with: pip install pandas"
            ) from error
        table = pandas.DataFrame(self._columns())
        times = [name for name in table if name.endswith(("_ms", "_pct"))]
        # A column with no measured value would otherwise hold objects, and not NaN.
        return table.astype({name: float for name in times if table[name].isna().all()})

    def save(self, path: StrPath, *, force: bool = False) -> None:
        """Saves the result to a file, as a report if the name ends in .html.

        It takes the formats that its command's `-o` does. Only an earlier, unedited output of that
        format is replaced, unless `force` is true.
        """
        file, force = required("path", path, Path), required("force", force, bool)
        with failing_as(CaptureError):
            self._write(choose_destination(file, self._formats(), force))

    def _repr_html_(self) -> str:
        return fragment(self._page())

    def __repr__(self) -> str:
        return f"<gpulens.{type(self).__name__}: {plain(self._headline(), _LONGEST_REPR)}>"

    def _columns(self) -> Mapping[str, Any]:
        raise NotImplementedError

    def _headline(self) -> str:
        raise NotImplementedError

    def _page(self) -> Page:
        raise NotImplementedError

    def _sections(self) -> list[Section]:
        """Returns what the result's command prints."""
        raise NotImplementedError

    def _markdown(self) -> str:
        raise NotImplementedError

    def _json(self) -> Any:
        return codec.encode(self)

    def _write(self, destination: Destination) -> None:
        if destination.format is Format.REPORT:
            write_page(self._page(), destination)
        else:
            self._save_otherwise(destination)

    def _formats(self) -> Sequence[Format]:
        return [Format.REPORT]

    def _save_otherwise(self, destination: Destination) -> None:
        """Saves the result in any of `_formats` but a report."""
        raise NotImplementedError


def columns(kind: Any, rows: Sequence[Any], without: Iterable[str] = ()) -> dict[str, list[Any]]:
    """Returns a column for each field of the dataclass `kind`, even if there are no rows."""
    names = (field.name for field in dataclasses.fields(kind))
    return named_columns([name for name in names if name not in without], rows)


def named_columns(names: Iterable[str], rows: Sequence[Any]) -> dict[str, list[Any]]:
    """Returns a column for each of these attributes of the rows, and two for an interval."""
    table = {}
    for name in names:
        values = [getattr(row, name) for row in rows]
        if name.startswith("ci95_"):
            for at, end in enumerate(("low", "high")):
                table[name.replace("_", f"_{end}_")] = [each and each[at] for each in values]
        else:
            table[name] = values
    return table
