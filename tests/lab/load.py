"""One request, sent again and again beside a step of a scenario, to catch what a steady trickle would miss."""

import contextlib
import threading
from collections.abc import Callable, Iterator

from lab.steps import Failure, expect, say


@contextlib.contextmanager
def never_failing(what: str, request: Callable[[], object], senders: int, pause: float = 0) -> Iterator[None]:
    """Fails if one request raises a Failure while the block runs, or if none is made."""
    stop = threading.Event()
    outcomes: list[Failure | None] = []

    def send() -> None:
        while not stop.wait(pause):
            try:
                request()
                outcomes.append(None)
            except Failure as failure:
                say(f"one of the {what} failed: {failure}")
                outcomes.append(failure)

    threads = [threading.Thread(target=send, daemon=True) for _ in range(senders)]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        stop.set()
        for thread in threads:
            thread.join()
    failed = sum(outcome is not None for outcome in outcomes)
    say(f"{what}: {len(outcomes)} requests, {failed} failed")
    expect(outcomes and not failed, f"{failed} of {len(outcomes)} {what} failed")
