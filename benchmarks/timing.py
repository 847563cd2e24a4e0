"""Stopwatches, for calls and for whole processes."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from statistics import median
from typing import NamedTuple

_QUIET = {"TQDM_DISABLE": "1"}
_WATCHER = """
import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.check_call(sys.argv[1:])
print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""
"""A process inherits its parent's peak memory, so the parent has to be a small one."""


class Cost(NamedTuple):
    seconds: float
    gigabytes: float
    """The most memory that it held."""
    output: str


def seconds(call: Callable[[], object]) -> float:
    started = time.perf_counter()
    call()
    return time.perf_counter() - started


def side_by_side(calls: Mapping[str, Callable[[], object]], rounds: int) -> dict[str, float]:
    """Return each call's median seconds. They take turns, so a slow spell hits all of them."""
    timed = [[seconds(call) for call in calls.values()] for _ in range(rounds)]
    return dict(zip(calls, map(median, zip(*timed, strict=True)), strict=True))


def python(*arguments: object, **environment: str) -> Cost:
    """Run Python in a new process."""
    command = [sys.executable, "-S", "-c", _WATCHER, sys.executable, *map(str, arguments)]
    printed = subprocess.check_output(
        command, env={**_QUIET, **os.environ, **environment}, text=True
    )
    output, _, figures = printed.rstrip().rpartition("\n")
    elapsed, memory = map(float, figures.split())
    return Cost(elapsed, memory / (2**30 if sys.platform == "darwin" else 2**20), output)
