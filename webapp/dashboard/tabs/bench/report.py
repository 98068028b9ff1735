"""A benchmark's verdict and details, as markup."""

from pyengine.capture.bench import BenchResult
from webapp.dashboard.tabs.bench.charts import colored
from webapp.present import bench
from webapp.present.html import markup
from webapp.present.model import Section
from webapp.present.units import escaped


def verdict(result: BenchResult) -> str:
    conditions = result.conditions
    title = f"<b>{escaped(conditions.case)}, length {conditions.length:,}.</b> "
    line = escaped(bench.verdict(result), 1000)
    if not result.verified:
        return f'{title}<em role="alert">{line}</em>'
    return title + line + (" <em>Software adapter.</em>" if conditions.software else "")


def details(result: BenchResult) -> str:
    colors = {interval.title: color for interval, color in colored(result)}
    conditions = Section("Conditions", [bench.conditions(result)])
    return markup([*bench.figures(result), conditions], colors.__getitem__)
