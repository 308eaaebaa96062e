"""Timing a command. Needs Linux or macOS."""

import os
import subprocess
import sys
import time


def measure(name: str, command: list[str]) -> None:
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, encoding="utf-8") as process:
        output = process.stdout.read().strip().splitlines()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{name} failed.")
    gigabytes = usage.ru_maxrss / (2**30 if sys.platform == "darwin" else 2**20)
    cpu = usage.ru_utime + usage.ru_stime
    print(f"{name}: {time.perf_counter() - start:.1f} s, {cpu:.1f} s of CPU, {gigabytes:.2f} GB", flush=True)
    if output and output[-1].startswith("{"):
        print(f"  {output[-1]}", flush=True)
