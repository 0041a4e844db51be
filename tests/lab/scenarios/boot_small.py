"""`boot` with one Master and one etcd cluster, then one roll that changes one machine and replaces one. CI runs it."""

from lab import places, programs, rendered, specs
from lab.cluster import Cluster
from lab.harness import Lab
from lab.scenarios import boot
from lab.steps import expect_equal, say, wait

VERSIONS = [places.KUBERNETES]


def run(lab: Lab) -> None:
    cluster = Cluster(lab, [*specs.aws_cluster(masters=1, workers=1), specs.group("spare", "Node", 1)])
    boot.check_cluster(cluster)
    # The cloud controller manager deletes a Node only once it is NotReady.
    wait("the Node of the Master that lost power is gone", lambda: set(cluster.api.nodes()) == cluster.ids())
    _check_roll(cluster)


def _check_roll(cluster: Cluster) -> None:
    (master,), (spare,), before = cluster.machines("Master"), cluster.cloud.machines("spare"), cluster.ids()
    cluster.spec()["kubeScheduler"] = {"extraArgs": {"kube-api-qps": "60"}}
    cluster.spec()["rollingUpdate"] = {"strategy": "InPlace"}
    cluster.spec("spare")["machineType"] = "m6i.xlarge"
    cluster.update()
    expect_equal("instances that the roll changed in place", cluster.roll()["changed"], {master.id})
    expect_equal("instances that it replaced", before - cluster.ids(), {spare.id})
    expect_equal("the new machine", [new.instance.type for new in cluster.cloud.machines("spare")], ["m6i.xlarge"])
    cluster.expect_flag(programs.SCHEDULER, "--kube-api-qps=60")
    rendered.expect_files(cluster)
    cluster.expect_no_trace_of_a_roll()
    say("one roll has changed a scheduler flag in place, and replaced a machine of another type")
