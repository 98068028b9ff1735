"""`gpulens script`, and what its file does where there is no browser."""

import gzip
import io
import shutil
import subprocess

import pytest

import pyengine
from gpulens._cli.app import run
from pyengine import CaptureError, load_capture
from pyengine.capture.file import is_as_saved
from tests.node_packages import node_package
from tools.bootstrap import ROOT

USE = """
import "./gpulens.js";
gpulens.start({ megabytes: 8 });
export const file: Blob = await gpulens.stop();
// @ts-expect-error: it is a number.
gpulens.start({ megabytes: "8" });
"""


@pytest.fixture
def script(tmp_path):
    assert run(["script", "-o", str(tmp_path / "gpulens.js")]) == 0
    return tmp_path / "gpulens.js"


def test_the_script_is_under_20_kb_gzipped_and_names_its_version(script):
    assert len(gzip.compress(script.read_bytes(), compresslevel=6)) < 20_000
    # A page that names no charset would misread anything but ASCII.
    assert script.read_text(encoding="ascii").startswith(f"// GPU Lens {pyengine.__version__}")


def test_typescript_finds_the_declarations_beside_it(script):
    script.with_name("use.mts").write_text(USE)
    command = [node_package("typescript") / "bin/tsc", "--noEmit", "--strict", "use.mts"]
    done = subprocess.run(command, cwd=script.parent, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


def test_a_server_that_renders_the_page_can_import_it_and_its_file_says_why_it_is_empty(script):
    code = """require("./gpulens.js"); gpulens.start();
        gpulens.stop().then((file) => file.arrayBuffer())
            .then((bytes) => process.stdout.write(Buffer.from(bytes)));
    """
    done = subprocess.run(
        [shutil.which("node"), "-e", code], cwd=script.parent, capture_output=True, check=True
    )
    script.with_name("empty.gpulens").write_bytes(done.stdout)
    with pytest.raises(CaptureError, match=r"nothing was recorded\. There is no WebGPU here"):
        load_capture(script.with_name("empty.gpulens"))
    # An edit of it through `| gzip` would look the same, so `record -o` asks for --force.
    assert not is_as_saved(io.BytesIO(done.stdout))


@pytest.mark.parametrize(("name", "types"), [("a.b.mjs", "a.b.d.mts"), ("lens.cjs", "lens.d.cts")])
def test_each_kind_of_script_gets_its_kind_of_declarations(tmp_path, name, types):
    assert run(["script", "-o", str(tmp_path / name)]) == 0
    assert {path.name for path in tmp_path.iterdir()} == {name, types}


@pytest.mark.parametrize("kept", [b"export const mine: 1;\n", b"\xff\xfe", b""])
def test_a_users_own_declarations_are_kept_and_the_script_is_still_written(tmp_path, capsys, kept):
    (tmp_path / "lens.d.ts").write_bytes(kept)
    assert run(["script", "-o", str(tmp_path / "lens.js")]) == 0
    assert (tmp_path / "lens.d.ts").read_bytes() == kept and (tmp_path / "lens.js").exists()
    assert f"Kept {tmp_path / 'lens.d.ts'}" in capsys.readouterr().err


def test_writing_it_again_has_nothing_to_say_of_its_own_declarations(script, capsys):
    types = script.with_suffix(".d.ts")
    types.write_bytes(b"\r\n".join(types.read_bytes().splitlines()))
    capsys.readouterr()
    assert run(["script", "-o", str(script)]) == 0
    assert ".d.ts" not in capsys.readouterr().err


@pytest.mark.parametrize(
    ("name", "said"), [("index.html", "End the name with .js"), ("missing/gpulens.js", "missing")]
)
def test_a_name_that_cannot_take_it_is_refused_and_nothing_is_written(tmp_path, capsys, name, said):
    assert run(["script", "-o", str(tmp_path / name)]) == 2
    assert said in capsys.readouterr().err and not list(tmp_path.iterdir())


def test_the_guide_shows_the_playwright_test_that_the_browser_tests_run():
    example = (ROOT / "examples/playwright/gpu.spec.js").read_text(encoding="utf-8")
    assert f"```js\n{example}```" in (ROOT / "docs/script.md").read_text(encoding="utf-8")
