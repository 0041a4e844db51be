"""From one Master to three and back, under the clients of `roll`, with lost, damaged and full data on the way."""

import contextlib
import itertools
import json
import time
from dataclasses import dataclass

import boto3

from lab import etcd, places, specs, traffic
from lab.aws.instances import InstanceMachine
from lab.cluster import Cluster
from lab.harness import Lab
from lab.kube import Object
from lab.steps import Failure, expect, expect_equal, poll, say, wait

VERSIONS = [places.KUBERNETES]
QUOTA_MIB = 48
FILLER = "/api/v1/namespaces/default/configmaps"
_fillers = itertools.count()


@dataclass(frozen=True)
class Scene:
    cluster: Cluster
    faults: traffic.Faults


def run(lab: Lab) -> None:
    documents = specs.aws_cluster()
    documents[0]["spec"]["etcdClusters"][0]["extraArgs"] = {"quota-backend-bytes": str(QUOTA_MIB << 20)}
    _set_masters(documents, "a" if _grow in lab.chosen(STEPS) else "abc")
    cluster = Cluster(lab, documents)
    with traffic.unnoticed(lab) as faults:
        lab.take_steps(STEPS, Scene(cluster, faults))
        cluster.await_shutdowns()
    cluster.expect_no_trace_of_a_roll()


def _grow(scene: Scene) -> None:
    cluster = scene.cluster
    old = cluster.ids()
    events = _change_masters(cluster, "abc")
    expect_equal("machines that joined", events["member-joined"], cluster.ids() - old)
    expect_equal("old machines that were replaced", old - cluster.ids(), set())
    expect_equal("machines changed in place", events["changed"], old & cluster.ids("Master"))


def _lost_volume(scene: Scene) -> None:
    cluster, before = scene.cluster, etcd.voters(_master(scene.cluster, "a"))
    with scene.faults.during("a lost volume"):
        cluster.cloud.destroy(_master(cluster, "b"))
        _await_complaint(cluster, "it is lost")
        cluster.roll()
        cluster.await_endpoints()
    _expect_joined_anew(cluster, "b", before)


def _damaged_data(scene: Scene) -> None:
    cluster, master = scene.cluster, _master(scene.cluster, "c")
    before = etcd.voters(master)
    with scene.faults.during("damaged data"):
        database = "/var/lib/etcd/data/member/snap/db"
        damage = f"dd if=/dev/urandom of={database} bs=4k count=4 conv=notrunc"
        pid = master.run("pgrep", "--exact", "etcd").stdout.strip()
        master.run("sh", "-c", f"kill -STOP {pid}; {damage}; kill -KILL {pid}")
        _await_complaint(cluster, "has lost its data")
        cluster.roll()
        cluster.await_endpoints()
    expect_equal("its machine", _master(cluster, "c").id, master.id)
    expect(list(master.path("/var/lib/etcd").glob("data.before-*/member/snap/db")), "the damaged data is gone")
    _expect_joined_anew(cluster, "c", before)


def _damaged_volume(scene: Scene) -> None:
    cluster, master = scene.cluster, _master(scene.cluster, "b")
    before, (volume,), ids = etcd.voters(master), master.volumes, master.instance.volumes
    with scene.faults.during("a volume without its superblock"):
        master.lose_power()
        volume.await_release()
        volume.overwrite_start()
        cluster.cloud.terminate(master)
        poll("it has a successor", lambda: [it for it in cluster.cloud.machines("master-b") if it != master], 30, 0.05)
        _master(cluster, "b").user_data_may_fail = True
        _await_complaint(cluster, "the volume is damaged")
        cluster.roll()
        cluster.await_endpoints()
    kept = boto3.client("ec2", places.REGION).describe_volumes(VolumeIds=ids)["Volumes"]
    expect(any(tag["Key"] == "keelson.io/set-aside" for it in kept for tag in it["Tags"]), "the old volume is not kept")
    _expect_joined_anew(cluster, "b", before)


def _cut_off(scene: Scene) -> None:
    cluster, master = scene.cluster, _master(scene.cluster, "b")
    rules = """table inet lab {
        chain in { type filter hook input priority 0; tcp dport 2380 drop; tcp sport 2380 drop; }
    }"""
    with scene.faults.during("a member that is cut off"):
        master.run("nft", "--file", "-", stdin=rules)
        refusal = cluster.start_roll("--force", "--instance-group=master-a", "--cloudonly").finish(check=False)
        master.run("nft", "delete table inet lab")
        cluster.validate()
        cluster.await_endpoints()
    say(refusal.stderr.strip())
    blamed = [line.split()[0] for line in refusal.stderr.splitlines() if "etcd member" in line]
    expect_equal("exit code, and the groups that are blamed", (refusal.code, blamed), (1, ["master-b"]))
    expect("--force --instance-group master-b`" in refusal.stderr, "the advice is about another Master")


def _lost_zone(scene: Scene) -> None:
    cluster, route53 = scene.cluster, boto3.client("route53", places.REGION)
    (zone,) = route53.list_hosted_zones()["HostedZones"]
    records = route53.list_resource_record_sets(HostedZoneId=zone["Id"])["ResourceRecordSets"]
    deletions = [{"Action": "DELETE", "ResourceRecordSet": record} for record in records if record["Type"] == "A"]
    route53.change_resource_record_sets(HostedZoneId=zone["Id"], ChangeBatch={"Changes": deletions})
    route53.delete_hosted_zone(Id=zone["Id"])
    _await_complaint(cluster, "etcd member a of main cannot be found")
    cluster.update()
    cluster.validate()
    names = {name.partition(".")[0]: it.values for name, it in cluster.cloud.state.records.items() if ".etcd-" in name}
    expect_equal("etcd's names", names, {member: [_master(cluster, member).address] for member in "abc"})


