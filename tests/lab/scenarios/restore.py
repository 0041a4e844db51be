"""Backups and restores under writers: a deleted namespace, the loss of all Masters, a new account, and 1 GiB."""

import gzip
import json
import os
import time
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import boto3

from lab import etcd, places, programs, specs, workloads
from lab.aws.instances import InstanceMachine
from lab.cluster import API_ROLES, Cluster
from lab.harness import Lab
from lab.kube import Object, is_ready
from lab.steps import expect, expect_equal, poll, say, wait
from lab.witnesses import CONFIG_MAPS, Witnesses

VERSIONS = [places.KUBERNETES]
MOST_SECONDS_LOST = 60
MOST_AGENT_MIB = 200
LEASE_SECONDS = 75
SHOP = "shop"


@dataclass(frozen=True)
class Scene:
    cluster: Cluster
    witnesses: Witnesses
    s3: Any


def run(lab: Lab) -> None:
    documents = [*specs.aws_cluster(workers=1), specs.group("api", "APIServer", 1)]
    # The machines' disks are in the host's memory, where three members' logs and garbage of 1 GiB have no room.
    frugal = {"env": [{"name": "GOGC", "value": "25"}], "extraArgs": {"snapshot-count": "200", "max-wals": "2"}}
    documents[0]["spec"]["etcdClusters"][0].update(frugal)
    cluster = Cluster(lab, documents)
    say(f"the first boot took {cluster.seconds_to_build:.0f} s")
    wait("a Master has taken a backup by itself", lambda: _backups(lab), 60, 2)
    witnesses = Witnesses(lab)
    with witnesses.running():
        lab.take_steps(STEPS, Scene(cluster, witnesses, boto3.client("s3")))


def _damaged(scene: Scene) -> None:
    cluster, lab = scene.cluster, scene.cluster.lab
    (backup,) = json.loads(lab.keelson("backup", "cluster", "-o", "json").stdout)
    (key,) = (key for key in _keys(scene) if f"/parts/{backup['id']}/" in key)
    part = scene.s3.get_object(Bucket=_bucket(), Key=key)["Body"].read()
    scene.s3.put_object(Bucket=_bucket(), Key=key, Body=part[:999] + bytes([part[999] ^ 1]) + part[1000:])
    before = _control_planes(cluster)
    refusal = lab.keelson("restore", "cluster", "--backup", backup["id"], "--yes", check=False)
    expect_equal("exit code", refusal.code, 1)
    expect(f"{key} is damaged" in refusal.stderr, f"the part is not named:\n{refusal.stderr}")
    expect_equal("the control planes' processes", _control_planes(cluster), before)
    say("a backup with one wrong bit is refused, and nothing has stopped")
    cluster.validate()


