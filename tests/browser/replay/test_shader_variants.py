"""The browser's own compiler accepts every variant, and numbers lines as GPU Lens does."""

from pathlib import Path

import pytest

from gpulens._site.server import serve_folder
from pyengine.replay.variant import STAGES
from pyengine.shader.bindings import used_bindings
from pyengine.shader.editing.edits import Edit, Editor
from pyengine.shader.editing.flat import counting_fragment, empty_kernel, flat_fragment
from pyengine.shader.listing import places
from pyengine.shader.syntax import parse
from tests.browser.replay.conftest import INDEX
from tests.unit.shader.programs import Chain, Writer

MODULES = sorted(INDEX.with_name("wgsl").glob("*.wgsl"))
COMPILE = """async (codes) => {
  const adapter = await navigator.gpu.requestAdapter();
  const device = await adapter.requestDevice({ requiredFeatures: ["subgroups"] });
  const errors = codes.map(async (code) => {
    const { messages } = await device.createShaderModule({ code }).getCompilationInfo();
    const error = messages.find(({ type }) => type === "error");
    return error && { line: error.lineNum, column: error.linePos, message: error.message };
  });
  return Promise.all(errors).finally(() => device.destroy());
}"""


@pytest.fixture(scope="module")
def first_errors(browser, tmp_path_factory):
    """Compiles modules, and gives the first error of each, or None."""
    folder = tmp_path_factory.mktemp("blank")
    (folder / "index.html").touch()
    with serve_folder(folder) as url:
        page = browser.new_page()
        page.goto(url)
        yield lambda codes: page.evaluate(COMPILE, codes)
        page.close()


def entry_points(module):
    return [(s, stage) for s in module.symbols.values() for stage in s.attributes.keys() & STAGES]


def invalid_variants(code, first_errors):
    module, variants = parse(code), [("the original", code)]
    for entry, stage in entry_points(module):
        editor = Editor(module, entry, stage)
        edits = {s: edit for s, edit in editor.edits.items() if isinstance(edit, Edit)}
        assert edits
        variants += [(code[s.start : s.end], editor.code([edit])) for s, edit in edits.items()]
        variants += [("no edit", editor.code()), ("all edits", editor.code(edits.values()))]
    errors = first_errors([variant for _, variant in variants])
    return [(what, error) for (what, _), error in zip(variants, errors, strict=True) if error]


def read(path: Path):
    return path.read_bytes().decode()


@pytest.mark.parametrize("seed", range(30))
@pytest.mark.parametrize("program", [Writer, Chain])
def test_every_variant_of_a_generated_program_compiles(program, seed, first_errors):
    assert invalid_variants(program(seed).code, first_errors) == []


@pytest.mark.parametrize("path", MODULES, ids=lambda path: path.stem)
def test_every_variant_of_an_unusual_module_compiles(path, first_errors):
    module = parse(read(path))
    assert invalid_variants(module.code, first_errors) == []
    ((entry, stage),) = entry_points(module)
    bound = {symbol.name for symbol in module.symbols.values() if "binding" in symbol.attributes}
    assert set(used_bindings(module, stage, None).values()) == bound
    makers = [flat_fragment, counting_fragment] if stage == "fragment" else [empty_kernel]
    assert not any(first_errors([code for make in makers if (code := make(module, entry))]))


@pytest.mark.parametrize("path", MODULES, ids=lambda path: path.stem)
def test_statements_stand_where_the_browser_says(path, first_errors):
    code = read(path)
    statements = [s for symbol in parse(code).symbols.values() for s in symbol.statements]
    statements = [s for s in statements if code[s.end - 1] == ";"]
    errors = first_errors([f"{code[: s.start]}?{code[s.start :]}" for s in statements])
    own = [place[:2] for place in places(code, statements).values()]
    assert own == [(error["line"], error["column"]) for error in errors]
