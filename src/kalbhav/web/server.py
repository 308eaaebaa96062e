"""Running the app."""

import gc
import socket

import uvicorn

from kalbhav.errors import KalbhavError
from kalbhav.home import Home
from kalbhav.progress import note
from kalbhav.web.app import create_app


def serve(home: Home, host: str = "127.0.0.1", port: int = 8000) -> None:
    """Answer until interrupted. Port 0 takes any free one."""
    with listen(host, port) as listener:
        run(home, listener)


def listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        raise KalbhavError(f"Cannot listen on {host}, port {port}: {error}. Give another --port or --host.") from error


def run(home: Home, listener: socket.socket) -> None:
    server = make_server(home)
    host, port = listener.getsockname()[:2]
    note(f"Serving at http://{f'[{host}]' if ':' in host else host}:{port}/ (Ctrl+C stops it).")
    # The catalog is many small objects that live long. Walking them all would stall requests now and then.
    gc.freeze()
    server.run([listener])


def make_server(home: Home) -> uvicorn.Server:
    # No access log: a request's URL can hold a farmer's place and lot.
    config = uvicorn.Config(create_app(home), access_log=False, log_level="warning", server_header=False, ws="none")
    return uvicorn.Server(config)
