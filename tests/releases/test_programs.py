"""Programs that were written against a release keep working."""

import runpy
from pathlib import Path

import pytest


@pytest.mark.parametrize("program", ["first.py", "second.py"])
def test_a_released_program_runs(program, tmp_path, monkeypatch):
    """Each asserts what it expects."""
    monkeypatch.chdir(tmp_path)
    assert "wsd" in runpy.run_path(str(Path(__file__).with_name(program)))
