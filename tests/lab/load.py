"""One request, sent again and again beside a step of a scenario, to catch what a steady trickle would miss."""

import contextlib
from collections.abc import Callable, Iterator

from lab.steps import Failure, expect, repeating, say


@contextlib.contextmanager
def never_failing(what: str, request: Callable[[], object], senders: int, pause: float = 0) -> Iterator[None]:
    """Fails if one request does while the block runs."""
    outcomes: list[Failure | None] = []

    def send() -> None:
        try:
            request()
            outcomes.append(None)
        except Failure as failure:
            say(f"one of the {what} failed: {failure}")
            outcomes.append(failure)

    with repeating(what, send, pause, senders):
        yield
    failed = sum(outcome is not None for outcome in outcomes)
    say(f"{what}: {len(outcomes)} requests, {failed} failed")
    expect(not failed, f"{failed} of {len(outcomes)} {what} failed")
