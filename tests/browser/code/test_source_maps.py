"""A page's stacks become the user's own lines, and a map's address leads to no other server."""

import contextlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from gpulens._listener import Listener, listening
from gpulens._sources.page import open_page
from pyengine.capture.location import CodeLocation
from pyengine.capture.stack import Origin, StackFrame, parse_stack
from tests.browser.vite import vite_build, vite_dev_server

FLOCK = Path(__file__).with_name("flock")


def marked(function: str) -> CodeLocation:
    """Returns the line of the project that ends in a comment with this name."""
    (found,) = (
        CodeLocation(f"src/{path.name}", number, function)
        for path in (FLOCK / "src").iterdir()
        for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1)
        if line.endswith(f"// {function}")
    )
    return found


def stacks_of(source) -> dict[str, str]:
    source.page.wait_for_function("globalThis.stacks", polling=50)
    return source.page.evaluate("stacks()")


@pytest.mark.parametrize("kind", ["dev server", "minified build"])
def test_a_vite_project_gives_original_files_lines_and_names(browser, kind):
    with contextlib.ExitStack() as stack:
        is_dev = kind == "dev server"
        target = stack.enter_context(vite_dev_server(FLOCK)) if is_dev else vite_build(FLOCK)
        source = stack.enter_context(open_page(browser, str(target)))
        stacks = stacks_of(source)
        assert source.code.sources_of(stacks.values()) == [marked(name) for name in stacks]

        (inner,) = source.code.locate(parse_stack(stacks["throughLibrary"])[:1])
        assert (inner.origin, inner.location.function) == (Origin.LIBRARY, "dispatchEvent")
        assert inner.location.file == "node_modules/three/build/three.core.js"
        inline = source.page.evaluate("inlineHelper()")
        (found,) = source.code.sources_of([inline])
        assert (found.file, found.function) == ("index.html", "inlineHelper")

        # V8's profilers give the place where a function begins.
        session = source.page.context.new_cdp_session(source.page)
        session.send("Profiler.enable")
        session.send("Profiler.start")
        source.page.evaluate("for (let n = 0; n < 3e4; n++) kept[0]([])")
        nodes = session.send("Profiler.stop")["profile"]["nodes"]
        located = source.code.locate(StackFrame.from_devtools(n["callFrame"]) for n in nodes)
        own = {frame.location for frame in located if frame.own}
        assert own == {CodeLocation("src/flock.ts", 8, "findNeighbours")}
        assert source.code.notes == []


def test_a_build_with_no_map_gives_columns_and_says_how_to_get_one(browser):
    notes = []
    dist = vite_build(FLOCK, sourcemap=False)
    with listening(Listener(note=notes.append)), open_page(browser, str(dist)) as source:
        stack = stacks_of(source)["steer"]
        (found,) = source.code.sources_of([stack])
    frame = parse_stack(stack)[0]
    assert found.file.startswith("assets/index-")
    assert (found.line, found.column) == (frame.line, frame.column)
    assert len(notes) == 1
    assert "vite build --sourcemap" in notes[0]


@contextlib.contextmanager
def serving(files: dict[str, tuple[int, dict[str, str], str]]):
    """Yields a server's URL, and the paths that it is asked for."""
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            status, headers, body = files.get(self.path, (404, {}, ""))
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body.encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", asked
        server.shutdown()


def test_maps_come_only_from_the_server_of_their_script(browser, tmp_path):
    text = json.dumps({"version": 3, "sources": ["/src/mapped.ts"], "mappings": "AAMA"})
    good = (200, {"Access-Control-Allow-Origin": "*"}, text)
    (tmp_path / "local.map").write_text(text)
    files, on_cdn = {"/good.map": good}, {"/good.map": good}
    with (
        serving(files) as (home, asked_home),
        serving(on_cdn) as (cdn, _),
        serving({"/good.map": good}) as (other, asked_other),
    ):

        def code(name, comment=""):
            stack = f"(globalThis.all ??= {{}}).{name} = () => new Error().stack;"
            return stack + (f"\n//# sourceMappingURL={comment}" if comment else "")

        def script(name, comment="", **headers):
            return 200, {"Content-Type": "text/javascript", **headers}, code(name, comment)

        away = (302, {"Location": f"{other}/good.map", "Access-Control-Allow-Origin": "*"}, "")
        files |= {"/moved.map": (302, {"Location": "/good.map"}, ""), "/away.map": away}
        scripts = {
            "header": script("header", SourceMap="/good.map"),
            "moved": script("moved", "moved.map"),
            "elsewhere": script("elsewhere", f"{other}/good.map"),
            "schemeless": script("schemeless", f"{other.removeprefix('http:')}/good.map"),
            "redirected": script("redirected", "away.map"),
            "file": script("file", (tmp_path / "local.map").as_uri()),
            "renamed": script("renamed", f"good.map\n//# sourceURL={other}/renamed.js"),
        }
        files |= {f"/{name}.js": answer for name, answer in scripts.items()}
        on_cdn |= {"/a.js": script("cdn", "good.map"), "/b.js": script("cdnAway", "away.map")}
        on_cdn["/away.map"] = away
        blob = json.dumps(code("blob", f"{home}/good.map"))
        tags = [f"<script src={url}></script>" for url in (f"{cdn}/a.js", f"{cdn}/b.js")]
        tags += [f"<script src={name}.js></script>" for name in scripts]
        tags += [f"\n <script>{code('inline', 'good.map')}</script>"]
        tags += [
            "<script>const tag = document.createElement('script');"
            f"tag.src = URL.createObjectURL(new Blob([{blob}])); document.head.append(tag)</script>"
        ]
        policy = {"Content-Security-Policy": "connect-src 'none'; report-uri /report"}
        files["/"] = (200, {"Content-Type": "text/html", **policy}, "".join(tags))
        with open_page(browser, f"{home}/") as source:
            source.page.wait_for_load_state()
            stacks = source.page.evaluate("Object.entries(all).map(([name, f]) => [name, f()])")
            found = source.code.sources_of(stack for _, stack in stacks)
            (note,) = source.code.notes
    mapped = {
        name for (name, _), at in zip(stacks, found, strict=True) if str(at) == "src/mapped.ts:7"
    }
    assert len(stacks) == 11
    assert mapped == {"header", "moved", "renamed", "cdn", "inline", "blob"}
    assert asked_other == []
    assert "/away.map" in asked_home
    assert note.startswith("The source map of ")
