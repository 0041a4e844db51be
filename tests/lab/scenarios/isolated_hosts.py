"""Hosts without a cloud, whose Master reaches pods through the gateway alone."""

from lab import etcd, extensions, places, specs, workloads
from lab.harness import Lab
from lab.machine import Machine
from lab.steps import expect, say, wait

VERSIONS = [places.KUBERNETES]
MASTERS = {"cp-1": "198.51.100.11"}
WORKERS = {"worker-1": "198.51.100.31", "worker-2": "198.51.100.32"}


def run(lab: Lab) -> None:
    documents = specs.host_cluster(MASTERS, WORKERS)
    documents[0]["spec"]["podNetworkAccess"] = "Gateway"
    lab.keelson("create", "-f", lab.write_spec(documents))
    for name, address in (MASTERS | WORKERS).items():
        lab.add_host(name, address)
    lab.install(*lab.hosts)
    lab.connect()
    lab.validate()

    extensions.install(lab)
    lab.apply(*workloads.web("web", 1))
    extensions.await_service(lab, set(WORKERS))
    (pod,) = workloads.await_ready(lab, "web", 1)
    fetch = ("curl", "-sS", "--max-time", "3", f"http://{pod['status']['podIP']}:{workloads.WEB_PORT}")
    wait("the workers reach a pod", lambda: [lab.hosts[name].run(*fetch) for name in WORKERS])
    expect(lab.hosts["cp-1"].run(*fetch, check=False).code, "the Master reaches a pod by itself")
    say("the Master does not")
    extensions.check_calls_to_pod(lab, pod)
    extensions.check_calls_to_extensions(lab, pod)
    check_backups(lab.hosts["cp-1"])


def check_backups(master: Machine) -> None:
    folder = master.path("/var/lib/keelson/backups")
    wait("the Master has saved etcd's changes", lambda: list(folder.glob("*/main/changes/*/*.json.gz")), 60)
    record = max(folder.glob("*/main/snapshots/*.json"))
    master.run("sh", "-c", f"cat /var/lib/keelson/backups/*/main/parts/{record.stem}/*.gz | gunzip > /root/snapshot.db")
    expect(etcd.ask(master, "snapshot", "status", "/root/snapshot.db")["totalKey"], "the snapshot is empty")
    say("etcdctl reads the snapshot that the Master keeps")