def _mistake(scene: Scene) -> None:
    cluster, lab, witnesses = scene.cluster, scene.cluster.lab, scene.witnesses
    master = cluster.machines("Master")[0]
    shop = [{**it, "metadata": {**it["metadata"], "namespace": SHOP}} for it in workloads.web()]
    lab.apply({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": SHOP}}, *shop)
    wait("the shop serves", lambda: _shop_serves(cluster))
    lease = etcd.ask(master, "lease", "grant", str(LEASE_SECONDS))["ID"]
    etcd.ask(master, "put", "/lab/leased", "x", f"--lease={lease:x}")
    lab.api.request("POST", f"/api/v1/namespaces/{SHOP}/events", _event())
    time.sleep(1)
    moment = time.time()
    time.sleep(1)
    lab.api.request("DELETE", f"/api/v1/namespaces/{SHOP}")
    wait("the namespace is deleted, with its pods", lambda: not lab.api.pods(SHOP))

    asked = ("restore", "cluster", "--at", datetime.fromtimestamp(moment, UTC).isoformat())
    say(lab.keelson(*asked).stdout.strip())
    restore, began = lab.start_keelson(*asked, "--yes"), time.time()
    poll("the restore stops the API", lambda: "stopping every" in restore.stderr.read_text(), 180, 0.05)
    restore.process.kill()
    say("the restore is killed")
    wait("no API server runs", lambda: not any(programs.API_SERVER in it for it in _control_planes(cluster).values()))
    stopped = time.time()
    lab.keelson(*asked, "--yes")
    say(f"the same command has finished it, {time.time() - began:.0f} s after the first began")

    expect(etcd.ask(master, "get", "/lab/leased").get("kvs"), "a key with a lease is not restored")
    stored = witnesses.stored()
    missing = [write for write in witnesses.writes if write.acknowledged < moment - 0.5 and write.name not in stored]
    expect_equal("writes before the moment that are lost", missing, [])
    later = [write for write in witnesses.writes if moment < write.sent and write.acknowledged < stopped]
    expect(later, "nothing was written after the moment")
    expect_equal("writes after the moment that came back", [write for write in later if write.name in stored], [])
    _expect_whole(scene)
    wait("the shop serves again", lambda: _shop_serves(cluster))
    for machine in cluster.machines("Master"):
        expect(list(machine.path("/var/lib/etcd").glob("data.before-*/member/snap/db")), "the old data is gone")
    (event,) = etcd.ask(master, "get", f"/registry/events/{SHOP}/witnessed")["kvs"]
    left = etcd.ask(master, "lease", "timetolive", f"{event['lease']:x}")["ttl"]
    expect(3000 < left <= 3660, f"the restored Event expires in {left} s")
    wait("a restored key has gone with its lease", lambda: not etcd.ask(master, "get", "/lab/leased").get("kvs"), 90, 2)


def _total_loss(scene: Scene) -> None:
    cluster, lab, witnesses = scene.cluster, scene.cluster.lab, scene.witnesses
    first = _holder(scene)
    next(master for master in cluster.machines("Master") if master.id == first).lose_power()
    wait("another Master takes the backups", lambda: _holder(scene) != first, MOST_SECONDS_LOST, 1)
    since = time.time()
    poll("the writers have gone on", lambda: witnesses.writes[-1].acknowledged > since + 17, 120)
    masters = cluster.machines("Master")
    for master in masters:
        master.unplug()
    for master in masters:
        cluster.cloud.destroy(master)
    destroyed = time.time()
    say("all Masters and their volumes are destroyed")

    lab.keelson("restore", "cluster", "--yes")
    lab.keelson("validate", "cluster")
    seconds = time.time() - destroyed
    stored, before = witnesses.stored(), [it for it in witnesses.writes if since < it.acknowledged < destroyed]
    lost = [write.acknowledged for write in before if write.name not in stored]
    seconds_lost = before[-1].acknowledged - min(lost) if lost else 0
    say(f"{seconds_lost:.1f} s of acknowledged writes are lost: {len(lost)} of the last {len(before)}")
    say(f"valid after {seconds:.0f} s, {seconds / cluster.seconds_to_build:.2f} times the first boot's")
    expect(seconds_lost <= MOST_SECONDS_LOST and len(lost) < len(before), "too much is lost")
    expect(seconds <= 2 * cluster.seconds_to_build, "that is too long")
    _expect_whole(scene)


def _from_file(scene: Scene) -> None:
    cluster, lab = scene.cluster, scene.cluster.lab
    plain, packed = lab.scratch / "snapshot.db", lab.scratch / "etcd.backup.gz"
    lab.api.request("POST", CONFIG_MAPS, {"metadata": {"name": "in-the-file"}})
    lab.keelson("backup", "cluster", "--out", plain)
    packed.write_bytes(gzip.compress(plain.read_bytes()))
    lab.api.request("POST", CONFIG_MAPS, {"metadata": {"name": "after-the-file"}})
    known = cluster.ids("Node")
    cluster.spec("workers").update(minSize=2, maxSize=2)
    cluster.update()
    cluster.validate()
    (added,) = cluster.ids("Node") - known

    lab.keelson("restore", "cluster", "--from-file", packed, "--yes")
    expect_equal("of the two", scene.witnesses.stored() & {"in-the-file", "after-the-file"}, {"in-the-file"})
    expect_equal("workers that stay", cluster.ids("Node") & {added, *known}, known)
    say("the gzipped file is restored, and the worker that it does not know is replaced")
    _expect_whole(scene)


def _new_account(scene: Scene) -> None:
    cluster, lab = scene.cluster, scene.cluster.lab
    lab.api.request("POST", CONFIG_MAPS, {"metadata": {"name": "before-the-move"}})
    lab.keelson("backup", "cluster")
    scene.s3.create_bucket(Bucket="copy")
    for key in (key for key in _keys(scene) if not key.endswith("/lock.json")):
        scene.s3.put_object(Bucket="copy", Key=key, Body=scene.s3.get_object(Bucket=_bucket(), Key=key)["Body"].read())
    cluster.delete()
    expect_equal("what the first store still holds", _keys(scene), [])
    lab.set_environment(KEELSON_STATE="s3://copy")
    began = time.monotonic()
    lab.keelson("restore", "cluster", "--yes")
    say(f"one command has built and restored the cluster from a copy of its store, in {time.monotonic() - began:.0f} s")
    cluster.api = lab.connect()
    expect("before-the-move" in scene.witnesses.stored(), "the last write is lost")
    _expect_whole(scene)


def _large(scene: Scene) -> None:
    cluster, lab = scene.cluster, scene.cluster.lab
    masters = cluster.machines("Master")
    etcd.fill(masters[0], 1024)
    say(f"the database has {etcd.status(masters[0])['dbSize'] >> 20} MiB")
    began = time.monotonic()
    (backup,) = json.loads(lab.keelson("backup", "cluster", "-o", "json").stdout)
    expect(backup["size"] >= 1 << 30, f"the backup has only {backup['size']} bytes")
    peak = max(map(_agents_peak_mib, masters))
    say(f"{backup['size'] >> 20} MiB are backed up in {time.monotonic() - began:.0f} s; no agent had over {peak} MiB")
    expect(peak < MOST_AGENT_MIB, "that is too much")


STEPS = [_damaged, _mistake, _total_loss, _from_file, _new_account, _large]


def _expect_whole(scene: Scene) -> None:
    cluster, witnesses = scene.cluster, scene.witnesses
    expect_equal("endpoints", cluster.api.api_endpoints(), {it.address for it in cluster.machines(*API_ROLES)})
    expect_equal("Nodes", set(cluster.api.nodes()), cluster.ids())
    known = witnesses.stored()
    wait(
        "a watch that was opened before sees the restored state",
        lambda: known <= witnesses.cache <= witnesses.stored(),
        30,
    )


def _shop_serves(cluster: Cluster) -> bool:
    pods = {pod["metadata"]["name"] for pod in cluster.api.pods(SHOP) if is_ready(pod)}
    address = cluster.api.get(f"/api/v1/namespaces/{SHOP}/services/web")["spec"]["clusterIP"]
    asks = (cluster.machines("Node")[0].run("curl", "--silent", "--max-time", "2", address) for _ in range(12))
    return len(pods) == 2 and {answer.stdout.strip() for answer in asks} == pods


def _event() -> Object:
    return {"metadata": {"name": "witnessed"}, "involvedObject": {"kind": "Service", "namespace": SHOP, "name": "web"}}


def _control_planes(cluster: Cluster) -> dict[str, dict[str, list[str]]]:
    return {machine.id: programs.running(machine) for machine in cluster.machines(*API_ROLES)}


def _backups(lab: Lab) -> list[Object]:
    return list(json.loads(lab.keelson("get", "backups", "-o", "json").stdout))


def _bucket() -> str:
    return os.environ["KEELSON_STATE"].removeprefix("s3://")


def _keys(scene: Scene) -> list[str]:
    pages = scene.s3.get_paginator("list_objects_v2").paginate(Bucket=_bucket())
    return [entry["Key"] for page in pages for entry in page.get("Contents", [])]


def _holder(scene: Scene) -> str:
    (key,) = (key for key in _keys(scene) if key.endswith("/main/head.json"))
    return str(json.load(scene.s3.get_object(Bucket=_bucket(), Key=key)["Body"])["holder"])


def _agents_peak_mib(master: InstanceMachine) -> int:
    pid = master.run("systemctl", "show", "--property=MainPID", "--value", "keelson-agent").stdout.strip()
    return int(master.run("grep", "VmHWM", f"/proc/{pid}/status").stdout.split()[1]) >> 10
