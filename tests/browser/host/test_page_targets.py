"""Pages as users name them, and steps that do the work."""

import json

from gpulens._cli.app import run
from gpulens._site.server import serve_folder
from pyengine.capture.file import read_capture
from tests.browser.host.test_commands import PAGE

ON_CLICK = f"{PAGE}?click"
STEPS = """
def steps(page):
    from helpers_beside_steps import start

    start(page)
    page.wait_for_function("document.title == 'done'")
"""


def write_steps(folder):
    helper = "def start(page):\n    page.click('#ready button')\n"
    (folder / "helpers_beside_steps.py").write_text(helper)
    (folder / "steps.py").write_text(STEPS)
    return ["--steps", str(folder / "steps.py"), "-o", str(folder / "out.gpulens")]


def test_work_during_the_steps_is_timed_on_request(tmp_path):
    assert run(["record", ON_CLICK, *write_steps(tmp_path), "--time-steps", "--frames", "1"]) == 0
    (frame,) = read_capture(tmp_path / "out.gpulens").streams[0].frames
    assert frame.passes[0].name.startswith("game") and frame.stamps


def test_work_during_untimed_steps_gets_a_message_that_names_the_option(tmp_path, capsys):
    assert run(["record", ON_CLICK, *write_steps(tmp_path), "--timeout", "6"]) == 3
    assert "which are not timed, give --time-steps" in capsys.readouterr().err


def test_xhtml_page_at_an_address_without_a_scheme_is_recorded(tmp_path, capsys):
    body = PAGE.read_text(encoding="utf-8").partition("-->")[2]
    # XML documents run no module scripts.
    body = body.replace('<script type="module">', "<script>//<![CDATA[\n(async () => {")
    body = body.replace("</script>", "})();//]]></script>")
    page = f'<html xmlns="http://www.w3.org/1999/xhtml"><body>{body}</body></html>'
    (tmp_path / "a.xhtml").write_text(page)
    output = str(tmp_path / "out.gpulens")
    with serve_folder(tmp_path, isolated=False) as url:
        address = url.removeprefix("http://") + "a.xhtml"
        assert run(["record", address, "--frames", "2", "-o", output]) == 0
    capsys.readouterr()
    run(["report", output, "--json"])
    assert json.loads(capsys.readouterr().out)["passes"][0]["name"] == "menu"
