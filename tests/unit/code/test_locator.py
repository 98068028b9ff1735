"""Frames become the user's lines, for the maps and addresses that bundlers and servers give."""

import base64
import json
from urllib.parse import quote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gpulens._sources.page.code import source_map
from gpulens._sources.page.code.files import file_name, is_library
from gpulens._sources.page.code.functions import Functions
from gpulens._sources.page.code.locator import Locator
from gpulens._sources.page.code.mappings import MapError, Mappings
from gpulens._sources.page.code.scripts import Script
from pyengine.capture.location import CodeLocation
from pyengine.capture.stack import Origin, StackFrame, parse_stack

URL = "http://localhost:5173/assets/app.js"
TEXT = "// Birds.\nfunction fly() {\n  flap();\n}\n"
#: Columns 0, 10 and 20 come from the start of line 2, from `flap`, and from no file.
MAP = {
    "version": 3,
    "sources": ["../../src/flock.ts"],
    "sourcesContent": [TEXT],
    "mappings": "AACA,UACE,U",
}
FLAP = StackFrame(URL, 1, 12, "a")
FOUND = CodeLocation("src/flock.ts", 3, "fly")


class Page:
    def __init__(self, text, map_url="app.js.map"):
        self.text, self.asked = text, []
        self.scripts = [Script(URL, map_url, loaded_from=URL)]

    def list_scripts(self, _urls):
        return self.scripts

    def download(self, url):
        self.asked.append(url)
        return self.text


def locate(data, frame=FLAP):
    return Locator(Page(data if isinstance(data, str) else json.dumps(data))).locate([frame])[0]


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(MAP),
        "\ufeff" + json.dumps(MAP),
        ")]}'\r\n" + json.dumps(MAP, indent=2).replace("\n", "\r\n"),
        json.dumps(MAP | {"sourcesContent": ["\ufeff" + TEXT.replace("\n", "\r\n")]}),
        json.dumps(MAP | {"sourcesContent": [TEXT + "'\ud800'"], "sourceRoot": None}),
        json.dumps(MAP | {"sourceRoot": "/src", "sources": ["flock.ts"]}),
        json.dumps(MAP | {"sources": ["..\\src\\flock.ts"]}),
        json.dumps(MAP | {"sources": ["webpack://game/./src/flock.ts?1f2e"]}),
    ],
)
def test_a_map_is_read_however_it_was_saved(text):
    assert locate(text).location == FOUND


def test_an_inline_map_needs_no_download():
    text = json.dumps(MAP)
    encoded = base64.b64encode(text.encode()).decode().rstrip("=")
    for url in (f"data:application/json;charset=utf-8;base64,{encoded}", f"data:,{quote(text)}"):
        page = Page("", url)
        assert (Locator(page).locate([FLAP])[0].location, page.asked) == (FOUND, [])


def test_a_section_starts_at_its_offset():
    other = {"sources": ["other.js"], "mappings": "AAAA"}
    offsets = ({"line": 0, "column": 0}, {"line": 4, "column": 100})
    index = {
        "sections": [{"offset": o, "map": m} for o, m in zip(offsets, (other, MAP), strict=True)]
    }
    assert locate(index, StackFrame(URL, 5, 112)).location == FOUND
    assert locate(index, StackFrame(URL, 1, 112)).location.file == "assets/other.js"


def test_what_the_map_ignores_or_leaves_out_is_not_the_users():
    assert locate(MAP).origin is Origin.OWN
    assert locate(MAP | {"ignoreList": [0]}).origin is Origin.LIBRARY
    assert locate(MAP | {"x_google_ignoreList": [0]}).origin is Origin.LIBRARY
    assert locate(MAP, StackFrame(URL, 1, 25)).origin is Origin.LIBRARY
    assert locate(MAP, StackFrame("gpulens-probe.js", 2, 1)).origin is Origin.PROBE
    native = {"functionName": "writeBuffer", "url": "", "scriptId": "0", "lineNumber": -1}
    assert locate(MAP, StackFrame.from_devtools(native)).origin is Origin.NATIVE


def test_without_sources_a_name_counts_only_where_a_function_begins():
    bare = {"sources": ["/a.js"], "names": ["fly"], "mappings": "UAAAA"}
    assert locate(bare, StackFrame(URL, 1, 12, "a", script="7")).location.function == "fly"
    assert locate(bare).location.function == "a"