def _bloated(scene: Scene) -> None:
    cluster = scene.cluster
    with scene.faults.during("a database that is full of history"):
        _fill(cluster, keep=False)
        wait("the Masters have made room by themselves", lambda: _write_filler(cluster, keep=False), 120, 2)
        cluster.validate()
    sizes = [etcd.status(master)["dbSize"] >> 20 for master in cluster.machines("Master")]
    expect(max(sizes) < QUOTA_MIB / 2, f"the members have {sizes} MiB")
    defragmented = sorted(
        (line.split()[2], line.partition("defragmenting ")[2][0], master.instance.group[-1])
        for master in cluster.machines("Master")
        for line in master.journal("--unit=keelson-agent", "--grep=defragmenting").splitlines()
    )
    (_, last, leader), order = defragmented[-1], [member for _, member, _ in defragmented]
    expect_equal("members that were defragmented, and the last", (set(order), last), (set("abc"), leader))


def _full(scene: Scene) -> None:
    _raise_the_quota(scene, 2, "--in-place")


def _full_and_replaced(scene: Scene) -> None:
    _raise_the_quota(scene, 3)


def _raise_the_quota(scene: Scene, times: int, *options: str) -> None:
    cluster = scene.cluster
    with scene.faults.during("a full database"):
        for _ in range(10):  # compacting it may make some room
            _fill(cluster, keep=True)
            time.sleep(25)
            if not _write_filler(cluster, keep=True):
                break
        _await_complaint(cluster, "the database of etcd main is full")
        cluster.spec()["etcdClusters"][0]["extraArgs"] = {"quota-backend-bytes": str(times * QUOTA_MIB << 20)}
        cluster.update()
        cluster.roll(*options)
        expect(_write_filler(cluster, keep=True), "etcd still takes no writes")
        cluster.await_shutdowns()
        cluster.await_endpoints()
    cluster.validate()


def _shrink(scene: Scene) -> None:
    cluster = scene.cluster
    stays = cluster.ids() - {_master(cluster, zone).id for zone in "bc"}
    _change_masters(cluster, "a")
    expect_equal("machines", cluster.ids(), stays)


def _move(scene: Scene) -> None:
    """The sole Master gives way to one in another zone, which finds the volume of its earlier time."""
    _change_masters(scene.cluster, "b")


STEPS = [
    _grow,
    _lost_volume,
    _damaged_data,
    _damaged_volume,
    _cut_off,
    _lost_zone,
    _bloated,
    _full,
    _full_and_replaced,
    _shrink,
    _move,
]


def _set_masters(documents: list[Object], zones: str) -> None:
    others = [document for document in documents if document["spec"].get("role") != "Master"]
    documents[:] = [*others, *(specs.group(f"master-{zone}", "Master", 1, zone) for zone in zones)]
    for listed in documents[0]["spec"]["etcdClusters"]:
        listed["etcdMembers"] = [{"name": zone, "instanceGroup": f"master-{zone}"} for zone in zones]


def _change_masters(cluster: Cluster, zones: str) -> dict[str, set[str]]:
    lab, began = cluster.lab, time.monotonic()
    backups = len(json.loads(lab.keelson("get", "backups", "-o", "json").stdout))
    _set_masters(cluster.documents, zones)
    cluster.update()
    events = cluster.roll()
    say(f"etcd's members are {', '.join(zones)} after {time.monotonic() - began:.0f} s")
    expect_equal("voters", set(etcd.voters(_master(cluster, zones[0]))), set(zones))
    expect(len(json.loads(lab.keelson("get", "backups", "-o", "json").stdout)) > backups, "no backup was taken")
    lab.keelson("validate", "cluster")
    lab.keelson("update", "cluster", "--exit-code")
    cluster.await_endpoints()
    return events


def _master(cluster: Cluster, zone: str) -> InstanceMachine:
    (master,) = cluster.cloud.machines(f"master-{zone}")
    return master


def _await_complaint(cluster: Cluster, words: str) -> None:
    def complains() -> bool:
        said = cluster.lab.keelson("validate", "cluster", check=False).stdout
        expect(words in said, said)
        return True

    wait(f"validate says: {words}", complains, 180, 3)


def _expect_joined_anew(cluster: Cluster, member: str, before: dict[str, int]) -> None:
    after = etcd.voters(_master(cluster, member))
    expect_equal("voters", set(after), set(before))
    expect_equal("members with a new id", {name for name in after if after[name] != before[name]}, {member})
    cluster.validate()  # it waits: a destroyed machine's Node is the cloud controller manager's to delete


def _write_filler(cluster: Cluster, keep: bool) -> bool:
    name = f"filler-{next(_fillers)}"
    try:
        cluster.api.request("POST", FILLER, {"metadata": {"name": name}, "data": {"filler": "x" * 500_000}})
    except Failure as failure:
        if "database space exceeded" not in str(failure):
            raise
        return False
    if not keep:
        with contextlib.suppress(Failure):
            cluster.api.request("DELETE", f"{FILLER}/{name}")
    return True


def _fill(cluster: Cluster, keep: bool) -> None:
    wait("etcd takes no more writes", lambda: not _write_filler(cluster, keep), 180, 0)
