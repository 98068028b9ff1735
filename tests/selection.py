"""A pytest plugin that chooses which tests run, in which order, and in how many processes.

With no path, `-k` or `-m`, pytest runs the quick set: the unit tests, and the browser tests that
are marked `quick`. `--all` adds the other browser tests.
"""

from collections.abc import Generator
from pathlib import Path

import pytest

UNIT = Path(__file__).resolve().with_name("unit")
#: A software GPU uses every core, so more browsers at once would only slow one another.
PROCESSES = 2


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--all", action="store_true", help="add the browser tests that are not quick")


@pytest.hookimpl(wrapper=True)
def pytest_cmdline_main(config: pytest.Config) -> Generator[None, object, object]:
    undecided = config.option.numprocesses is None and not hasattr(config, "workerinput")
    if undecided and not (_names_tests(config) or config.option.usepdb):
        config.option.numprocesses = PROCESSES
    if config.option.numprocesses:
        # A file's tests share dashboards, and files must start in the order that is set below.
        config.option.dist, config.option.loadscopereorder = "loadfile", False
    return (yield)


def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    if _is_quick_run(config):
        config.hook.pytest_deselected(items=[item for item in items if not _is_quick(item)])
        items[:] = filter(_is_quick, items)
    # Once the shared browser is open its event loop is running, and `asyncio.run` refuses to start.
    # The probe's files are short, so with them last the processes end together.
    items.sort(key=lambda item: (not _is_unit(item), item.path.parent.name == "probe"))


def pytest_terminal_summary(terminalreporter: pytest.TerminalReporter) -> None:
    if _is_quick_run(terminalreporter.config):
        terminalreporter.line("This was the quick set. `./run test --all` runs every browser test.")


def _names_tests(config: pytest.Config) -> bool:
    return bool(config.option.file_or_dir or config.option.keyword or config.option.markexpr)


def _is_quick_run(config: pytest.Config) -> bool:
    return not (config.option.all or _names_tests(config) or config.getoption("lf", False))


def _is_unit(item: pytest.Item) -> bool:
    return item.path.resolve().is_relative_to(UNIT)


def _is_quick(item: pytest.Item) -> bool:
    return _is_unit(item) or item.get_closest_marker("quick") is not None
