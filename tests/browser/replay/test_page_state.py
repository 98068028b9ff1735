"""State that a replay could miss or cannot simply copy. The page must find it as it left it."""

import pytest

from gpulens._site import STATIC
from gpulens._sources.page import probe_code
from pyengine.measurements.kernels.options import KernelsOptions
from pyengine.measurements.kernels.saved import KERNELS, KernelsResult
from pyengine.measurements.tiles.options import TilesOptions
from tests.browser.replay.conftest import QUICK

COMPATIBILITY = "featureLevel=compatibility"


def assert_same_hashes_as_with_no_probe(page, browser):
    """For a scenario of state.js that lists what the GPU has seen after each frame."""
    replayed_at = page.page.evaluate("kit.hashes.length")
    page.until(lambda: page.page.evaluate("kit.hashes.length") > replayed_at + 2)
    hashes, errors = page.page.evaluate("[kit.hashes, kit.errors]")
    with browser.new_page() as alone:
        alone.goto(f"{page.page.url}&pause=&runs={len(hashes)}")
        alone.wait_for_function(f"window.kit?.hashes?.length == {len(hashes)}", polling=50)
        assert (hashes, errors) == (alone.evaluate("kit.hashes"), [])
    assert len(set(hashes)) == len(hashes)


def test_counter_behind_a_shared_explicit_layout_is_put_back(arm):
    page = arm("state.sharedLayout")
    assert page.result(KernelsResult, KERNELS, KernelsOptions(None, QUICK)).quality.verified
    page.assert_unharmed()


def test_write_that_the_probe_cannot_foresee_fails_verification_and_is_undone(arm):
    page = arm("state.hiddenWrite")
    quality = page.draws().quality
    assert [(each.resource, each.unsteady) for each in quality.differences] == [("count", False)]
    assert not quality.verified
    page.assert_unharmed()


@pytest.mark.parametrize("large", [f"bytes={2**25 + 4}", "texture=1"])
def test_unforeseen_write_to_storage_too_large_to_copy_stops_the_replay(arm, monkeypatch, large):
    monkeypatch.setattr(probe_code, "LIMIT_BYTES", 2**16)
    assert "writes to 'large', which" in arm(f"state.hiddenWrite&{large}").refusal().message


def test_no_comment_hides_an_assignment(browser):
    code = "/* /* */ // */ a = 1; // \f b = 1; /* c = 1; */ // d = 1; /*\n e = 1;"
    source = (STATIC / "probe/replay/writes.js").read_text().replace("export ", "")
    with browser.private_tab() as tab:
        call = f"code => {{ {source}; return [...writtenNames(withoutComments(code))]; }}"
        assert tab.evaluate(call, code) == ["a", "b", "e"]


def test_staging_ring_is_verified_and_only_the_uploaded_bytes_are_copied(arm, monkeypatch):
    monkeypatch.setattr(probe_code, "LIMIT_BYTES", 2**15)
    assert arm("state.stagingRing&uploads=4").draws().quality.verified


def test_small_images_in_a_large_atlas_keep_and_copy_only_their_regions(arm, browser, monkeypatch):
    monkeypatch.setattr(probe_code, "LIMIT_BYTES", 2**14)
    page = arm("state.atlas&loop=runs&pause=50")
    assert page.draws("hash").quality.verified
    assert_same_hashes_as_with_no_probe(page, browser)


def test_atlas_that_is_drawn_to_after_its_uploads_starts_from_before_them(arm, browser):
    page = arm("state.atlas&side=64&drawnTo=1&loop=runs&pause=50")
    assert page.draws("hash").quality.verified
    assert_same_hashes_as_with_no_probe(page, browser)


def test_every_sample_of_colour_depth_and_stencil_is_replayed_in_compatibility_mode(arm, browser):
    page = arm(f"state.multisampled&{COMPATIBILITY}&loop=runs&pause=50")
    assert not page.page.evaluate("kit.device.features.has('core-features-and-limits')")
    result = page.draws(picture_side=8)
    assert result.quality.verified
    assert any(next(each for each in result.passes if each.name == "samples").picture.rgb())
    assert page.tiles(TilesOptions("samples", (2, 2), QUICK)).quality.verified
    assert_same_hashes_as_with_no_probe(page, browser)


def test_every_feature_is_verified_in_compatibility_mode(arm):
    page = arm(f"features.frame&{COMPATIBILITY}&loop=paced", frames=3)
    assert page.draws(picture_side=16).quality.differences == ()
    page.assert_unharmed()


def test_multisampled_texture_is_bound_only_if_the_page_asked_for_that(arm):
    bind = """async () => {
        const entries = [{binding: 0, visibility: 2,
            texture: {multisampled: true, sampleType: "unfilterable-float"}}];
        const layout = kit.device.createBindGroupLayout({entries});
        const resource = kit.texture("samples", {sampleCount: 4}).createView();
        kit.device.pushErrorScope("validation");
        kit.device.createBindGroup({layout, entries: [{binding: 0, resource}]});
        return (await kit.device.popErrorScope())?.message;
    }"""
    target = f"features.frame&only=plain&{COMPATIBILITY}"
    armed, plain = (arm(target, **how).page.evaluate(bind) for how in ({}, {"arming": None}))
    assert armed == plain
    assert "TextureBinding" in armed


@pytest.mark.parametrize(("order", "verified"), [("ur", True), ("sr", True), ("rurs", False)])
def test_compressed_texture_is_replayed_in_compatibility_mode(arm, browser, order, verified):
    """What a pass read from it before an upload cannot be brought back, and the result says so."""
    page = arm(f"state.compressed&order={order}&{COMPATIBILITY}&loop=runs&pause=50")
    assert page.draws().quality.verified is verified
    assert_same_hashes_as_with_no_probe(page, browser)


def test_occlusion_results_of_the_frame_before_are_replayed(arm):
    assert arm("state.olderQueries").draws().quality.verified


@pytest.mark.parametrize(
    ("how", "reason"),
    [("", "it uses a WebXR layer's texture"), ("&unknown=1", "such as a WebXR layer's")],
)
def test_webxr_page_is_refused_by_name_and_goes_on(arm, how, reason):
    page = arm(f"state.webxr{how}")
    assert reason in page.refusal().message
    page.assert_unharmed()
