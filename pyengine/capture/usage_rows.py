"""A frame's `Usage` in a block. Of its holdings, only what differs from the last is written.

"usage": {"counts": [upload_bytes, ..., peak_bytes], "rows": 3,
          "changed": [[0, {"name": "tiles", "type": "texture", ...}], ...]}
"""

import itertools
import operator
from typing import Any

from pyengine.capture.codec import DecodeError, decode, encode, mismatch
from pyengine.capture.usage import MOST_HOLDINGS, Holding, Usage

Holdings = tuple[Holding, ...]

# One more for each type, since each has a row of other labels.
_MOST_ROWS = MOST_HOLDINGS + 16


def changed_rows(holdings: Holdings, before: Holdings) -> list[tuple[int, Holding]]:
    """Returns each holding that is new or differs from `before`, with its index."""
    if holdings is before:
        return []
    # Most rows are the same objects, which this finds without running Python code for each.
    others = itertools.compress(itertools.count(), map(operator.is_not, holdings, before))
    changed = [at for at in others if holdings[at] != before[at]]
    return [(at, holdings[at]) for at in (*changed, *range(len(before), len(holdings)))]


def encode_usage(usage: Usage, before: Holdings) -> dict[str, Any]:
    """Returns a usage's JSON value, with only the holdings that differ from `before`."""
    made = usage.pipelines_created, usage.bind_groups_created, usage.resources_created
    row: dict[str, Any] = {
        "counts": [usage.upload_bytes, *made, usage.live_bytes, usage.peak_bytes]
    }
    changed = changed_rows(usage.holdings, before)
    if changed or len(usage.holdings) != len(before):
        row |= {"rows": len(usage.holdings), "changed": encode(changed)}
    return row


def decode_usage(row: Any, before: Usage, where: str) -> Usage:
    """Returns the usage in a JSON value, with the unchanged holdings taken from `before`."""
    if not isinstance(row, dict):
        raise mismatch(where, "an object", row)
    if row == encode_usage(before, before.holdings):
        return before
    counts = decode(tuple[int, int, int, int, int, int], row.get("counts"), f"{where}.counts")
    if min(counts) < 0:
        raise DecodeError(f"{where}.counts has a negative count")
    if "rows" not in row:
        return Usage(*counts, before.holdings)
    size = decode(int, row["rows"], f"{where}.rows")
    changed = dict(decode(list[tuple[int, Holding]], row.get("changed"), f"{where}.changed"))
    if not 0 <= size <= _MOST_ROWS:
        raise DecodeError(f"{where}.rows should be from 0 to {_MOST_ROWS:,}")
    holdings = list(before.holdings[:size])
    for at, holding in sorted(changed.items()):
        if not 0 <= at <= len(holdings):
            break
        holdings[at : at + 1] = [holding]
    if len(holdings) != size:
        raise DecodeError(f"{where}.changed should have each new row, and no other")
    return Usage(*counts, tuple(holdings))
