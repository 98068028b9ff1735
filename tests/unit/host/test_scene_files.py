import json
import os
import re

import pytest

from gpulens._cli.app import run
from gpulens._errors import InputError
from gpulens._sources.page.steps import load_steps
from gpulens._sources.scene.bench_files import gather_files
from gpulens._sources.scene.files import SceneReader
from gpulens._sources.scene.packages import read_requirements
from gpulens._sources.scene.publisher import Publisher
from gpulens._sources.target import PageTarget, parse_target
from pyengine.protocol import decode_command, decode_report
from tests.conftest import ROOT

SOURCE = "# é\nname = 'Ünï'\n"


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")


def test_the_guide_shows_the_examples_that_the_browser_tests_run():
    guide = (ROOT / "docs/python/own-scenes.md").read_text(encoding="utf-8")
    shown = dict(re.findall(r"`(\w+\.\w+)`\n\n```\w+\n(.*?)```", guide, re.DOTALL))
    files = (path for path in (ROOT / "examples/scenes").iterdir() if path.is_file())
    assert shown == {path.name: path.read_text(encoding="utf-8") for path in files}


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_utf_8_with_any_line_ends_reads_the_same(tmp_path, encoding, newline):
    names = ("ma scène.py", "flou é.wgsl")
    for name in names:
        (tmp_path / name).write_text(SOURCE, encoding=encoding, newline=newline)
    assert SceneReader(tmp_path / names[0]).read().texts == dict.fromkeys(names, SOURCE)


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-be", "utf-32", "cp1252"])
@pytest.mark.parametrize("name", ["scene.py", "helper.py", "blur.wgsl"])
def test_scene_file_in_another_encoding_is_named_with_the_remedy(tmp_path, name, encoding):
    write(tmp_path, {"scene.py": "import helper"})
    (tmp_path / name).write_text(SOURCE, encoding=encoding)
    with pytest.raises(InputError, match=rf"{name}.* Save it as UTF-8"):
        SceneReader(tmp_path / "scene.py").read()


@pytest.mark.parametrize("declared", ["klingon", "hex", "utf-16"])
def test_declared_encoding_that_python_cannot_use_is_refused(tmp_path, declared):
    write(tmp_path, {"scene.py": f"# coding: {declared}\nx = 1\n"})
    with pytest.raises(InputError, match=r"scene\.py.* Save it as UTF-8"):
        SceneReader(tmp_path / "scene.py").read()


@pytest.mark.parametrize("read", [gather_files, load_steps])
def test_benchmark_or_steps_in_utf_16_are_refused_before_a_browser_starts(tmp_path, read):
    (tmp_path / "mine.py").write_text(SOURCE, encoding="utf-16")
    with pytest.raises(InputError, match=r"mine\.py is UTF-16.* Save it as UTF-8"):
        read(tmp_path / "mine.py")


def test_a_legacy_encoding_is_read_only_if_the_file_declares_it(tmp_path):
    path = tmp_path / "scene.py"
    path.write_text(f"# coding: cp1252\n{SOURCE}", encoding="cp1252")
    assert SceneReader(path).read().texts["scene.py"] == f"# coding: utf-8\n{SOURCE}"
    path.write_text(f"\n\n{SOURCE}", encoding="cp1252")
    with pytest.raises(InputError, match=r"scene\.py, line 3: .* Save it as UTF-8"):
        SceneReader(path).read()


@pytest.mark.parametrize("ending", ["", "def broken(:"])
def test_only_what_the_scene_uses_travels(tmp_path, ending):
    used = {
        "a/scene.py": f"import helper\nfrom kit import mesh\nshader('../common.wgsl')\n{ending}",
        "a/helper.py": "import scene",
        "a/kit/__init__.py": "",
        "a/kit/mesh.py": "from . import grid",
        "a/kit/grid.py": "",
        "a/beside.wgsl": "",
        "common.wgsl": "",
    }
    write(tmp_path, {**used, "a/private.py": "", "a/notes.txt": "", "other.wgsl": ""})
    files = SceneReader(tmp_path / "a/scene.py").read()
    assert (files.main, files.texts, files.archives) == ("a/scene.py", used, ())


@pytest.mark.parametrize(
    ("source", "archives"),
    [
        ("import numpy as np", ("numpy",)),
        ("from pyengine import (\n Scene,\n TimingManager)", ("timing",)),
        ("from pyengine import *", ("numpy", "timing")),
    ],
)
def test_separate_downloads_come_when_the_scene_imports_them(tmp_path, source, archives):
    write(tmp_path, {"scene.py": source})
    assert SceneReader(tmp_path / "scene.py").read().archives == archives


def test_inline_metadata_leaves_out_what_the_site_has():
    block = '# /// script\n# dependencies = [\n#  "NumPy>=2",\n#\n#  "pyrr<1"]\n# ///\n'
    assert read_requirements(ROOT, f"#!/usr/bin/env python\n{block}") == ("pyrr<1",)


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("# dependencies = []\n", "end with"),
        ("# dependencies = [pyrr]\n# ///", "TOML.*line 3"),
        ('# dependencies = "pyrr"\n# ///', "list of packages"),
        ('# dependencies = ["--pre"]\n# ///', "list of packages"),
    ],
)
def test_bad_inline_metadata_names_its_line(body, words):
    with pytest.raises(InputError, match=f"line 2: .*{words}"):
        read_requirements(ROOT, f"\n# /// script\n{body}")


def test_a_file_is_a_target_and_a_missing_one_is_bad_input(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    write(tmp_path, {"my scène.py": "", "page.html": ""})
    target = parse_target("my scène.py?x=1")
    assert (str(target), target.files.main) == ("my scène.py?x=1", "my scène.py")
    assert parse_target("page.html?file=a.py") == PageTarget("page.html?file=a.py")
    assert run(["gone.py", "--no-open"]) == 2
    assert "There is no file gone.py" in capsys.readouterr().err


def test_a_save_is_published_once_it_has_settled_and_a_deleted_file_is_told(tmp_path):
    write(tmp_path, {"own/scene.py": "import later", "site/manifest.json": "{}"})
    scene, site = tmp_path / "own/scene.py", tmp_path / "site"
    publisher = Publisher(scene, {"x": "1"})
    publisher.start(site)
    snapshot = site / json.loads((site / "manifest.json").read_text())["scene"]

    def settled():
        publisher.poll()
        publisher.poll()
        return snapshot.read_text()

    first = settled()
    assert decode_command(first).parameters == {"x": "1"}
    os.utime(snapshot, (0, 0))
    write(tmp_path, {"own/unrelated.txt": ""})
    assert (settled(), snapshot.stat().st_mtime) == (first, 0)
    scene.unlink()
    publisher.poll()
    assert snapshot.read_text() == first
    assert "There is no file" in decode_report(settled()).message
    write(tmp_path, {"own/scene.py": "import later"})
    assert settled() == first
    write(tmp_path, {"own/later.py": "x = 1"})
    assert decode_command(settled()).files.texts["later.py"] == "x = 1"
