import http.client
from pathlib import PurePosixPath, PureWindowsPath
from urllib.parse import urlsplit

import pytest

from gpulens._site.paths import requested
from gpulens._site.server import PortInUseError, serve_folder

HIDDEN = [".env", ".git/config", "page/.env.local", ".output/index.html", "node_modules/x/.npmrc"]
SHOWN = ["node_modules/.pnpm/three/index.js", ".well-known/origin", "a.b/c..js"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    parent = tmp_path_factory.mktemp("served")
    (parent / "secret.txt").write_text("secret")
    site = parent / "site"
    (site / "page").mkdir(parents=True)
    (site / "bare").mkdir()
    (site / "page/index.html").write_text("page")
    for name in ("a.mjs", "a.wasm", "影 b.js"):
        (site / name).write_text(name, encoding="utf-8")
    for name in HIDDEN + SHOWN:
        (site / name).parent.mkdir(parents=True, exist_ok=True)
        (site / name).write_text(name)
    (site / "settings").symlink_to(site / ".env")
    (site / "link.txt").symlink_to(parent / "secret.txt")
    (site / "linked").mkdir()
    (site / "linked/index.html").symlink_to(parent / "secret.txt")
    return site


@pytest.fixture(scope="module")
def url(folder):
    with serve_folder(folder) as address:
        yield address


def ask(url, path, method="GET", **headers):
    connection = http.client.HTTPConnection(urlsplit(url).netloc, timeout=30)
    try:
        connection.request(
            method, path, headers={k.replace("_", "-"): v for k, v in headers.items()}
        )
        response = connection.getresponse()
        return response.status, response.headers, response.read().decode()
    finally:
        connection.close()


def test_it_listens_on_loopback_and_isolates_the_site(url):
    status, headers, body = ask(url, "/page/?scene=x")
    assert urlsplit(url).hostname == "127.0.0.1"
    assert (status, body) == (200, "page")
    assert headers["Cross-Origin-Opener-Policy"] == "same-origin"
    assert headers["Cross-Origin-Embedder-Policy"] == "require-corp"


def test_a_users_page_is_served_without_isolation(folder):
    with serve_folder(folder, isolated=False) as url:
        status, headers, _ = ask(url, "/page/")
    assert status == 200
    assert not [name for name in headers if name.startswith("Cross-Origin")]


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("localhost:9000", 200),
        ("127.0.0.1", 200),
        ("foreign.test", 403),
        ("localhost.foreign.test", 403),
        ("127.0.0.1:80.foreign.test", 403),
        ("", 403),
    ],
)
def test_only_this_machines_own_names_are_answered(url, host, status):
    assert ask(url, "/page/", Host=host)[0] == status


@pytest.mark.parametrize(
    "path",
    [
        "/../secret.txt",
        "/%2e%2e/secret.txt",
        "/page/..%2f..%2fsecret.txt",
        "/link.txt",
        "/linked/",
        "/bare/",
        "/a%00.mjs",
        "/" + "x" * 5000,
    ],
    ids=lambda path: path[:30],
)
def test_nothing_but_the_folders_own_files_is_served(url, path):
    assert ask(url, path)[0] == 404


@pytest.mark.parametrize("name", [*HIDDEN, "%2eenv", "page/../.env", "./.env", "settings"])
def test_hidden_files_are_not_served(url, name):
    assert ask(url, f"/{name}")[0] == 404


@pytest.mark.parametrize("name", SHOWN)
def test_hidden_folders_that_pages_load_from_are_served(url, name):
    assert ask(url, f"/{name}")[::2] == (200, name)


def test_a_page_in_a_hidden_folder_is_served_but_no_other_hidden_file(folder):
    with serve_folder(folder, home=folder.resolve() / ".output") as url:
        assert [ask(url, path)[0] for path in ("/.output/", "/a.mjs", "/.env")] == [200, 200, 404]


@pytest.mark.parametrize(
    "path",
    [
        *(r"/\\name\share\a", "/%5C%5Cname%5Cshare", r"/a/\\?\UNC\name\share", r"/..\a"),
        *("/C:/a", "/a/D:b", "/a.js::$DATA", "/NUL", "/a/com1.js", "/.. /a", "/a/../../b"),
    ],
)
def test_on_windows_shares_drives_and_devices_are_refused_by_their_names_alone(path):
    assert requested(PureWindowsPath("C:/site"), path) is None


def test_a_path_is_joined_below_the_folder_on_each_system():
    windows, posix = PureWindowsPath("C:/site"), PurePosixPath("/site")
    assert requested(windows, "//name/share/console.js") == windows / "name/share/console.js"
    assert requested(posix, "/12%3A30/nul") == posix / "12:30/nul"


def test_an_absolute_path_is_taken_as_inside_the_folder(url, folder):
    assert ask(url, f"/{folder.parent}/secret.txt")[0] == 404


@pytest.mark.parametrize(
    ("path", "kind"),
    [
        ("/a.mjs", "text/javascript"),
        ("/a.wasm", "application/wasm"),
        ("/%E5%BD%B1%20b.js", "text/javascript"),
    ],
)
def test_modules_get_the_types_that_browsers_insist_on(url, path, kind):
    status, headers, body = ask(url, path, "HEAD")
    assert (status, headers["Content-Type"], body) == (200, kind, "")


def test_a_folder_without_its_slash_redirects_and_keeps_the_query(url):
    status, headers, _ = ask(url, "/page?a=1")
    assert (status, headers["Location"]) == (302, "/page/?a=1")


def test_an_edited_file_is_sent_again_and_an_unchanged_one_is_not(url, folder):
    (folder / "edited.js").write_text("one")
    tag = ask(url, "/edited.js")[1]["ETag"]
    assert ask(url, "/edited.js", If_None_Match=tag)[0] == 304
    (folder / "edited.js").write_text("three")
    assert ask(url, "/edited.js", If_None_Match=tag)[2] == "three"


def test_a_port_in_use_names_the_remedy(url, folder):
    port = urlsplit(url).port
    with (
        pytest.raises(PortInUseError, match=f"Port {port} is already in use.*--port"),
        serve_folder(folder, port),
    ):
        pass
