"""Which file a request means. Nothing here touches the disk."""

import re
from pathlib import PurePath, PureWindowsPath
from typing import TypeVar
from urllib.parse import unquote

AnyPath = TypeVar("AnyPath", bound=PurePath)

# To Windows these are a drive, another machine's share, a stream or a device. Merely asking
# whether a share exists sends the user's credentials to it.
_NO_WINDOWS_FILE = re.compile(
    r".*[\\:].*|(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[0-9¹²³]) *(\..*)?|[. ]+",
    re.IGNORECASE | re.DOTALL,
)


def requested(root: AnyPath, url_path: str) -> AnyPath | None:
    """Returns the file that a URL's path names, or None if it could lead outside `root`."""
    names = [name for name in unquote(url_path).split("/") if name not in ("", ".")]
    if ".." in names:
        return None
    if isinstance(root, PureWindowsPath) and any(map(_NO_WINDOWS_FILE.fullmatch, names)):
        return None
    return root.joinpath(*names)


def is_public(path: PurePath, root: PurePath, home: PurePath) -> bool:
    """Returns whether the path is inside `root` and not hidden: `.env` and `.git` hold secrets.

    `home` is the page's own folder, which may itself be hidden, as a build's `.output` is.
    """
    if not path.is_relative_to(root):
        return False
    known = next(folder for folder in (home, *home.parents) if path.is_relative_to(folder))
    # pnpm and Vite keep modules in hidden folders of node_modules.
    names = path.relative_to(known).parts
    return not any(
        name.startswith(".") and name != ".well-known" and parent != "node_modules"
        for parent, name in zip((known.name, *names), names, strict=False)
    )
