"""What the first `./run` shows."""

import pytest

from tools import bootstrap


@pytest.fixture
def install(tmp_path, monkeypatch):
    """With a Python whose pip talks a lot, and ends with the given status."""

    def run(status):
        python = tmp_path / "python"
        python.write_text(f'#!/bin/sh\n[ "$1" = -c ] && exit\necho a; echo b >&2; exit {status}\n')
        python.chmod(0o755)
        monkeypatch.setattr(bootstrap, "VENV", tmp_path)
        monkeypatch.setattr(bootstrap, "PYTHON", python)
        bootstrap.install(with_tools=False)

    return run


def test_installing_is_one_line_of_progress(install, capfd):
    install(0)
    out, err = capfd.readouterr()
    assert out == "" and [line.split()[0] for line in err.splitlines()] == ["Installing"]


def test_failed_install_shows_what_pip_said(install, capfd):
    with pytest.raises(SystemExit, match="3"):
        install(1)
    assert "\na\nb\nCould not install the dependencies" in capfd.readouterr().err
