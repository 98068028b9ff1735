"""A benchmark's figures, conditions and caveats as markup."""

from collections.abc import Iterable

from pyengine.capture import bench_words as words
from pyengine.capture.bench import BenchResult, Interval
from webapp.dashboard import text
from webapp.dashboard.tabs.bench.charts import colored
from webapp.dashboard.text import escaped

_LONG = 1000


def verdict(result: BenchResult) -> str:
    conditions = result.conditions
    title = f"<b>{escaped(conditions.case)}, length {conditions.length:,}.</b> "
    line = escaped(words.verdict(result), _LONG)
    if not result.verified:
        return f'{title}<em role="alert">{line}</em>'
    return title + line + (" <em>Software adapter.</em>" if conditions.software else "")


def details(result: BenchResult) -> str:
    if not result.verified:
        return _section("Conditions", _terms(words.conditions(result).items()))
    meanings = [
        (i.title, f"Includes {i.includes}. Excludes {i.excludes}.") for i in result.intervals
    ]
    samples = [(i.title, ", ".join(map(text.duration, i.samples_ms))) for i in result.intervals]
    return "".join(
        [
            _intervals(result),
            *(f"<p>{escaped(note, _LONG)}</p>" for note in result.notes),
            _section("What each interval is", _terms(meanings)),
            _section("Conditions", _terms(words.conditions(result).items())),
            _section("Sweep, and what adds a pipeline", _sweep(result)) if result.sweep else "",
            _section("Samples", _terms(samples, 20 * _LONG)),
        ]
    )


def _intervals(result: BenchResult) -> str:
    rows = [
        f'<tr title="Includes {escaped(i.includes)}. Excludes {escaped(i.excludes)}.">'
        f'<th><i style="background:{color}"></i>{escaped(i.title)}</th>'
        f'<td>{escaped(i.state)}</td><td class="mean">{text.duration(i.median_ms)}</td>'
        + _cells([text.duration(i.min_ms), text.duration(i.max_ms), f"{i.batch:,}", words.rates(i)])
        + "</tr>"
        for i, color in colored(result)
    ]
    return _table(("Interval", "State", "Median", "Min", "Max", "Batch", "Rate"), rows)


def _sweep(result: BenchResult) -> str:
    rows = []
    for point in result.sweep:
        cells = f'<td colspan="5"><em>{escaped(words.cache_change(point), _LONG)}</em></td>'
        if not point.refusal:
            rate = words.rates(point.warm_gpu) if point.warm_gpu else ""
            medians = map(_median, (point.warm, point.warm_gpu, point.numpy))
            cells = _cells([words.cache_change(point), *medians, rate])
        rows.append(f"<tr><th>{point.length:,}</th>{cells}</tr>")
    return _table(("Length", "Pipeline cache", "Wall", "GPU", "NumPy", "GPU rate"), rows)


def _median(interval: Interval | None) -> str:
    if interval is None:
        return text.MISSING
    batch = f" (batch {interval.batch:,})" if interval.batch > 1 else ""
    return text.duration(interval.median_ms) + batch


def _table(headings: Iterable[str], rows: Iterable[str]) -> str:
    head = "".join(f"<th>{heading}</th>" for heading in headings)
    return f"<table><thead><tr>{head}</tr></thead><tbody>{''.join(rows)}</tbody></table>"


def _cells(values: Iterable[str]) -> str:
    return "".join(f"<td>{escaped(value)}</td>" for value in values)


def _terms(pairs: Iterable[tuple[str, str]], limit: int = _LONG) -> str:
    items = (f"<dt>{escaped(name)}</dt><dd>{escaped(value, limit)}</dd>" for name, value in pairs)
    return f"<dl>{''.join(items)}</dl>"


def _section(title: str, body: str) -> str:
    return f"<h2>{title}</h2>{body}"
