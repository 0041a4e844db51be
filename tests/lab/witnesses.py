"""Clients that live through a restore: one that writes, and one that keeps a cache as a controller does."""

import contextlib
import itertools
import json
import time
from collections.abc import Iterator
from dataclasses import dataclass

from lab.harness import Lab
from lab.steps import Failure, repeating

NAMESPACE = "witness"
CONFIG_MAPS = f"/api/v1/namespaces/{NAMESPACE}/configmaps"
WRITERS, PAUSE = 2, 0.3


@dataclass(frozen=True)
class Write:
    name: str
    sent: float
    acknowledged: float


class Witnesses:
    def __init__(self, lab: Lab) -> None:
        self._lab = lab
        self._numbers = itertools.count()
        self._version = ""
        self.writes: list[Write] = []
        self.cache: set[str] = set()
        """It is listed anew only when the API says that the watch's version is too old."""
        self.listings = 0

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        self._lab.apply({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": NAMESPACE}})
        with repeating("writer", self._write, PAUSE, WRITERS), repeating("watcher", self._watch, 0.1):
            yield

    def stored(self) -> set[str]:
        return {item["metadata"]["name"] for item in self._lab.api.items(CONFIG_MAPS)}

    def _write(self) -> None:
        name, sent = f"w-{next(self._numbers)}", time.time()
        with contextlib.suppress(Failure):
            self._lab.api.request("POST", CONFIG_MAPS, {"metadata": {"name": name}})
            self.writes.append(Write(name, sent, time.time()))

    def _watch(self) -> None:
        with contextlib.suppress(Failure):
            if not self._version:
                listed = self._lab.api.get(CONFIG_MAPS)
                self.cache = {item["metadata"]["name"] for item in listed["items"]}
                self._version, self.listings = listed["metadata"]["resourceVersion"], self.listings + 1
            query = f"?watch=1&timeoutSeconds=2&resourceVersion={self._version}"
            for event in map(json.loads, self._lab.api.send("GET", CONFIG_MAPS + query).splitlines()):
                if event["type"] == "ERROR":
                    self._version = "" if event["object"]["code"] == 410 else self._version
                    return
                name, self._version = (event["object"]["metadata"][key] for key in ("name", "resourceVersion"))
                self.cache = self.cache - {name} if event["type"] == "DELETED" else self.cache | {name}
