"""The dashboard of GPU Lens, which runs in the browser. It is not a public API."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
#: Inside the package once installed, and beside it in a checkout.
STATIC = _PACKAGE / "static" if (_PACKAGE / "static").is_dir() else _PACKAGE.parent / "static"
