"""What the first `./run` shows."""

import subprocess

from tools import bootstrap


def test_first_run_gives_a_line_for_each_step_and_keeps_pip_quiet(tmp_path, monkeypatch, capsys):
    commands = []
    monkeypatch.setattr(bootstrap, "VENV", tmp_path)
    monkeypatch.setattr(bootstrap, "PYTHON", tmp_path / "python")
    monkeypatch.setattr(subprocess, "call", lambda command, **_: commands.append(command))
    bootstrap.install(with_tools=False)
    lines = capsys.readouterr().err.splitlines()
    assert [line.split()[0] for line in lines] == ["Making", "Installing"]
    assert len(commands) == 2 and "--quiet" in commands[1]
