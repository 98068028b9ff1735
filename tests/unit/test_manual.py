"""The manual's links, and the commands that the README prints."""

import re
import shlex
from pathlib import Path

import pytest
import typer

from gpulens._cli import app

ROOT = Path(__file__).parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    for link in re.findall(r"\]\((?!https?:)([^)]*)\)", prose(page)):
        name, _, anchor = link.partition("#")
        yield (page.parent / name).resolve() if name else page, anchor


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_to_a_file_and_a_heading(page):
    for target, anchor in links(page):
        assert target.exists()
        assert not anchor or anchor in anchors(target), f"{target.name}#{anchor}"


def test_the_readme_lists_every_page_and_every_picture_is_shown():
    assert {target for target, _ in links(ROOT / "README.md")} >= set(ROOT.glob("docs/**/*.md"))
    assert {target for page in PAGES for target, _ in links(page)} >= set(
        ROOT.glob("docs/**/*.png")
    )


def test_the_readmes_commands_and_flags_exist():
    commands = typer.main.get_command(app._make_app()).commands
    lines = re.findall(r"`gpulens ([^`]+)`", prose(ROOT / "README.md"))
    assert len(lines) > 10
    for name, *words in map(shlex.split, lines):
        flags = {flag for parameter in commands[name].params for flag in parameter.opts}
        assert {word for word in words if word.startswith("-")} <= flags, name
