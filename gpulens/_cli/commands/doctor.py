"""`gpulens doctor`"""

from collections import defaultdict
from typing import Annotated

import typer

from gpulens._cli.exit_status import ExitStatus
from gpulens._cli.options import JsonOption
from gpulens._options import OptionsForBrowser
from gpulens._output.terminal import show, show_json
from pyengine.capture import codec
from pyengine.present.model import Row, Section, Table, Tone

_TONES = {"warning": Tone.DOUBT, "failed": Tone.BAD}


def doctor(
    browser: OptionsForBrowser,
    accuracy: Annotated[
        bool,
        typer.Option(
            "--accuracy", help="Also try each measurement on work of known cost, for a minute."
        ),
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Check the browser, adapter, timestamps and clock step, and say how to fix each."""
    from gpulens._requests.doctor import examine

    findings = examine(browser, accuracy=accuracy)
    if as_json:
        show_json({"checks": codec.encode(findings)})
    else:
        rows = [
            Row([f.subject, f.verdict, f.found], _TONES.get(f.verdict, Tone.PLAIN))
            for f in findings
        ]
        subjects = defaultdict(list)
        for finding in findings:
            subjects[finding.remedy].append(finding.subject)
        remedies = (Section("; ".join(own), [text]) for text, own in subjects.items() if text)
        show([Section("", [Table(("check", "verdict", "found"), (), rows)]), *remedies])
    if any(finding.verdict == "failed" for finding in findings):
        raise typer.Exit(ExitStatus.FAILED)
