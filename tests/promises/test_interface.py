import subprocess
import sys
from pathlib import Path

from tests.promises.surface import surface

PROMISED = set(Path(__file__).with_name("interface.txt").read_text(encoding="utf-8").splitlines())


def test_the_interface_is_the_promised_one():
    today = surface()
    assert sorted(PROMISED - today) == [], "These were promised, and programs rely on them."
    assert sorted(today - PROMISED) == [], "These are new. Add them to interface.txt, unless one is newly required."


def test_help_loads_no_heavy_library():
    script = "import sys, kalbhav.cli.main; print(*{'numpy', 'polars', 'pydantic', 'torch'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout == "\n"
