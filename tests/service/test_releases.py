import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from kalbhav.release import live_release, live_release_id, overall_record, series_record, status
from kalbhav.release.disk import bytes_in
from kalbhav.release.folder import case_tables, read_release, release_folders, write_release
from kalbhav.release.pruning import prune
from kalbhav.runtime.errors import KalbhavError
from kalbhav.service import publish
from tests.service.outlooks import invented_outlook, snapshot


@pytest.fixture(scope="module")
def small(history):
    return invented_outlook(history)


def stored_ids(home):
    return {folder.name for folder in release_folders(home)}


def test_evidence_from_a_loaded_release_gives_its_quantiles(home, outlook):
    publish(home, outlook, {"old": "new"})
    release = live_release(home)
    assert release.redirects == {"old": "new"}
    assert release.outlook.series.equals(outlook.series)
    np.testing.assert_allclose(release.outlook.quantiles, outlook.quantiles, rtol=1e-7)
    for row in range(len(outlook.series)):
        evidence = release.outlook.evidence(row)
        np.testing.assert_allclose(evidence.quantiles(), release.outlook.quantiles[row], rtol=1e-6)
        np.testing.assert_allclose(evidence.chance_above(), release.outlook.chance_of_rise[row], atol=1e-6)


def test_arrays_are_mapped_and_shared_levels_are_stored_once(home, small):
    release = publish(home, small)
    assert isinstance(release.outlook.quantiles.base, np.memmap)
    assert len(np.load(release.folder / "levels.npy")) == 2
    np.testing.assert_array_equal(release.outlook.support.levels, small.support.levels)


def test_levels_that_all_differ_keep_their_rows(home, small):
    levels = small.support.levels * np.linspace(1, 0.9, len(small.series), dtype=np.float32)[:, None, None]
    release = publish(home, replace(small, support=replace(small.support, levels=levels)))
    np.testing.assert_array_equal(release.outlook.support.levels, levels)


def test_a_release_needs_no_cases(home, small):
    assert publish(home, replace(small, support=None, evidence_model=None)).outlook.evidence(0) is None


def test_reading_an_empty_home_creates_nothing(home):
    assert live_release(home) is None
    assert status(home) == {"release": None, "last_run": None, "track_record": []}
    assert series_record(home, "any") == overall_record(home) == []
    assert not home.root.exists()


def test_reading_changes_nothing(home, small):
    publish(home, small)
    before = snapshot(home.root)
    assert status(home)["release"]["id"] == live_release(home).id
    assert series_record(home, small.series["series_id"][0])
    assert snapshot(home.root) == before


def test_reading_imports_no_model_and_no_archive():
    program = "import sys, kalbhav.release; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout.split()
    assert not {"kalbhav.models", "kalbhav.archive", "kalbhav.service", "alembic"} & set(loaded)


def test_a_written_release_is_not_live(home, small):
    live = publish(home, small).id
    write_release(home, small, {})
    assert live_release_id(home) == live


def test_a_damaged_release_is_named_with_the_way_out(home, small):
    (publish(home, small).folder / "series.parquet").write_bytes(b"")
    with pytest.raises(KalbhavError, match=r"series\.parquet fails its checksum.*daily --no-fetch"):
        live_release(home)


def test_a_damaged_case_table_is_replaced_by_the_next_release(home, small):
    first = publish(home, small).id
    (case_tables(home) / small.support.table.fingerprint / "labels.json").unlink()
    publish(home, small)
    assert read_release(home, first).outlook.evidence(0)


def test_a_release_from_a_newer_version_is_refused(home, small):
    manifest = publish(home, small).folder / "manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_bytes()) | {"format": 99}), encoding="utf-8")
    with pytest.raises(KalbhavError, match="newer kalbhav"):
        live_release(home)


def test_pruning_keeps_the_newest_within_the_budget_with_their_case_tables(home, history):
    ids = [publish(home, invented_outlook(history, 5 - night, seed=night // 2)).id for night in range(6)]
    write_release(home, invented_outlook(history, seed=9), {})
    assert len(list(case_tables(home).iterdir())) == 4
    budget = int(bytes_in(home.releases) * 0.5)

    assert prune(home, budget) == 4
    assert stored_ids(home) == set(ids[3:])
    assert bytes_in(home.releases) <= budget
    assert len(list(case_tables(home).iterdir())) == 2

    prune(home, 0)
    assert stored_ids(home) == set(ids[4:])
    assert all(read_release(home, release_id).outlook.evidence(0) for release_id in ids[4:])


def test_a_release_that_windows_holds_open_stays_whole_until_a_later_pruning(home, history, monkeypatch):
    ids = [publish(home, invented_outlook(history, 3 - night, seed=night)).id for night in range(4)]
    rename = Path.rename

    def rename_unless_mapped(path, target):
        if path.name == ids[0]:
            raise PermissionError("The process cannot access the file because it is being used by another process")
        return rename(path, target)

    with monkeypatch.context() as windows:
        windows.setattr(Path, "rename", rename_unless_mapped)
        assert prune(home, 0) == 1
    assert read_release(home, ids[0]).outlook.evidence(0)
    assert prune(home, 0) == 1
    assert stored_ids(home) == set(ids[2:])


def test_a_failing_night_without_its_database_keeps_every_release_and_says_so(home, history, kalbhav):
    ids = {publish(home, invented_outlook(history, 3 - night, seed=night)).id for night in range(3)}
    never_live = write_release(home, invented_outlook(history), {})
    home.database.unlink()

    result = kalbhav("daily", "--no-fetch", expect=1)
    assert "The database does not list 3 of the releases" in result.out + result.err
    assert stored_ids(home) == ids and never_live not in ids
    assert all(read_release(home, release_id).outlook.evidence(0) for release_id in ids)