@pytest.mark.parametrize(
    "address",
    [
        "http://localhost:5174/a.map",
        "//other.example/a.map",
        "\\\\other.example/a.map",
        "http://localhost:5173@other.example/a.map",
        "/\t/other.example/a.map",
        "file:///home/user/a.map",
        "http://[bad/a.map",
    ],
)
def test_a_map_on_another_server_is_not_asked_for(address):
    page = Page(json.dumps(MAP), address)
    locator = Locator(page)
    assert locator.locate([FLAP])[0].location == CodeLocation("assets/app.js", 1, "a")
    assert page.asked == []
    assert "not on the server that the script came from" in locator.notes[0]


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("<!doctype html>", "is not a valid source map"),
        ("[" * 9000, "is not a valid source map"),
        ("{}", "is not a valid source map"),
        (json.dumps(MAP | {"mappings": "AA"}), "wrong number of fields"),
        (json.dumps(MAP | {"mappings": "AAAg"}), "cut short"),
        (json.dumps(MAP | {"mappings": "AAAé"}), "not base64"),
        (json.dumps(MAP | {"mappings": "AAAggggggggA"}), "too large"),
        (json.dumps(MAP) + " " * 10_000, "over the limit"),
    ],
    ids=range(8),
)
def test_a_bad_map_leaves_the_frame_as_it_ran_and_says_why(monkeypatch, text, fault):
    monkeypatch.setattr(source_map, "LIMIT_BYTES", 10_000)
    locator = Locator(Page(text))
    found = locator.locate([StackFrame(URL, 1, 900, "a")])[0]
    assert (str(found.location), found.own) == ("assets/app.js:1:900", True)
    (note,) = locator.notes
    assert fault in note


@settings(derandomize=True, max_examples=200)
@given(st.text("ACDgh/,;", max_size=30), st.integers(0, 3), st.integers(0, 40))
def test_any_mappings_are_read_or_refused(text, line, column):
    try:
        found = Mappings(text).find(line, column)
    except MapError:
        return
    assert found is None or min(found[:3]) >= 0


@pytest.mark.parametrize(
    ("code", "name"),
    [
        ("function a() { function b() {} HERE }", "a"),
        ("const a = async <T,>(x: T): Promise<{y: T}> => { '🐦🐦'; HERE }", "a"),
        ("const HERE = () => 1", "HERE"),
        ("function a() { const b = HERE(); }", "a"),
        ("class A { constructor() { HERE } }", "A"),
        ("class A { static async *b() { HERE } }", "b"),
        ("x = { 'on-tick': function () { HERE } }", "on-tick"),
        ("A.prototype.b = function () { `${'}'}`; /}/; HERE }", "b"),
        ("function a() { list.forEach(() => HERE) }", ""),
        ("function a() {} HERE", ""),
    ],
)
def test_the_function_around_a_place_has_its_original_name(code, name):
    column = len(code[: code.index("HERE")].encode("utf-16-le")) // 2
    assert Functions(code, "a.ts").around(0, column) == name


def test_a_function_may_begin_at_its_export():
    assert Functions("export function a() {}", "a.ts").around(0, 0) == "a"


def test_scripts_in_markup_are_read_and_other_languages_are_not():
    vue = "<template>it's {</template>\n<script setup>\nfunction a() { b() }\n</script>"
    assert Functions(vue, "App.vue").around(2, 15) == "a"
    assert Functions("function A() { return <b>it's {c()}</b> }", "a.jsx").around(0, 31) == "A"
    assert Functions("void a() { b(); }", "a.cpp").around(0, 11) is None


@pytest.mark.parametrize(
    ("url", "name", "library"),
    [
        ("http://me:secret@localhost/src/my%20game.ts?token=1", "src/my game.ts", False),
        ("http://localhost/", "index.html", False),
        ("http://localhost/@fs/home/me/shared/a.ts", "/home/me/shared/a.ts", False),
        ("blob:http://localhost/1234", "(blob script)", False),
        ("https://cdn.mygame.example/three-scene.js", "three-scene.js", False),
        ("http://localhost/src/transformers-demo.js", "src/transformers-demo.js", False),
        ("http://h/node_modules/.vite/deps/three.js?v=1", "node_modules/.vite/deps/three.js", True),
        ("http://h/@vite/client", "@vite/client", True),
        ("https://cdn.example/lib@1.2.3/a.js", "lib@1.2.3/a.js", True),
        ("http://h/js/three.webgpu.min.js", "js/three.webgpu.min.js", True),
        ("http://h/ort-wasm-simd-threaded.jsep.wasm", "ort-wasm-simd-threaded.jsep.wasm", True),
        ("chrome-extension://abc/content.js", "content.js", True),
    ],
)
def test_an_address_gives_a_file_and_its_owner(url, name, library):
    assert (file_name(url), is_library(url)) == (name, library)


def test_stacks_of_each_browser_are_parsed():
    stack = """Error: at 12:30
    at async Flock.update [as step] (http://h/a (1).js?x=1:2:3)
    at new Flock (http://h/a.js:4:5)
    at http://h/@vite/client:6:7
    at Array.forEach (<anonymous>)
    at eval (eval at f (http://h/a.js:1:1), <anonymous>:8:9)
    at add (http://h/a.wasm:wasm-function[3]:0x1f)
async*tick@http://h/@fs/b.js:10:11"""
    assert parse_stack(stack) == (
        StackFrame("http://h/a (1).js?x=1", 2, 3, "update"),
        StackFrame("http://h/a.js", 4, 5, "Flock"),
        StackFrame("http://h/@vite/client", 6, 7),
        StackFrame("", 8, 9, "eval"),
        StackFrame("http://h/a.wasm", 1, 32, "add"),
        StackFrame("http://h/@fs/b.js", 10, 11, "tick"),
    )
