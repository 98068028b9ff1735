"""TARGET on the command line: a scene with its parameters, or a web page."""

import difflib
import os
import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from urllib.parse import parse_qsl, unquote_plus, urlencode

from gpulens._errors import InputError
from pyengine.protocol import SceneFiles

PAGE_SUFFIXES = (".html", ".htm", ".xhtml")
# As a development server's address is typed: this machine, or any host with a port.
_ADDRESS = re.compile(
    r"(([\w-]+\.)*localhost|[0-9]{1,3}(\.[0-9]{1,3}){3}|\[[0-9a-f:]+\]|[\w.-]{2,}(?=:))"
    r"(:[0-9]{1,5})?([/?#].*)?",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class SceneTarget:
    """A demo scene or a user's scene, with the values of its controls."""

    #: A demo's name, or the path of a scene's file as it was given.
    name: str
    #: As text. The scene knows its controls, and checks them.
    parameters: dict[str, str] = field(default_factory=dict)
    files: SceneFiles | None = field(default=None, repr=False)

    def __str__(self) -> str:
        return f"{self.name}?{urlencode(self.parameters)}" if self.parameters else self.name

    def given(self, name: str, value: str) -> "SceneTarget":
        """Returns a copy with this parameter set."""
        return replace(self, parameters=self.parameters | {name: value})


@dataclass(frozen=True, slots=True)
class PageTarget:
    """A web page to measure."""

    #: A URL, or the path of an .html file or a folder, as it was given.
    location: str

    def __str__(self) -> str:
        return self.location

    def given(self, name: str, value: str) -> "PageTarget":
        """Returns a copy with this parameter set in its query. The rest stays as it was typed."""
        location = self.location
        if re.search("[?#]", location) and os.path.exists(location):  # noqa: PTH110
            location = Path(location).absolute().as_uri()
        address, mark, fragment = location.partition("#")
        path, _, query = address.partition("?")
        kept = [p for p in query.split("&") if p and unquote_plus(p.partition("=")[0]) != name]
        return PageTarget(f"{path}?{'&'.join([*kept, urlencode({name: value})])}{mark}{fragment}")


Target = SceneTarget | PageTarget


def parse_target(text: str) -> Target:
    """Returns the scene or the page that the text names.

    A scene's name wins over a folder of that name, which is then written `./name`.
    """
    from pyengine.scenes import SCENE_NAMES

    if text.lower().startswith(("http://", "https://", "file://")) or has_own_scheme(text):
        return PageTarget(text)
    name, _, query = text.partition("?")
    if name in SCENE_NAMES:
        return SceneTarget(name, _parse_parameters(query))
    # Unlike Path.exists, this is simply false for a name that no file could have.
    exists = any(map(os.path.exists, (text, name, name.partition("#")[0])))
    if not exists and _ADDRESS.fullmatch(text):
        return PageTarget(f"http://{text}")
    if scene_file := split_scene_file(text):
        from gpulens._sources.scene.files import SceneReader

        return SceneTarget(*scene_file, SceneReader(Path(scene_file[0])).read())
    if exists:
        return PageTarget(text)
    if Path(name).suffix.lower() in PAGE_SUFFIXES:
        raise InputError(f"There is no file {name}.")
    close = difflib.get_close_matches(name.lower(), SCENE_NAMES, n=1)
    raise InputError(
        f"'{name}' is not a scene, a file, a folder or a URL that starts with http:// or https://. "
        + (f"Did you mean {close[0]}?" if close else f"The scenes are {', '.join(SCENE_NAMES)}.")
    )


def has_own_scheme(text: str) -> bool:
    """Returns whether the text is a URL like `app://./index.html`, as an Electron app may have."""
    return bool(re.match(r"(?!https?:|file:)[a-z][a-z0-9+.-]+://", text, re.IGNORECASE))


def is_capture(text: str) -> bool:
    """Returns whether the text names a `.gpulens` file, or any file that is no page or scene."""
    from pyengine.scenes import SCENE_NAMES

    suffix = Path(text).suffix.lower()
    if text in SCENE_NAMES or suffix in (*PAGE_SUFFIXES, ".py") or "://" in text:
        return False
    # Unlike Path.is_file, this is simply false for a name that no file could have.
    return suffix == ".gpulens" or os.path.isfile(text)  # noqa: PTH113


def split_scene_file(text: str) -> tuple[str, dict[str, str]] | None:
    """Returns the path and the parameters if the text names a `.py` file. A path may hold `?`."""
    match = re.fullmatch(r"(.*?\.py)(?:\?(.*))?", text, re.IGNORECASE | re.DOTALL)
    if not match or os.path.isdir(match[1]):  # noqa: PTH112
        return None
    # A page's query may happen to end in .py.
    if "?" in match[1] and not os.path.isfile(match[1]):  # noqa: PTH113
        return None
    return match[1], _parse_parameters(match[2] or "")


def _parse_parameters(query: str) -> dict[str, str]:
    parameters: dict[str, str] = {}
    for name, value in parse_qsl(query, keep_blank_values=True):
        if not name or not value:
            raise InputError(f"Parameters are written name=value&name=value, not '{query}'.")
        if name in parameters:
            raise InputError(f"The parameter '{name}' is given twice. Keep one.")
        parameters[name] = value
    return parameters
