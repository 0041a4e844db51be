"""An API server loses power, a roll is refused while its etcd member is down, and a killed roll resumes."""

import signal
import time

from lab import places, specs, workloads
from lab.aws.instances import InstanceMachine
from lab.cluster import Cluster, events
from lab.harness import Lab
from lab.steps import expect, expect_equal, say, separately, wait

VERSIONS = [places.KUBERNETES]
MOST_SECONDS_AS_AN_ENDPOINT = 30


def run(lab: Lab) -> None:
    cluster = Cluster(lab, specs.aws_cluster())
    lab.apply(*workloads.web())
    workloads.await_ready(lab, "web", 2)
    cluster.await_endpoints()
    (lost,) = cluster.cloud.machines("master-b")
    for check in (_lose_power, _check_validation, _check_refusals, _repair):
        with separately():
            check(cluster, lost)
    _kill_a_roll(cluster)


def _lose_power(cluster: Cluster, lost: InstanceMachine) -> None:
    started = time.monotonic()
    lost.lose_power()
    cluster.await_endpoints()
    seconds = time.monotonic() - started
    say(f"its endpoint went after {seconds:.0f} s")
    expect(seconds <= MOST_SECONDS_AS_AN_ENDPOINT, "that is too long")


def _check_validation(cluster: Cluster, lost: InstanceMachine) -> None:
    report = cluster.lab.keelson("validate", "cluster", check=False)
    expect_equal("exit code of validate", report.code, 1)
    expect(lost.id in report.stdout + report.stderr, f"validate does not name {lost.id}:\n{report.stdout}")


def _check_refusals(cluster: Cluster, lost: InstanceMachine) -> None:
    before = cluster.ids()
    for options in ((), ("--cloudonly",)):
        refusal = cluster.start_roll(
            "--force", "--instance-group=master-a", "--validation-timeout=15s", *options
        ).finish(check=False)
        expect_equal("exit code of the roll", refusal.code, 1)
        expect("quorum" in refusal.stderr and lost.id in refusal.stderr, f"no reason is given:\n{refusal.stderr}")
        expect_equal("instances after the refusal", cluster.ids(), before)
        say(f"refused: {refusal.stderr.strip().splitlines()[0]}")


def _repair(cluster: Cluster, lost: InstanceMachine) -> None:
    before = cluster.ids()
    cluster.roll("--force", "--instance-group", lost.instance.group)
    expect_equal("replaced", before - cluster.ids(), {lost.id})
    say("a roll replaced the Master that was down")
    cluster.validate()
    cluster.await_endpoints()


def _kill_a_roll(cluster: Cluster) -> None:
    old, launched = cluster.ids("Node"), len(cluster.cloud.launched)
    cluster.spec("workers")["kubelet"] = {"maxPods": 100}
    cluster.update()
    with separately():
        _interrupt_a_blocked_drain(cluster)
    _allow_disruptions(cluster, 1)
    roll = cluster.start_roll()
    wait("the roll is draining a Node", lambda: any(event["event"] == "evict" for event in events(roll)), 300, 0.05)
    roll.process.kill()
    roll.process.wait()
    expect(old & cluster.ids(), "the roll had finished before it was killed")
    say("it is killed")
    cluster.roll()
    expect_equal("old Nodes that still run", old & cluster.ids(), set())
    expect_equal("Nodes", len(cluster.ids("Node")), len(old))
    expect_equal("machines launched by both runs", len(cluster.cloud.launched) - launched, len(old))
    cluster.expect_no_trace_of_a_roll()
    workloads.await_ready(cluster.lab, "web", 2)
    cluster.validate()


def _interrupt_a_blocked_drain(cluster: Cluster) -> None:
    _allow_disruptions(cluster, 0)
    roll = cluster.start_roll()

    def is_blocked() -> bool:
        messages = (event["message"] for event in events(roll))
        return any("pod default/web-" in message and "disruption budget web" in message for message in messages)

    try:
        wait("the roll names the pod and the budget that block its drain", is_blocked, 90, 0.2)
    finally:
        roll.process.send_signal(signal.SIGINT)
        expect_equal("exit code after Ctrl-C", roll.finish(check=False).code, 1)
    for name, node in cluster.api.nodes().items():
        marks = [taint for taint in node["spec"].get("taints", []) if taint["key"].startswith("keelson.io/")]
        expect_equal(f"taints and cordon of {name}", (marks, node["spec"].get("unschedulable")), ([], None))
    say("Ctrl-C leaves no taint or cordon")


def _allow_disruptions(cluster: Cluster, pods: int) -> None:
    budget = f"/apis/policy/v1/namespaces/{workloads.NAMESPACE}/poddisruptionbudgets/web"
    cluster.api.request("PATCH", budget, {"spec": {"maxUnavailable": pods}})
