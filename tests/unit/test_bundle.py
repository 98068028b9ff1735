"""Which property names the script may shorten."""

import pytest

from tools import bundle


@pytest.mark.parametrize(
    ("code", "private"),
    [
        (
            "class a{ownField=0;ownMethod(){return this.ownField}}b.ownMethod()",
            "ownField ownMethod",
        ),
        ("let a={ownKey:1};f(a.ownKey)", "ownKey"),
        ("a.newBrowserMethod({newOption:1});f(a.newAttribute==1)", ""),
        ("let{ownKey:a,newAttribute:b}={...c,ownKey:1}", "ownKey"),
        ("a.newSetting=1", ""),
        ("post({newKeyForPython:1})", ""),
        ('let a={ownKey:1};f(a.ownKey,a["ownKey"])', ""),
        ("let a={unbroken:1};f(a.unbroken)", ""),
    ],
)
def test_only_names_that_the_script_both_sets_and_reads_are_shortened(monkeypatch, code, private):
    monkeypatch.setattr(bundle, "_READERS", ["pyengine/capture/model.py"])
    assert bundle.private_names(code) == set(private.split())


def test_a_reader_that_has_moved_stops_the_build(monkeypatch):
    monkeypatch.setattr(bundle, "_READERS", ["pyengine/moved.py"])
    with pytest.raises(FileNotFoundError, match="Update _READERS"):
        bundle.private_names("")
