"""Makes today's outputs of each measurement from its saved sample.

After a change that is meant to show, write the pinned files again and read their diff:

    python -m tests.unit.released.outputs
"""

import contextlib
import enum
import functools
import html.parser
import json
import re
import shutil
import tempfile
from pathlib import Path

import gpulens
from tests.unit.released.stand_ins import SAMPLES, SAVED, TARGET, commands, measuring, run_command

PINNED = SAMPLES.parent / "pinned"
#: The arguments of each measurement's command.
MEASUREMENTS = {
    "draws": [TARGET],
    "tiles": [TARGET],
    "kernels": [TARGET],
    "why": [TARGET],
    "lines": [TARGET],
    "try": [TARGET, "--shader", f"water={SAVED / 'water.wgsl'}"],
    "tune": [TARGET],
    "bench": [],
}
_OTHER_VIEWS = {"draws": ["--by", "group"], "kernels": ["--shapes"]}
_NOT_TEXT = re.compile(r"<(style|svg)\b.*?</\1>", re.DOTALL)
_API_CALLS = {
    **{kind: (kind,) for kind in ("draws", "tiles", "kernels", "why", "lines", "tune")},
    "try": ("try_shader", "water", SAVED / "water.wgsl"),
}
#: The attributes of a capture that hold every frame. The samples pin those.
_FRAMES = {"capture", "main", "streams", "measurements"}


def printed(*arguments):
    """Returns what a command prints, with no space at the ends of lines."""
    status, text = run_command(*arguments)
    assert status == 0, f"gpulens {arguments[0]} exited with {status}"
    return "".join(f"{line.rstrip()}\n" for line in text.splitlines())


def measured(kind, *flags):
    with measuring(SAVED / f"{kind}.gpulens"):
        return printed(kind, *MEASUREMENTS[kind], *flags)


def reported(kind, *flags):
    # The report prints the file's name, which must not depend on where the checkout is.
    with contextlib.chdir(SAVED):
        return printed("report", f"{kind}.gpulens", *flags)


def as_json(output, kind):
    return _json_text(json.loads(output(kind, "--json")))


def html_text(output, kind):
    """Returns the words of the page that `-o` writes, one line for each row or paragraph."""
    with tempfile.TemporaryDirectory() as folder:
        page = Path(folder) / "report.html"
        output(kind, "-o", page)
        markup = page.read_text(encoding="utf-8")
    reader = _PageText()
    reader.feed(_NOT_TEXT.sub("", markup).replace(f"GPU Lens {gpulens.__version__}", "GPU Lens"))
    lines = (" ".join(line.split()) for line in reader.text.splitlines())
    return "".join(f"{line}\n" for line in lines if line)


def exported(kind, *flags):
    return printed("export", SAVED / f"{kind}.gpulens", *flags)


def api_result(kind):
    sample = SAVED / f"{kind}.gpulens"
    with measuring(sample):
        name, *arguments = _API_CALLS.get(kind, [None])
        result = (
            getattr(gpulens, name)(TARGET, *arguments) if name else gpulens.load_capture(sample)
        )
    columns = list(result.to_dataframe().columns)
    return _json_text({"repr": repr(result), "columns": columns, "attributes": _plain(result)})


def flags():
    lines = []
    for command, parser in sorted(commands().items()):
        lines.append(command)
        for each in sorted(parser.params, key=_flag_order):
            default = None if each.default is False else _plain(each.default)
            facts = {
                "takes no value": getattr(each, "is_flag", False),
                "is required": each.required,
                "may be repeated": each.multiple,
                f"is by default {default!r}": default is not None,
            }
            said = ", ".join(fact for fact, holds in facts.items() if holds)
            lines.append(f"    {_flag_order(each) or 'an argument'} {said}".rstrip())
    return "\n".join(lines) + "\n"


def _flag_order(parameter):
    """Returns an option's flags. Arguments have none, so they sort first and keep their order."""
    if parameter.param_type_name == "argument":
        return ""
    return " ".join(sorted((*parameter.opts, *parameter.secondary_opts)))


def _outputs():
    yield "flags.txt", flags
    for kind in MEASUREMENTS:
        yield f"{kind}/terminal.txt", functools.partial(measured, kind)
        yield f"{kind}/json.json", functools.partial(as_json, measured, kind)
        yield f"{kind}/report.txt", functools.partial(reported, kind)
        yield f"{kind}/export-html.txt", functools.partial(html_text, exported, kind)
        if kind != "bench":
            yield f"{kind}/html.txt", functools.partial(html_text, measured, kind)
    for kind, view in _OTHER_VIEWS.items():
        yield (
            f"{kind}/terminal-{view[-1].lstrip('-')}.txt",
            functools.partial(measured, kind, *view),
        )
    for kind in (*_API_CALLS, "script"):
        yield f"{kind}/api.json", functools.partial(api_result, kind)
    yield "script/report.txt", functools.partial(reported, "script")
    yield "script/json.json", functools.partial(as_json, reported, "script")
    yield "script/export-html.txt", functools.partial(html_text, exported, "script")


def _plain(value):
    """Returns a JSON value, in which an object is its public attributes, whatever its class."""
    if isinstance(value, enum.Enum):
        return value.value
    if isinstance(value, str | int | float | None):
        return value
    if isinstance(value, dict):
        return {_plain(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    names = (name for name in dir(value) if not name.startswith("_") and name not in _FRAMES)
    attributes = {name: getattr(value, name) for name in names}
    return {name: _plain(item) for name, item in attributes.items() if not callable(item)}


def _json_text(value):
    # The last digits of a sum differ between processors.
    rounded = json.loads(json.dumps(value), parse_float=lambda text: float(f"{float(text):.9g}"))
    return json.dumps(rounded, indent=1, sort_keys=True) + "\n"


class _PageText(html.parser.HTMLParser):
    _INLINE = frozenset({"td", "th", "span", "b", "i", "code", "a", "small", "strong", "dd"})
    text = ""

    def handle_starttag(self, tag, attrs):
        self.text += " " if tag in self._INLINE else "\n"

    def handle_data(self, data):
        self.text += data


#: The function that makes each pinned file, under that file's path in `PINNED`.
OUTPUTS = dict(_outputs())

if __name__ == "__main__":
    texts = {PINNED / name: make() for name, make in OUTPUTS.items()}
    shutil.rmtree(PINNED, ignore_errors=True)
    for path, text in texts.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8", newline="\n")
