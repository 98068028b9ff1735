"""The API's `bisect`: checks its arguments, runs the search, and makes its result."""

import math
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Unpack

from gpulens._arguments import optional, refuse, required, target_text
from gpulens._bisect.builds import BuildError, Builds
from gpulens._bisect.levels import Level, leading_figure, levels_of
from gpulens._bisect.measurer import BuildMeasurer
from gpulens._bisect.repository import Commit, Repository
from gpulens._bisect.result import Bisection, CommitVerdict, Regression
from gpulens._bisect.search import Search, Step, Verdict
from gpulens._errors import Error, InputError
from gpulens._listener import note, option
from gpulens._options import BUILD_TIMEOUT_S, Options, OptionsForGate
from gpulens._requests.compare import CompareRequest
from gpulens._sources.page.location import split_local
from pyengine.capture.file import StrPath
from pyengine.compare.gate import DEFAULT_GATE


def bisect(
    commits: str,
    *,
    page: StrPath,
    build: str | None = None,
    all: bool = False,
    repo: StrPath = ".",
    build_timeout: float = BUILD_TIMEOUT_S,
    fail_above: str | float | None = None,
    gate: str | Sequence[str] | None = None,
    seconds: float | None = None,
    run: str | None = None,
    **options: Unpack[Options],
) -> Bisection:
    """Find the commit in "GOOD..BAD" that made a page slower, by the rules of `compare`'s gate.

    `build` is a shell command that makes `page`. Both start from the folder `repo`, in a copy of
    each commit. With `all`, every commit is measured, and every slowdown is found.
    """
    judging = OptionsForGate(
        fail_above=fail_above, gate=gate or DEFAULT_GATE, seconds=seconds, run=run
    )
    request = CompareRequest(judging, options, why=False, force=False)
    given = request.options
    refuse({"cdp": given.get("cdp")}, "does not apply, as each commit has its own page")
    request.check_for_pages()
    every, command = required("all", all, bool), optional("build", build, str)
    if not 0 < (timeout_s := required("build_timeout", build_timeout, float)) < math.inf:
        raise InputError.about("build_timeout", f"is {timeout_s:g}. Give a number above 0.")
    folder = required("repo", repo, Path).resolve()
    repository = Repository.around(folder)
    inside = _page_in_checkout(target_text(page, "page"), folder, repository.top)
    line = repository.history(required("commits", commits, str))

    with Builds(repository, folder.relative_to(repository.top), command, inside, timeout_s) as made:
        if "root" in given:
            # Two pages are served from one root, so it has to hold every worktree.
            given["root"] = made.parent
        measurer = BuildMeasurer(repository, made, {**judging, **given})
        search = Search(line, measurer)
        try:
            search.run(every=every)
        except BuildError as error:
            raise InputError(f"{error} {_remedy(command, folder, repository.top)}") from None
        overall = measurer.comparisons[line[0], line[-1]]
        figure = leading_figure(overall._outcome.comparison)
        unit = levels_of(overall._outcome.comparison)[figure].unit
        rows = {row.commit: (row, level) for row, level in _rows(search, measurer, figure)}
        regressions = [_explained(step, measurer, repository) for step in search.steps]
    culprits = [commit for each in regressions for commit in each.commits]
    listed = [row for row, _ in rows.values()]
    result = Bisection(listed, culprits, regressions, figure, unit, overall)
    vars(result).update(_levels={commit: level for commit, (_, level) in rows.items() if level})
    return result


def _page_in_checkout(page: str, folder: Path, top: Path) -> str:
    """Returns the page's path from the top of the checkout, with its query."""
    path, query = split_local(page)
    # A link in the user's checkout may be none in a fresh one, so it is followed only at need.
    named = Path(os.path.abspath(folder / path))  # noqa: PTH100
    path = named if named.is_relative_to(top) else named.resolve()
    if "://" in page.removesuffix(query) or not path.is_relative_to(top):
        remedy = "Give the folder or .html file that the build makes in the repository, as in dist"
        raise InputError.about("page", f"is {page}. {remedy}.")
    return path.relative_to(top).as_posix() + query


def _remedy(command: str | None, folder: Path, top: Path) -> str:
    remedy = "Both ends have to build."
    if command and any((each / "node_modules").is_dir() for each in (folder, top)):
        example = option("build", "'npm ci && npm run build'")
        remedy += f" A fresh checkout has no node_modules, so install them, as in {example}."
    return remedy


def _rows(
    search: Search, measurer: BuildMeasurer, figure: str, *, is_branch: bool = False
) -> Iterator[tuple[CommitVerdict, Level | None]]:
    first, *others = search.line

    def level_of(commit: Commit) -> Level | None:
        found = measurer.comparisons.get((first, commit))
        return levels_of(found._outcome.comparison).get(figure) if found else None

    if not is_branch and (last := level_of(others[-1])):
        start = last._replace(b=last.a, texts=(last.texts[0],) * 2)
        yield CommitVerdict(first.hash, first.subject, Verdict.GOOD.value, value=start.b), start
    for commit in others:
        if commit in search.branches:
            yield from _rows(search.branches[commit], measurer, figure, is_branch=True)
        verdict = search.verdicts.get(commit, Verdict.UNTESTED)
        figures: dict[str, Any] = {"note": search.reasons.get(commit)}
        if level := level_of(commit):
            figures |= {"against": first.hash, "value": level.b, "change_pct": level.change_pct}
            figures["ci95_pct"] = level.ci95_pct
        yield CommitVerdict(commit.hash, commit.subject, verdict.value, **figures), level


def _explained(step: Step, measurer: BuildMeasurer, repository: Repository) -> Regression:
    """Compares the commits on either side of a slowdown, and asks what grew."""
    before, after = step.before, step.suspects[-1]
    measurer.keep_only([before, after])
    try:
        measurer.explain(before, after)
    except Error as error:
        note(f"Why {after.short} is slower is not known. {error}")
    suspects = [commit.hash for commit in step.suspects]
    files = repository.changed_files(before, after)
    return Regression(before.hash, suspects, files, measurer.comparisons.get((before, after)))
