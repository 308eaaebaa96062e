import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from kalbhav.runtime import limits
from tests.sources import oversized
from tests.sources.reading import HEADER, faults, read_text

ROOT = Path(__file__).parents[2]


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's caps and sparse files")
def test_files_past_a_limit_are_refused_under_a_cap_on_memory_and_time(tmp_path):
    command = [sys.executable, "-m", oversized.__name__, tmp_path]
    # Each thread's stack counts against the cap.
    environment = os.environ | {"POLARS_MAX_THREADS": "2", "OMP_NUM_THREADS": "2", "OPENBLAS_NUM_THREADS": "1"}
    run = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, encoding="utf-8")
    assert run.returncode == 0, run.stderr
    refusals = json.loads(run.stdout)
    for name, (_, cause) in oversized.FILES.items():
        assert cause in refusals[name]


def test_a_file_at_the_limits_is_read(tmp_path):
    padding = ",x" * (limits.COLUMNS - 6)
    row = f"A,{'B' * limits.NAME_LENGTH},C,1/1/1980,900,{'r' * limits.CELL_LENGTH}{padding}"
    assert len(read_text(tmp_path, f"{HEADER},Remark{padding}{',' * 16_000}\n{row}").quotes) == 1


def test_an_overlong_name_is_a_bad_row(tmp_path):
    reading = read_text(tmp_path, f"{HEADER}\nA,B,C,14/3/24,900\nA,{'B' * 201},C,14/3/24,900")
    assert faults(reading) == [(3, "the market is longer than 200 characters")]


def test_all_bad_rows_are_counted_and_the_first_thousand_kept(tmp_path):
    reading = read_text(tmp_path, f"{HEADER}\nA,B,C,14/3/24,900\n" + "A,B,C,14/3/24,x\n" * 1500)
    assert (reading.bad_count, len(reading.bad_rows), reading.bad_rows[0].line) == (1500, 1000, 3)


def test_the_manual_states_every_limit():
    manual = (ROOT / "docs" / "limits.md").read_text(encoding="utf-8")
    for name, value in vars(limits).items():
        if name.isupper() and name != "MB" and isinstance(value, int):
            assert (f"{value // limits.MB:,} MB" if name.endswith("BYTES") else f"{value:,}") in manual, name
