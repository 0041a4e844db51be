"""What every part of the lab does: report, run a program, check, wait, and work in the background."""

import contextlib
import shlex
import subprocess
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")

_START = time.monotonic()
_faults: list[str] = []
_failures: list[str] = []


class Failure(Exception):
    """Something is not as the scenario expects. Inside `wait`, it means "not yet"."""


class Fatal(Exception):
    """Waiting longer cannot help."""


@dataclass(frozen=True)
class Result:
    code: int
    stdout: str
    stderr: str


def say(message: str) -> None:
    print(f"{time.strftime('%H:%M:%S')} {time.monotonic() - _START:4.0f}s  {message}", flush=True)


def step_name(step: Callable[..., None]) -> str:
    """How the command line names a function in a scenario's `STEPS`."""
    return step.__name__.strip("_").replace("_", "-")


def expect(condition: object, otherwise: str) -> None:
    if not condition:
        raise Failure(otherwise)


def expect_equal(what: str, found: object, wanted: object) -> None:
    expect(found == wanted, f"{what}: found {found!r}, wanted {wanted!r}")


@contextlib.contextmanager
def separately() -> Iterator[None]:
    """If the block fails, so does the scenario, but only at its end: a run takes minutes, and should find all."""
    try:
        yield
    except Failure as failure:
        say(f"FAILED, going on: {failure}")
        _failures.append(str(failure).partition("\n")[0])


def raise_failures() -> None:
    raise_faults()
    expect(not _failures, "; ".join(_failures))


def run(*command: str | Path, stdin: str = "", check: bool = True, timeout: float = 60) -> Result:
    words = [str(word) for word in command]
    try:
        done = subprocess.run(words, input=stdin, capture_output=True, text=True, errors="replace", timeout=timeout)
    except subprocess.TimeoutExpired:
        raise Failure(f"`{shlex.join(words)}` took over {timeout:.0f} s") from None
    if check and done.returncode != 0:
        raise Failure(f"`{shlex.join(words)}` exited {done.returncode}: {(done.stderr or done.stdout).strip()}")
    return Result(done.returncode, done.stdout, done.stderr)


def poll(what: str, probe: Callable[[], T | None], timeout: float = 180, interval: float = 0.5) -> T:
    """Calls `probe` until it returns something true. A Failure or OSError from it counts as "not yet"."""
    deadline = time.monotonic() + timeout
    while True:
        raise_faults()
        try:
            if seen := probe():
                return seen
            last = repr(seen)
        except (Failure, OSError) as error:
            last = str(error)
        if time.monotonic() > deadline:
            raise Failure(f"waited {timeout:.0f} s until {what}; last seen: {last}")
        time.sleep(interval)


def wait(what: str, probe: Callable[[], T | None], timeout: float = 180, interval: float = 0.5) -> T:
    """`poll`, and a line that says it happened."""
    seen = poll(what, probe, timeout, interval)
    say(what)
    return seen


def in_background(name: str, work: Callable[[], object]) -> threading.Thread:
    """Runs `work` in a thread. If it raises, the scenario fails at its next wait."""

    def guarded() -> None:
        try:
            work()
        except (Failure, Fatal) as error:
            _faults.append(f"{name}: {error}")
        except Exception:
            _faults.append(f"the lab itself failed in {name}:\n{traceback.format_exc()}")

    thread = threading.Thread(target=guarded, name=name, daemon=True)
    thread.start()
    return thread


@contextlib.contextmanager
def repeating(name: str, work: Callable[[], object], pause: float, threads: int = 1) -> Iterator[None]:
    """Calls `work` again and again beside the block. If a call raises, the block fails at its end at the latest."""
    stop = threading.Event()

    def repeat() -> None:
        work()
        while not stop.wait(pause):
            work()

    running = [in_background(name, repeat) for _ in range(threads)]
    try:
        yield
    finally:
        stop.set()
        for thread in running:
            thread.join()
    raise_faults()


def raise_faults() -> None:
    if _faults:
        raise Fatal(_faults[0])
