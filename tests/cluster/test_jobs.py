import os
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

from kalbhav.archive import Archive
from kalbhav.runtime.errors import KalbhavError
from kalbhav.runtime.parallel import current_cluster, map_jobs, using_cluster
from kalbhav.sources.simulator import simulate

pytest.importorskip("distributed")
from tests.cluster.jobs import kill, nested_process_ids, process_id
from tests.cluster.processes import LocalProcesses


@pytest.fixture
def workers(processes):
    """The process ids of two workers, whose cluster is in use."""
    process_ids = processes.fill(2)
    with using_cluster(processes.address):
        yield process_ids


@pytest.fixture
def silent_address(monkeypatch):
    """A port that this test holds, and on which nothing listens."""
    monkeypatch.setattr("kalbhav.runtime.cluster.CONNECT_SECONDS", 0.3)
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"tcp://127.0.0.1:{held.getsockname()[1]}"


def test_jobs_reach_every_worker_and_come_back_in_order(workers):
    def slow_at_first(item):
        time.sleep(0.5 if item == 0 else 0.02)
        return item, os.getpid()

    items, process_ids = zip(*map_jobs(slow_at_first, range(30)), strict=True)
    assert items == tuple(range(30))
    assert set(process_ids) == workers


def test_shared_jobs_stay_in_this_process(workers):
    assert set(map_jobs(process_id, range(4), shared=True)) == {os.getpid()}


def test_a_job_that_splits_its_work_keeps_it_on_its_own_worker(workers):
    for outer, inner in map_jobs(nested_process_ids, range(6)):
        assert inner == {outer} <= workers


def test_a_file_that_a_worker_lacks_is_named_with_the_way_out(workers, tmp_path):
    with pytest.raises(KalbhavError, match=r"absent\.csv'\nEvery worker needs .* the same paths"):
        list(map_jobs(Path.read_bytes, [tmp_path / "absent.csv"] * 2))


def test_a_fault_in_a_job_comes_back_as_it_is_and_the_cluster_still_works(workers):
    with pytest.raises(ZeroDivisionError):
        list(map_jobs(lambda item: 1 / item, range(20)))
    assert list(map_jobs(abs, [-1, -2])) == [1, 2]


def test_a_cluster_with_another_version_is_refused(workers, monkeypatch):
    monkeypatch.setattr("kalbhav.__version__", "99.0")
    with pytest.raises(KalbhavError, match=r"Install kalbhav 99\.0 on every machine"):
        list(map_jobs(abs, [1, 2]))


def test_a_job_that_kills_its_workers_is_given_up_and_no_worker_is_an_error(workers, monkeypatch):
    with pytest.raises(KalbhavError, match="ended every worker"):
        list(map_jobs(lambda fatal: fatal and kill(), [True, False]))
    monkeypatch.setattr("kalbhav.runtime.cluster.NO_WORKER_SECONDS", 0.3)
    with pytest.raises(KalbhavError, match=r"no worker\. Start some with `dask worker tcp://127"):
        list(map_jobs(abs, [1, 2]))


def test_losing_the_scheduler_ends_the_run_with_a_message(tmp_path):
    doomed = LocalProcesses(tmp_path)
    try:
        doomed.fill(1)
        with pytest.raises(KalbhavError, match="Lost the scheduler"), using_cluster(doomed.address):
            list(map_jobs(kill, [doomed.scheduler.pid] * 2))
    finally:
        doomed.stop()


def test_a_scheduler_that_is_down_fails_the_night_in_its_report(kalbhav, home, silent_address):
    Archive(home).add(simulate(markets=3, commodities=2, days=90))
    result = kalbhav("--cluster", silent_address, "daily", "--no-fetch", "--json", expect=1)
    assert f"No Dask scheduler answers at {silent_address}" in result.json["cause"]
    assert current_cluster() is None


@pytest.mark.parametrize("address", ["http://127.0.0.1:0", "tcp://127.0.0.1:port", " "])
def test_a_malformed_address_gets_one_message(address):
    with using_cluster(address), pytest.raises(KalbhavError, match="such as tcp://HOST:8786"):
        list(map_jobs(abs, [1, 2]))


def test_a_command_with_no_work_for_the_cluster_runs_without_it_and_hands_on_the_address(kalbhav, silent_address):
    kalbhav("--cluster", silent_address, "init")
    child = [sys.executable, "-c", "import os; print(os.environ['KALBHAV_CLUSTER'])"]
    assert subprocess.check_output(child, text=True).strip() == silent_address


def test_without_the_extra_the_message_says_how_to_install_it(kalbhav, silent_address, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert 'pip install ".[cluster]"' in kalbhav("--cluster", silent_address, "status", expect=1).err
