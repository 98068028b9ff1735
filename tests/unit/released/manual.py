"""Tells which facts about the product the manual shows. Only those are promised to users."""

import re
from pathlib import Path

DOCS = Path(__file__).parents[3] / "docs"
#: The pages that describe each part of the surface. Any page may describe the other parts.
_PAGES = {
    "python_names": ("api", "own-scenes", "bench", "numbers", "plain-page", "captures"),
    "loaded_capture": ("captures", "python"),
}
#: The manual describes these parts in words, and not by name.
_IN_WORDS = ("exit_statuses", "routes")
_NAME = re.compile(r"-*\w[\w-]*")
_CODE = re.compile(r"```.*?```|`[^`]+`", re.DOTALL)
_SUBJECT = re.compile(r"gpulens(?: (?!takes)\w+)?(?: -\S+)?(?= |$)|\w+ --json(?: \.\S+)?|\S+")
_PARAMETER = re.compile(r" (?:takes (?!a value|no value|argument)|defaults )(\w+)")


def shown_in_manual(part, facts):
    """Returns the facts whose every name is set as code on the pages about that part."""
    if part in _IN_WORDS:
        return sorted(facts)
    manual = {page.stem: page for page in DOCS.rglob("*.md")}
    pages = [manual[name] for name in _PAGES.get(part, manual)]
    code = (span for page in pages for span in _CODE.findall(page.read_text(encoding="utf-8")))
    shown = {name for span in code for name in _NAME.findall(span)}
    return sorted(fact for fact in facts if shown.issuperset(_names_in(fact)))


def _names_in(fact):
    """Returns the names in a fact's subject, and that of the parameter that it is about."""
    subject = _SUBJECT.match(fact)[0]
    names = [*_NAME.findall(subject), *_PARAMETER.findall(fact)]
    if member := re.search(r"\.[A-Z_]+ = '(.+)'", fact):
        # The manual gives an enum's members by their values.
        return [*names[:-1], member[1]]
    # The manual shows these three classes, whose members are WebGPU's own constants.
    return names[:2] if re.match(r"pyengine\.(\w+Usage|ShaderStage)\.", fact) else names
