"""A shader's source as HTML, with each line shaded by its cost."""

import itertools

from pyengine.grouping import grouped
from pyengine.measurements.lines.saved import LinesResult, LineTime
from pyengine.measurements.lines.wording import share_text
from pyengine.present.units import duration, escaped, interval
from pyengine.shader.tokens import LINE_BREAK

#: Of a longer listing, only the lines around those that stand out are shown.
_MOST_LINES = 400
_CONTEXT = 2


def listing(result: LinesResult) -> str:
    """Returns the HTML of the timed statements, with a few lines around each."""
    source = LINE_BREAK.split(result.code)
    statements = grouped(result.lines, lambda each: each.line)
    shown = list(statements)
    if shown[_MOST_LINES:]:
        notable = (each for each in result.lines if result.share(each) or each.invalid)
        shown = [each.line for each in notable][:_MOST_LINES]
    around = {line + step for line in shown for step in range(-_CONTEXT, _CONTEXT + 1)}
    rows, last = [], 0
    for number in sorted(around.intersection(range(1, len(source) + 1))):
        rows += ['<tr class="gap"><td colspan="4"></td></tr>'] * (number > last + 1 and last > 0)
        own, last = statements.get(number, []), number
        texts = [each.text for each in own] if own[1:] else [source[number - 1].rstrip()]
        pairs = itertools.zip_longest(texts[:_MOST_LINES], own[:_MOST_LINES])
        rows += [_row(result, number, text, each) for text, each in pairs]
    head = "".join(f'<th scope="col">{title}</th>' for title in ("Line", "Share", "Time", "Source"))
    return f"<table><thead><tr>{head}</tr></thead><tbody>{''.join(rows)}</tbody></table>"


def _row(result: LinesResult, number: int, text: str, line: LineTime | None) -> str:
    figures, shade = '<td colspan="2"></td>', 0.0
    if line and line.time:
        shade = min(1, result.share(line) or 0)
        margin = f"\N{PLUS-MINUS SIGN} {duration(line.time.margin_ms)}"
        figures = (
            f'<td class="{"mean" if shade else ""}">{share_text(result, line)}</td>'
            f'<td title="{interval(line.time.ci95_ms)}">{duration(line.time.mean_ms)} {margin}</td>'
        )
    elif line:
        why = escaped(share_text(result, line), 40)
        figures = f'<td colspan="2" class="below" title="{escaped(line.note)}">{why}</td>'
    code = f"<td><code>{escaped(text, 400)}</code></td>"
    return f'<tr style="--share:{shade**0.5:.2f}"><td>{number}</td>{figures}{code}</tr>'
