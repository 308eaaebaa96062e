import multiprocessing
import re
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import Mock

import httpx
import pytest

from kalbhav.service import schedule
from kalbhav.service.publishing import publish
from kalbhav.web import live, server
from tests.advice.invented import Market, outlook_of
from tests.web.browser import serving
from tests.web.sites import client_of, parsed, shown

FORECAST = "/en/forecast/home_onion.html"


def test_with_no_release_the_page_says_what_to_run_and_health_says_so(home):
    client = client_of(home)

    assert "kalbhav daily --no-fetch" in shown(parsed(client.get("/"), 503))
    assert "No forecasts have been published yet" in shown(parsed(client.get("/en/status.html")))
    assert (client.get("/healthz").status_code, client.get("/healthz").json()["status"]) == (503, "no release")
    assert client.get("/api/v1/markets").status_code == 503
    assert not home.root.exists()


def test_a_new_release_goes_live_with_no_failed_request(home, monkeypatch):
    monkeypatch.setattr(live, "POLL_SECONDS", 0.02)
    publish(home, outlook_of(Market(price=1111)))

    with (
        serving(home) as address,
        httpx.Client(base_url=address, trust_env=False) as http,
        ThreadPoolExecutor() as pool,
    ):
        answers = [http.get(FORECAST)]
        pool.submit(publish, home, outlook_of(Market(price=2222)))
        deadline = time.monotonic() + 60
        while "₹2,222" not in answers[-1].text and time.monotonic() < deadline:
            answers.append(http.get(FORECAST))

    assert {answer.status_code for answer in answers} == {200}
    assert all(("₹1,111" in answer.text) != ("₹2,222" in answer.text) for answer in answers)
    assert "₹1,111" in answers[0].text
    assert "₹2,222" in answers[-1].text


def test_a_damaged_new_release_leaves_the_old_one_served_and_is_reported(home, caplog):
    publish(home, outlook_of(Market(price=1111)))
    client = client_of(home)
    (publish(home, outlook_of(Market(price=2222))).folder / "series.parquet").write_bytes(b"broken")

    client.app.state.context.live.refresh()

    assert "₹1,111" in client.get(FORECAST).text
    assert client.get("/healthz").json()["status"] == "unreadable release"
    assert "series.parquet fails its checksum" in caplog.text
    assert "cannot be read" in shown(parsed(client_of(home).get(FORECAST), 503))


@pytest.mark.parametrize("spoilt", ["database", "settings"])
def test_a_database_or_settings_spoilt_while_serving_leave_the_forecasts_and_the_status_page_up(home, spoilt):
    publish(home, outlook_of(Market(price=1111)))
    client = client_of(home)
    getattr(home, spoilt).write_bytes(b"broken" * 1000)

    client.app.state.context.live.refresh()

    assert "₹1,111" in client.get(FORECAST).text
    status = shown(parsed(client.get("/en/status.html")))
    assert "cannot be read" in status
    assert "There has been none" not in status


@pytest.mark.parametrize("typed", ["hi", "HI", "Hindi", "हिन्दी"])
def test_the_default_language_may_be_set_by_its_code_or_its_name(home, monkeypatch, typed):
    monkeypatch.setenv("KALBHAV_LANGUAGE", typed)

    assert client_of(home).get("/", follow_redirects=False).headers["location"] == "hi/index.html"


def test_serve_binds_to_loopback_and_starts_no_schedule_unless_asked(kalbhav, home, monkeypatch):
    bound, start = [], Mock()
    monkeypatch.setattr(server, "run", lambda home, listener, workers: bound.append(listener.getsockname()[0]))
    monkeypatch.setattr(schedule, "start", start)

    kalbhav("serve", "--port", 0)
    start.assert_not_called()
    kalbhav("serve", "--port", 0, "--schedule")

    assert bound == ["127.0.0.1", "127.0.0.1"]
    start.assert_called_once_with(home)
    start.return_value.shutdown.assert_called_once()


def test_a_port_in_use_is_named(kalbhav):
    with server.listen("127.0.0.1", 0) as taken:
        assert "Give another --port" in kalbhav("serve", "--port", taken.getsockname()[1], expect=1).err


def test_a_connection_sends_without_waiting_for_acknowledgements():
    with server.listen("127.0.0.1", 0) as listener, socket.create_connection(listener.getsockname()):
        connection, _ = listener.accept()
        with connection:
            assert connection.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)


@pytest.mark.skipif(sys.platform == "win32", reason="It pauses a process by a signal.")
def test_a_second_worker_answers_and_ends_when_the_first_is_killed(home):
    publish(home, outlook_of(Market(price=1111)))
    command = [sys.executable, "-m", "kalbhav", "--home", str(home.root), "serve", "--port=0", "--workers=2"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as first:
        try:
            address = re.search(r"http://[\d.:]+", first.stderr.readline())[0]
            first.send_signal(signal.SIGSTOP)
            assert "₹1,111" in httpx.get(address + FORECAST, trust_env=False, timeout=30).text
        finally:
            first.kill()
        first.communicate(timeout=30)  # the pipe ends only when both have

    with pytest.raises(httpx.ConnectError):
        httpx.get(address, trust_env=False)


def test_the_server_loads_no_model():
    heavy = "('torch', 'sklearn', 'kalbhav.models', 'kalbhav.forecasting', 'kalbhav.archive', 'kalbhav.service')"
    script = f"import sys, kalbhav.web.server; print([name for name in {heavy} if name in sys.modules])"

    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout == "[]\n"


def test_uvicorn_is_told_the_number_of_workers_which_it_needs_on_windows(home, monkeypatch):
    told = []
    monkeypatch.setattr(multiprocessing.get_context("spawn").Process, "start", lambda _: None)
    monkeypatch.setattr(server, "_answer", lambda answering, _: told.append(answering.config.workers))
    with server.listen("127.0.0.1", 0) as listener:
        server.run(home, listener, workers=2)
    assert told == [2]
