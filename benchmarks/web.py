"""Load on `kalbhav serve` over loopback: random forecast pages of a home's live release, in random languages.

Usage: python benchmarks/web.py HOME [--rate 500] [--seconds 10] [--workers 2]

Requests go out on a fixed timetable, and each one's latency counts from when it was due, so a stall is not hidden
by a client that waits for it. A second run sends as fast as the server answers.
"""

import argparse
import asyncio
import gc
import random
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import httpx
import numpy as np

from kalbhav.answers.catalog import Catalog
from kalbhav.answers.language.catalogs import LANGUAGES
from kalbhav.release import live_release
from kalbhav.runtime.home import Home
from kalbhav.web.assets import assets

PHONES = 16
PAGES_A_CONNECTION = 8
MOST_REQUESTS = 50_000


@contextmanager
def server(home: Home, workers: int) -> Iterator[int]:
    """Yields its port."""
    command = [sys.executable, "-m", "kalbhav", "--home", str(home.root), "serve", "--port=0", f"--workers={workers}"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            line = process.stderr.readline()
            address = re.search(r"127\.0\.0\.1:(\d+)", line) or sys.exit(line)
            yield int(address[1])
        finally:
            process.terminate()


async def fetch_all(port: int, paths: list[str], rate: float | None, seconds: float) -> tuple[np.ndarray, float]:
    """Each answer's latency and size, and the time that all took. With no rate, a request is due when it is sent."""
    timetable, answers = enumerate(paths), []
    start = time.perf_counter()

    async def phone() -> None:
        for fetched, (number, path) in enumerate(timetable):
            due = start + number / rate if rate else time.perf_counter()
            await asyncio.sleep(due - time.perf_counter())
            if fetched % PAGES_A_CONNECTION == 0:
                reader, writer = await asyncio.open_connection("127.0.0.1", port)
            writer.write(f"GET {path} HTTP/1.1\r\nHost: 127.0.0.1\r\nAccept-Encoding: gzip\r\n\r\n".encode())
            head = await reader.readuntil(b"\r\n\r\n")
            if not head.startswith(b"HTTP/1.1 200"):
                raise RuntimeError(f"{path}: {head.splitlines()[0].decode()}")
            body = await reader.readexactly(int(re.search(rb"content-length: (\d+)", head)[1]))
            answers.append((time.perf_counter() - due, len(body)))
            if (fetched + 1) % PAGES_A_CONNECTION == 0:
                writer.close()
            if time.perf_counter() > start + 2 * seconds:
                break
        writer.close()

    await asyncio.gather(*(phone() for _ in range(PHONES)))
    return np.array(answers), time.perf_counter() - start


def asset_bytes(port: int) -> int:
    """Every asset of the phone's pages, the icons for installing included."""
    paths = [*(path for path in assets() if "board" not in path), "ta/app.webmanifest"]
    with httpx.Client(
        base_url=f"http://127.0.0.1:{port}/", headers={"accept-encoding": "gzip"}, trust_env=False
    ) as http:
        return sum(http.get(path).raise_for_status().num_bytes_downloaded for path in paths)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("home", type=Path)
    parser.add_argument("--rate", type=float, default=500)
    parser.add_argument("--seconds", type=float, default=10)
    parser.add_argument("--workers", type=int, default=2)
    options = parser.parse_args()
    home = Home.at(options.home)
    release = live_release(home) or sys.exit(f"{home.root} has no release. Run `kalbhav daily --no-fetch` there.")
    slugs = [listing.slug for listing in Catalog(release).listings]
    count, choose = min(round(options.rate * options.seconds), MOST_REQUESTS), random.Random(0).choice

    # Collecting the catalog during the load would pause this process, and the pause would count against the server.
    gc.collect()
    gc.freeze()

    started = time.perf_counter()
    with server(home, options.workers) as port:
        shared = asset_bytes(port)
        print(f"{len(slugs):,} forecasts; ready in {time.perf_counter() - started:.1f} s; assets {shared:,} bytes")
        for name, rate in (("on a timetable", options.rate), ("flat out", None)):
            paths = [f"/{choose(list(LANGUAGES))}/forecast/{choose(slugs)}.html" for _ in range(count)]
            answers, took = asyncio.run(fetch_all(port, paths, rate, options.seconds))
            p50, p99, worst = 1000 * np.quantile(answers[:, 0], [0.5, 0.99, 1])
            print(
                f"{name}: {len(answers):,} pages, {len(answers) / took:.0f} a second; "
                f"p50 {p50:.1f} ms, p99 {p99:.1f} ms, worst {worst:.1f} ms; "
                f"median {np.median(answers[:, 1]):,.0f} bytes, largest {answers[:, 1].max():,.0f}"
            )


if __name__ == "__main__":
    main()
