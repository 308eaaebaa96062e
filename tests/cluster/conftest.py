import pytest


@pytest.fixture(autouse=True)
def no_inherited_cluster(monkeypatch):
    """`--cluster` sets the variable for child processes, so it is put back after each test."""
    monkeypatch.setenv("KALBHAV_CLUSTER", "")


@pytest.fixture(scope="module")
def processes(tmp_path_factory):
    pytest.importorskip("distributed")
    from tests.cluster.processes import LocalProcesses

    started = LocalProcesses(tmp_path_factory.mktemp("cluster"))
    yield started
    started.stop()


@pytest.fixture
def witness(processes, tmp_path):
    """Call it to watch two workers. It returns a folder that gets a file `JOB.PID` for the work that each finishes."""
    from tests.cluster.jobs import Witness

    def watch(fatal=None):
        processes.fill(2)
        folder = tmp_path / "witness"
        folder.mkdir()
        processes.client.register_plugin(Witness(folder, fatal))
        return folder

    yield watch
    processes.client.unregister_worker_plugin(Witness.name)
