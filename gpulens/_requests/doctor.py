"""Checks the options of `doctor`, and examines this machine."""

from collections.abc import Mapping

from gpulens._tasks.doctor import Finding, Verdict, diagnose
from gpulens._tasks.setup import browser_options


def examine(options: Mapping[str, object], *, accuracy: bool) -> list[Finding]:
    """Returns the findings on the browser and the GPU, and if those work, on the accuracy."""
    browser = browser_options(options)
    findings = list(diagnose(browser))
    if accuracy and findings[-1].verdict is not Verdict.FAILED:
        from gpulens._tasks.accuracy.checks import check_accuracy

        findings += check_accuracy(browser)
    return findings
