"""Running the app."""

import gc
import multiprocessing
import socket
import threading
from contextlib import suppress
from multiprocessing.connection import Connection, wait

import uvicorn

from kalbhav.runtime.errors import KalbhavError
from kalbhav.runtime.home import Home
from kalbhav.runtime.progress import note
from kalbhav.web.app import create_app


def serve(home: Home, host: str = "127.0.0.1", port: int = 8000) -> None:
    """Answer until interrupted. Port 0 takes any free one."""
    with listen(host, port) as listener:
        run(home, listener)


def listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        raise KalbhavError(f"Cannot listen on {host}, port {port}: {error}. Give another --port or --host.") from error
    # Connections inherit it. Otherwise a page's body waits until the phone has acknowledged its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def run(home: Home, listener: socket.socket, workers: int = 1) -> None:
    """This process is one of the workers. Each has its own copy of the catalog, and its own rate limits."""
    spawn = multiprocessing.get_context("spawn")
    all_ready, starting = spawn.Pipe(duplex=False)
    with starting:
        for _ in range(workers - 1):
            spawn.Process(target=_help, args=(home, listener, workers, starting), daemon=True).start()
    with all_ready:
        server = make_server(home, workers)
        wait([all_ready])  # until each has closed its end, or died
    host, port = listener.getsockname()[:2]
    note(f"Serving at http://{f'[{host}]' if ':' in host else host}:{port}/ (Ctrl+C stops it).")
    _answer(server, listener)


def _help(home: Home, listener: socket.socket, workers: int, starting: Connection) -> None:
    with suppress(KeyboardInterrupt, KalbhavError):  # the first worker meets the same, and reports it
        with starting:
            server = make_server(home, workers)
        threading.Thread(target=_stop_with_parent, args=(server,), daemon=True).start()
        _answer(server, listener)


def _stop_with_parent(server: uvicorn.Server) -> None:
    """Even if that is killed, so that no orphan keeps the port."""
    if parent := multiprocessing.parent_process():
        parent.join()
        server.should_exit = True


def _answer(server: uvicorn.Server, listener: socket.socket) -> None:
    # The catalog is many small objects that live long. Walking them all would stall requests now and then.
    gc.freeze()
    server.run([listener])


def make_server(home: Home, workers: int = 1) -> uvicorn.Server:
    config = uvicorn.Config(
        create_app(home),
        workers=workers,  # on Windows, it shares the socket and picks its event loop by this
        access_log=False,  # a request's URL can hold a farmer's place and lot
        log_level="warning",
        server_header=False,
        ws="none",
    )
    return uvicorn.Server(config)
