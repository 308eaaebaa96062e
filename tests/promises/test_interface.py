import shutil
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

from kalbhav.moved import MOVED, new_path
from tests.promises.surface import surface

PROMISED = set(Path(__file__).with_name("interface.txt").read_text(encoding="utf-8").splitlines())


def broken(promised, today):
    """An argument that was required may become optional: every call that worked still does."""
    return sorted(line for line in promised - today if line.removesuffix(" (required)") not in today)


def test_a_required_argument_may_become_optional_but_not_the_reverse():
    assert broken({"f(a) (required)"}, {"f(a)"}) == []
    assert broken({"f(a)", "f(b) (required)"}, {"f(a) (required)"}) == ["f(a)", "f(b) (required)"]


def test_the_interface_is_the_promised_one():
    today = surface()
    assert broken(PROMISED, today) == [], "These were promised, and programs rely on them."
    assert sorted(today - PROMISED) == [], "These are new. Add them to interface.txt, unless one is newly required."


def test_help_loads_no_heavy_library():
    script = "import sys, kalbhav.cli.main; print(*{'numpy', 'polars', 'pydantic', 'torch'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout == "\n"


@pytest.mark.parametrize("old", [*MOVED, "sources.containers.grid"])
def test_a_released_import_path_gives_the_module_that_moved(old):
    module = import_module(f"kalbhav.{old}")
    assert module is import_module(new_path(f"kalbhav.{old}"))
    assert module.__spec__.name == module.__name__ != f"kalbhav.{old}"


def test_the_import_contract_fails_for_a_module_that_is_in_no_layer(tmp_path):
    pytest.importorskip("importlinter")
    root = Path(__file__).parents[2]
    shutil.copytree(root / "src" / "kalbhav", tmp_path / "kalbhav", ignore=shutil.ignore_patterns("data", "locale"))
    (tmp_path / "kalbhav" / "stray.py").touch()
    script = f"from importlinter.cli import lint_imports; exit(lint_imports({str(root / 'pyproject.toml')!r}))"
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, cwd=tmp_path, check=False)
    assert result.returncode == 1
    assert "kalbhav.stray" in result.stdout
