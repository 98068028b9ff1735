"""`gpulens doctor`"""

import json

import typer

from pyengine.capture import codec
from webapp.host.cli.options import BrowserOption, JsonOption, StockClockOption
from webapp.host.errors import ExitStatus
from webapp.host.output.terminal import out, plain

_STYLES = {"ok": "green", "warning": "yellow", "failed": "bold red"}


def doctor(
    browser: BrowserOption = None,
    stock_clock: StockClockOption = False,
    as_json: JsonOption = False,
) -> None:
    """Check the browser, adapter, timestamps and clock step, and say how to fix each."""
    from rich.table import Table
    from rich.text import Text

    from webapp.host.tasks.doctor import Verdict, diagnose

    findings = list(diagnose(browser, stock_clock))
    if as_json:
        print(json.dumps({"checks": codec.encode(findings)}, indent=2))
    else:
        table = Table.grid(padding=(0, 2))
        table.add_column(style="bold", no_wrap=True)
        table.add_column(no_wrap=True)
        table.add_column(overflow="fold")
        for finding in findings:
            verdict = Text(finding.verdict, style=_STYLES[finding.verdict])
            details = f"{plain(finding.found)}\n{finding.remedy}".strip()
            table.add_row(finding.subject, verdict, Text(details))
        out.print(table)
    if any(finding.verdict is Verdict.FAILED for finding in findings):
        raise typer.Exit(ExitStatus.FAILED)
