"""An API tier is added, resized, rolled and removed, and a Master replaced, under the clients of `roll`."""

import uuid

from lab import load, places, secrecy, specs, traffic
from lab.aws.instances import InstanceMachine
from lab.cluster import ROLL_TIMEOUT, Cluster
from lab.harness import Lab
from lab.steps import expect, expect_equal, poll, say, separately, wait

VERSIONS = [places.KUBERNETES]
ETCD_CLIENT_PORT, ETCD_PEER_PORT = 2379, 2380


def run(lab: Lab) -> None:
    cluster = Cluster(lab, specs.aws_cluster())
    with traffic.unnoticed(lab):
        cluster.documents.append(specs.group("api", "APIServer", 2))
        _resize(cluster, 2)
        for server in cluster.machines("APIServer"):
            with separately():
                _check_confinement(cluster, server)
        _resize(cluster, 3)
        _resize(cluster, 1)

        old = cluster.ids("APIServer")
        cluster.roll("--force", "--instance-group-roles", "APIServer")
        expect_equal("old API servers that still run", cluster.ids("APIServer") & old, set())
        _settle(cluster, 1)

        with separately():
            _replace_a_master(cluster)

        lab.keelson("delete", "instancegroup", "api", "--yes")
        lab.keelson("update", "cluster", "--yes")
        _settle(cluster, 0)
    cluster.expect_no_trace_of_a_roll()


def _resize(cluster: Cluster, size: int) -> None:
    cluster.spec("api").update(minSize=size, maxSize=size)
    cluster.update()
    _settle(cluster, size)


def _settle(cluster: Cluster, size: int) -> None:
    expect_equal("API servers in the tier", len(cluster.ids("APIServer")), size)
    cluster.validate()
    cluster.await_shutdowns()
    cluster.await_endpoints()
    outside = cluster.ids("APIServer") or cluster.ids("Master")

    def serves_outside_traffic() -> bool:
        states = {target: state for target, state in cluster.cloud.target_health(True).items() if state != "draining"}
        expect_equal("targets of the public load balancer", states, dict.fromkeys(outside, "healthy"))
        return True

    wait(f"the tier has {size} machines, and outside traffic goes where it should", serves_outside_traffic, 60)


def _check_confinement(cluster: Cluster, server: InstanceMachine) -> None:
    masters = cluster.machines("Master")
    manifests = [path.name for path in server.path("/etc/kubernetes/manifests").iterdir()]
    expect_equal(f"static pods of {server.name}", manifests, ["kube-apiserver.yaml"])
    secrecy.expect_no_authority_key(server, masters[0])
    for master in masters:
        expect(_connects(server, master, ETCD_CLIENT_PORT), f"{server.name} cannot reach etcd on {master.name}")
        expect(not _connects(server, master, ETCD_PEER_PORT), f"{server.name} reaches the peer port of {master.name}")
    expect(_connects(masters[1], masters[0], ETCD_PEER_PORT), "nothing listens on the peer port")
    say(f"{server.name} reaches etcd's client ports, and not its peer ports")


def _connects(source: InstanceMachine, target: InstanceMachine, port: int) -> bool:
    return source.run("timeout", "2", "bash", "-c", f": </dev/tcp/{target.address}/{port}", check=False).code == 0


def _replace_a_master(cluster: Cluster) -> None:
    (server,) = cluster.machines("APIServer")

    def container() -> str:
        pod = cluster.api.get(f"/api/v1/namespaces/kube-system/pods/kube-apiserver-{server.id}")
        return str(pod["status"]["containerStatuses"][0]["containerID"])

    before, (old,) = container(), cluster.cloud.machines("master-a")
    roll = cluster.start_roll("--force", "--instance-group", "master-a")
    with separately():
        _write_hard_while_etcd_stops(cluster, old)
    roll.finish(timeout=ROLL_TIMEOUT)
    (new,) = cluster.cloud.machines("master-a")
    expect(new is not old, "the Master was not replaced")

    def follows() -> bool:
        return bool(server.run("ss", "-Htn", "state", "established", "dst", f"{new.address}:{ETCD_CLIENT_PORT}").stdout)

    wait("the tier's API server talks to the new Master's etcd member", follows, 180, 2)
    expect_equal("its container", container(), before)
    _settle(cluster, 1)


def _write_hard_while_etcd_stops(cluster: Cluster, master: InstanceMachine) -> None:
    """The steady clients seldom have a write in flight on the very member that stops."""

    def write() -> None:
        config_map = {"metadata": {"name": uuid.uuid4().hex}}
        cluster.api.request("POST", "/api/v1/namespaces/default/configmaps", config_map)

    poll("the Master shuts down", lambda: master.instance.state != "running", ROLL_TIMEOUT)
    with load.never_failing("writes through the tier while the Master stops", write, senders=8):
        poll("the Master is off", lambda: not master.is_on)
    journal = master.journal("--unit=keelson-leave")
    # Even so, a stop without the hold often cuts off no write.
    held = "etcd to answer its last calls" in journal and "warning" not in journal
    expect(held, f"the Master did not hold calls back from etcd:\n{journal}")
