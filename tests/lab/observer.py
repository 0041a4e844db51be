"""Watches a cluster during a roll, with no help from keelson."""

import contextlib
import itertools
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from lab import web
from lab.aws.state import Instance
from lab.cluster import API_ROLES, Cluster
from lab.kube import Object, is_ready
from lab.steps import Failure, expect, repeating, say, separately

INTERVAL = 0.5
# A longer time between two samples counts as unseen, and only this share of the whole may be.
LONGEST_GAP, MOST_UNSEEN = 3, 0.05
STATIC_PODS = {"Master": 4, "APIServer": 1}
# An operator or a roll sets these. Any other taint on a worker means that it is not ready for pods.
DELIBERATE_TAINTS = ("node.kubernetes.io/unschedulable", "keelson.io/")


@dataclass(frozen=True)
class Sample:
    time: float
    instances: list[Instance]
    """The running ones."""
    nodes: dict[str, Object]
    pods: list[Object]
    """Of the running instances, or of none yet."""
    unsettled_targets: list[str]

    def awaited(self) -> str | None:
        """What a roll may fairly be waiting for. None if the cluster is ready for the next step."""
        for instance in self.instances:
            node = self.nodes.get(instance.id)
            if not node or not is_ready(node):
                return f"{instance.id} is not Ready"
            taints = [taint["key"] for taint in node["spec"].get("taints", [])]
            if instance.role == "Node" and not all(taint.startswith(DELIBERATE_TAINTS) for taint in taints):
                return f"{instance.id} is starting"
            static = [pod for pod in self.pods if pod["metadata"]["name"].endswith(instance.id)]
            if instance.role in API_ROLES and len(static) < STATIC_PODS[instance.role]:
                return f"{instance.id} lacks a control-plane pod"
        for pod in self.pods:
            if not is_ready(pod) or "deletionTimestamp" in pod["metadata"]:
                return f"pod {pod['metadata']['name']} is starting or stopping"
        if self.unsettled_targets:
            return f"{self.unsettled_targets[0]} is entering or leaving a load balancer"
        return None


@contextlib.contextmanager
def observing(cluster: Cluster, see: Callable[[Sample], None]) -> Iterator[None]:
    """Fails if the cluster could not be seen for much of the block, since `see` would then have judged nothing."""
    log, times, last = cluster.lab.folder / "observer.log", [], ""

    def look() -> None:
        nonlocal last
        try:
            sample = _sample(cluster)
        except Failure as failure:
            now = f"no sample: {failure}"
        else:
            times.append(sample.time)
            see(sample)
            now = sample.awaited() or "ready for the next step"
        if now != last:
            web.note(log, last := now)

    started = time.monotonic()
    with repeating("observer", look, INTERVAL):
        yield
    with separately():
        expect_coverage(started, times, time.monotonic())


def expect_coverage(started: float, times: list[float], ended: float) -> None:
    """`times` are those of the samples."""
    expect(times, "the observer took no sample; see observer.log")
    gaps = [later - earlier for earlier, later in itertools.pairwise([started, *times, ended])]
    unseen = sum(gap for gap in gaps if gap > LONGEST_GAP)
    say(f"the observer took {len(times)} samples, at most {max(gaps):.1f} s apart")
    complaint = f"the observer saw nothing for {unseen:.0f} of {ended - started:.0f} s; see observer.log"
    expect(unseen <= MOST_UNSEEN * (ended - started), complaint)


def _sample(cluster: Cluster) -> Sample:
    nodes = {node["metadata"]["name"]: node for node in cluster.api.items("/api/v1/nodes?resourceVersion=0")}
    pods = cluster.api.items("/api/v1/pods?resourceVersion=0")
    running = {i.id: i for i in cluster.cloud.state.instances.values() if i.state == "running"}
    pods = [pod for pod in pods if pod["spec"].get("nodeName") in (*running, None)]
    return Sample(time.monotonic(), list(running.values()), nodes, pods, cluster.cloud.unsettled_targets())


class IdleClock:
    """Adds up the time during which the cluster was ready for the next step."""

    def __init__(self) -> None:
        self._idle: list[float] = []
        self._previous: float | None = None

    def see(self, sample: Sample) -> None:
        if sample.awaited() is None:
            self._idle.append(0 if self._previous is None else sample.time - self._previous)
        self._previous = sample.time

    def seconds(self) -> float:
        # One pod that is never Ready would excuse all waiting.
        expect(self._idle, "the observer never saw the cluster ready, so it measured no waiting; see observer.log")
        return sum(self._idle)
