"""A Master is cut off from the other two. Its clients leave it, and no worker turns NotReady."""

import contextlib
import time
from dataclasses import dataclass
from datetime import datetime

from lab import etcd, places, programs, specs, traffic
from lab.aws.instances import InstanceMachine
from lab.cluster import Cluster
from lab.harness import Lab
from lab.kube import is_ready
from lab.steps import Failure, expect, expect_equal, repeating, say, separately

VERSIONS = [places.KUBERNETES]
MOST_FAILING_SECONDS = 15
# From 15 s on, a server that got its quorum back would enter the Service and stop listening at once.
MOST_ENDING_SECONDS = 10


@dataclass
class Scene:
    cluster: Cluster
    faults: traffic.Faults


def run(lab: Lab) -> None:
    cluster = Cluster(lab, specs.aws_cluster(workers=5))
    with traffic.unnoticed(lab) as faults:
        lab.take_steps(STEPS, Scene(cluster, faults))


def _leader(scene: Scene) -> None:
    """It is away for so long that its kubelet ends its API server."""
    master, answers = next(filter(etcd.leads, scene.cluster.machines("Master"))), dict[float, str]()
    began, seconds = time.time(), 180
    url = programs.HEALTH[programs.API_SERVER].format(address=master.address) + "?exclude=etcd&exclude=etcd-readiness"

    def watch_server() -> None:
        if answer := master.run("curl", "--insecure", "--max-time", "2", url, check=False).stdout:
            answers[time.time() - began] = answer

    before = programs.running(master)[programs.API_SERVER]
    with repeating("the API server's watch", watch_server, 0.5):
        _cut_off(scene, master, seconds)
    ending = [second for second, answer in answers.items() if "[-]shutdown" in answer]
    # A quick kill can fall between two samples, so the watch shows in another way that it was not blind.
    behind_the_fence = [answer for second, answer in answers.items() if MOST_FAILING_SECONDS < second < seconds]
    lingered = max(ending, default=0) - min(ending, default=0)
    say(f"its API server was seen to shut down for {lingered:.1f} s")
    with separately():
        expect(programs.running(master)[programs.API_SERVER] != before, "its API server was never ended")
        expect("ok" in behind_the_fence, "the watch had no answer while it was cut off, and so could see no shutdown")
        expect(lingered <= MOST_ENDING_SECONDS, "its API server lingered in its shutdown")


def _under_an_api_tier(scene: Scene) -> None:
    """Its API server calls every member, and so must leave the one that is cut off."""
    scene.cluster.documents.append(specs.group("api", "APIServer", 1))
    scene.cluster.update()
    scene.cluster.validate()
    _cut_off(scene, next(master for master in scene.cluster.machines("Master") if not etcd.leads(master)), 70)


STEPS = [_leader, _under_an_api_tier]


def _cut_off(scene: Scene, master: InstanceMachine, seconds: int) -> None:
    cluster, unready = scene.cluster, set[str]()
    workers = cluster.ids("Node")
    peers = ", ".join(other.address for other in cluster.machines("Master") if other is not master)
    rules = f"""table ip lab {{
        chain in {{ type filter hook input priority -10; ip saddr {{ {peers} }} drop; }}
        chain out {{ type filter hook output priority -10; ip daddr {{ {peers} }} drop; }}
    }}"""

    def watch_workers() -> None:
        with contextlib.suppress(Failure):  # the request went to that Master
            nodes = cluster.api.nodes()
            unready.update(worker for worker in workers if not is_ready(nodes[worker]))

    with repeating("the workers' watch", watch_workers, 1):
        began = time.time()
        with scene.faults.during(f"the first {MOST_FAILING_SECONDS} s without {master.name}"):
            master.run("nft", "--file", "-", stdin=rules)
            time.sleep(MOST_FAILING_SECONDS)
        time.sleep(began + seconds - time.time())
        silent = {worker: age for worker in workers if (age := _seconds_since_heartbeat(cluster, worker)) > 20}
        master.run("nft", "delete table ip lab")
        cluster.validate()
        cluster.await_endpoints()
        last = max(scene.faults.failing_times(began), default=began)
    say(f"it was cut off for {seconds} s, and requests failed for {last - began:.1f} s")
    with separately():
        expect_equal("workers that turned NotReady, and that were silent", (unready, silent), (set(), {}))
        expect(last - began <= MOST_FAILING_SECONDS, "requests failed for too long")


def _seconds_since_heartbeat(cluster: Cluster, worker: str) -> float:
    lease = cluster.api.get(f"/apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases/{worker}")
    return time.time() - datetime.fromisoformat(lease["spec"]["renewTime"]).timestamp()
