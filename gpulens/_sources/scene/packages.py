"""The packages that a scene's inline script metadata (PEP 723) names, as wheels for Pyodide."""

import base64
import re
import sys
import tomllib
from pathlib import Path

from gpulens._errors import Error, InputError
from gpulens._listener import note
from gpulens._site.cache import Cache, Files, open_cache, sha256
from gpulens._site.fetch import fetch_wheels
from gpulens._site.pins import Pins, load_pins, name_and_version
from gpulens._site.tools import run_tool

MAX_WHEEL_BYTES = 32 * 2**20

_BLOCK = re.compile(r"^# /// script[ \t]*\n((?:#(?: .*)?\n)*?)# ///[ \t]*$", re.MULTILINE)
_OPENING = re.compile(r"^# /// script[ \t]*$", re.MULTILINE)
_NAME = re.compile(r"[A-Za-z0-9][\w.-]*")
# The site has these already, whatever version is asked for.
_PROVIDED = {"gpulens", "msgspec", "numpy", "micropip"}


def read_requirements(path: Path, source: str) -> tuple[str, ...]:
    """Returns the packages that the scene's metadata names, except those that the site has."""
    opening = _OPENING.search(source)
    if not opening:
        return ()
    line = source.count("\n", 0, opening.start()) + 1
    where = f"{path}, line {line}: the `# /// script` block"
    blocks = _BLOCK.findall(source)
    if len(blocks) != 1:
        raise InputError(f"{where} must come once, and end with a `# ///` line.")
    try:
        # The blank lines make TOML's line numbers the file's own.
        metadata = tomllib.loads("\n" * line + re.sub(r"(?m)^# ?", "", blocks[0]))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{where} is not valid TOML: {error}.") from None
    listed = metadata.get("dependencies", [])
    if not isinstance(listed, list) or not all(_project(item) for item in listed):
        raise InputError(f'{where} needs a list of packages, as in dependencies = ["pyglm"].')
    return tuple(item.strip() for item in listed if _project(item) not in _PROVIDED)


def fetch_packages(requirements: tuple[str, ...]) -> tuple[dict[str, str], bool]:
    """Returns the wheels in base64, micropip's among them, and whether any of them needs NumPy."""
    if not requirements:
        return {}, False
    pins = load_pins()
    key = "scene-packages/" + sha256(repr((requirements, pins.pyodide_version)).encode())[:16]
    # A wheel that is named by its address may have been built again.
    reusable = not any("@" in requirement for requirement in requirements)
    with open_cache() as cache:
        own = {name_and_version(path.name)[0]: path for path in fetch_wheels(cache, pins)}
        wheels = cache.load(key) if reusable else None
        if wheels is None:
            wheels = _download(requirements, own["numpy"], pins, cache)
            cache.store(key, wheels)
        wheels[own["micropip"].name] = own["micropip"].read_bytes()
    # The engine has imported its own msgspec, and a second one cannot take its place.
    wheels = {name: data for name, data in wheels.items() if not name.startswith("msgspec-")}
    needs_numpy = wheels.pop(own["numpy"].name, None) is not None
    if sum(map(len, wheels.values())) > MAX_WHEEL_BYTES:
        raise InputError(
            f"The scene's packages are over {MAX_WHEEL_BYTES // 2**20} MiB. Name fewer of them."
        )
    return {name: base64.b64encode(data).decode() for name, data in wheels.items()}, needs_numpy


def _project(requirement: object) -> str:
    match = _NAME.match(requirement.strip()) if isinstance(requirement, str) else None
    return match[0].lower() if match else ""


def _download(requirements: tuple[str, ...], numpy: Path, pins: Pins, cache: Cache) -> Files:
    names = ", ".join(requirements)
    note(f"Downloading the scene's packages: {names}")
    folder, constraints = cache.scratch / "wheels", cache.scratch / "constraints.txt"
    constraints.write_text("==".join(name_and_version(numpy.name)), encoding="utf-8")
    command: list[str | Path] = [sys.executable, "-m", "pip", "download", "--quiet"]
    command += ["--disable-pip-version-check", "--only-binary=:all:", "--dest", folder]
    command += ["--python-version", pins.python_version, "--platform", pins.platforms[0]]
    command += ["--constraint", constraints, "--find-links", numpy.parent]
    try:
        run_tool("pip", [*command, *requirements], cache.scratch)
    except Error as error:
        raise InputError(
            f"Could not get {names}: {error}. A package needs a pure Python wheel, or one for "
            f"{pins.platforms[0]}. Check its name, and the network."
        ) from None
    return {path.name: path.read_bytes() for path in folder.glob("*.whl")}
