"""`gpulens doctor`"""

import typer

from gpulens._cli.exit_status import ExitStatus
from gpulens._cli.options import JsonOption
from gpulens._options import OptionsForBrowser
from gpulens._output.terminal import show, show_json
from pyengine.capture import codec
from pyengine.present.model import Row, Section, Table, Tone

_TONES = {"warning": Tone.DOUBT, "failed": Tone.BAD}


def doctor(browser: OptionsForBrowser, as_json: JsonOption = False) -> None:
    """Check the browser, adapter, timestamps and clock step, and say how to fix each."""
    from gpulens._tasks.doctor import Verdict, diagnose
    from gpulens._tasks.setup import browser_options

    findings = list(diagnose(browser_options(browser)))
    if as_json:
        show_json({"checks": codec.encode(findings)})
    else:
        rows = [
            Row([f.subject, f.verdict, f.found], _TONES.get(f.verdict, Tone.PLAIN))
            for f in findings
        ]
        remedies = (Section(f.subject, [f.remedy]) for f in findings if f.remedy)
        show([Section("", [Table(("check", "verdict", "found"), (), rows)]), *remedies])
    if any(finding.verdict is Verdict.FAILED for finding in findings):
        raise typer.Exit(ExitStatus.FAILED)
