"""Changes that stop the API server, etcd and the kubelet are taken back by the machine, and the roll says why."""

import contextlib
import copy
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from lab import places, programs, rendered, specs, traffic
from lab.aws.instances import InstanceMachine
from lab.cluster import Cluster, instances_by_event
from lab.harness import Command, Lab
from lab.steps import Result, expect, expect_equal, poll, repeating, say, separately, wait

VERSIONS = [places.KUBERNETES]
MOST_SECONDS_TO_REVERT, MOST_SECONDS_TO_GIVE_UP = 60, 120
UNDO = "/var/lib/keelson/undo"


@dataclass(frozen=True)
class Mistake:
    """A value that stops a program, and that `check` is told to let pass."""

    program: str
    make: Callable[[Cluster], None]
    file: str
    text: str
    """What the file then holds."""
    error: str
    """The program's own words."""

    def is_on(self, machine: InstanceMachine) -> bool:
        try:
            return self.text in machine.path(self.file).read_text()
        except (FileNotFoundError, ProcessLookupError):  # the program is stopped, or the machine is going off
            return False


API_SERVER = Mistake(
    programs.API_SERVER,
    lambda cluster: cluster.spec().update(kubeAPIServer={"extraArgs": {"max-request-inflight": "400"}}),
    "/etc/kubernetes/manifests/kube-apiserver.yaml",
    "--max-request-inflight=400",
    "unknown flag: --max-request-inflight",
)
ETCD = Mistake(
    programs.ETCD,
    lambda cluster: cluster.spec()["etcdClusters"][0].update(extraArgs={"auto-compaction-mode": "hourly"}),
    "/etc/kubernetes/manifests/etcd.yaml",
    "--auto-compaction-mode=hourly",
    "unknown auto-compaction-mode",
)
KUBELET = Mistake(
    programs.KUBELET,
    lambda cluster: cluster.spec("workers").update(kubelet={"config": {"imageGCHighThresholdPercent": 101}}),
    "/var/lib/kubelet/config.yaml",
    "imageGCHighThresholdPercent: 101",
    "must be between 0 and 100",
)
UNCHECKED = ["max-request-inflight", "auto-compaction-mode", "imageGCHighThresholdPercent"]


def run(lab: Lab) -> None:
    if lab.chosen([_sole_master]):
        cluster = Cluster(lab, specs.aws_cluster(masters=1, workers=1))
        lab.take_steps([_sole_master], cluster)
        cluster.delete()
    if lab.chosen(WITH_THREE_MASTERS):
        cluster = Cluster(lab, specs.aws_cluster())
        with traffic.unnoticed(lab):
            lab.take_steps(WITH_THREE_MASTERS, cluster)


def _api_server(cluster: Cluster) -> None:
    _let_the_roll_fail(cluster, API_SERVER)


def _etcd(cluster: Cluster) -> None:
    _let_the_roll_fail(cluster, ETCD)


def _kubelet(cluster: Cluster) -> None:
    _let_the_roll_fail(cluster, KUBELET)


def _killed_roll(cluster: Cluster) -> None:
    with _applied(cluster, API_SERVER), _switching(cluster, API_SERVER) as (roll, machine, switched):
        roll.process.kill()
        roll.process.wait()
        expect(API_SERVER.is_on(machine), "the change was taken back before the roll was killed")
        say("the roll is killed")
        _expect_revert_in_time(machine, API_SERVER, switched)


def _reboot(cluster: Cluster) -> None:
    with _applied(cluster, API_SERVER), _switching(cluster, API_SERVER) as (roll, machine, _):
        machine.power_off()
        expect(API_SERVER.is_on(machine), "the change was taken back before the machine was off")
        expect(_has_undo(machine), f"{machine.name} is off with the new files, and nothing in {UNDO}")
        machine.power_on()
        say(f"{machine.name} has rebooted halfway")
        _await_revert(machine, API_SERVER)
        expect_equal("exit code of the roll", roll.finish(check=False, timeout=180).code, 1)


def _replacement(cluster: Cluster) -> None:
    with _applied(cluster, API_SERVER):
        before, roll, started = cluster.ids(), cluster.start_roll(), time.monotonic()
        poll("the roll has a Master replaced", lambda: cluster.ids() - before or roll.process.poll() is not None, 300)
        launched = time.monotonic()
        for machine in cluster.machines():
            machine.user_data_may_fail = machine.id not in before
        result = roll.finish(check=False, timeout=2 * MOST_SECONDS_TO_GIVE_UP)
        seconds = time.monotonic() - launched
        say(f"the roll stopped {seconds:.0f} s after the launch, {time.monotonic() - started:.0f} s after its start")
        expect_equal("machines that it replaced", len(before - cluster.ids()), 1)
        _expect_cause("the roll", result, 1, API_SERVER)
        for command, code in (("validate cluster", 1), ("get instances", 0)):
            _expect_cause(command, cluster.lab.keelson(*command.split(), check=False), code, API_SERVER)
        with separately():
            expect(seconds <= MOST_SECONDS_TO_GIVE_UP, f"the roll took {seconds:.0f} s to give the new Master up")
    say("an order has reached the Master whose API server was down")


def _sole_master(cluster: Cluster) -> None:
    (master,), samples = cluster.machines("Master"), []

    def probe() -> None:
        samples.append((time.monotonic(), cluster.api.answers()))

    with repeating("the API's probe", probe, 0.2):
        _let_the_roll_fail(cluster, API_SERVER)
    down = [when for when, answered in samples if not answered]
    expect(down, f"the probe saw no downtime of {master.name} in {len(samples)} samples")
    back = [when for when, _ in samples if when > down[-1]]
    expect(back, "the API did not answer the last probe")
    say(f"a sole Master's API was down for {back[0] - down[0]:.1f} s")


WITH_THREE_MASTERS = [_api_server, _etcd, _kubelet, _killed_roll, _reboot, _replacement]
STEPS = [_sole_master, *WITH_THREE_MASTERS]


def _let_the_roll_fail(cluster: Cluster, mistake: Mistake) -> None:
    with _applied(cluster, mistake), _switching(cluster, mistake) as (roll, machine, switched):
        _expect_revert_in_time(machine, mistake, switched)
        _expect_cause("the roll", roll.finish(check=False, timeout=60), 1, mistake)
        reported = instances_by_event(roll)
        with separately():
            for event in ("change-ordered", "change-reverted"):
                expect_equal(f"instances with the event {event}", reported[event], {machine.id})
            expect_equal("instances with the event changed", reported["changed"], set())


@contextlib.contextmanager
def _applied(cluster: Cluster, mistake: Mistake) -> Iterator[None]:
    """The spec has the mistake during the block. Then it is rolled back, and a machine launched with it repaired."""
    good, before = copy.deepcopy(cluster.documents), cluster.ids()
    mistake.make(cluster)
    cluster.spec()["unchecked"] = UNCHECKED
    cluster.lab.keelson("check", "-f", cluster.lab.write_spec(cluster.documents))
    cluster.update()
    yield
    cluster.documents = good
    cluster.lab.write_spec(good)
    cluster.lab.keelson("rollback", "cluster", "--yes")
    cluster.lab.keelson("update", "cluster", "--yes")
    launched = cluster.ids() - before
    expect_equal("instances that need an update after the rollback", cluster.outdated(), launched)
    expect_equal("instances that the next roll changes", cluster.roll("--in-place")["changed"], launched)
    cluster.validate()
    rendered.expect_files(cluster)
    cluster.expect_no_trace_of_a_roll()
    cluster.await_endpoints()


@contextlib.contextmanager
def _switching(cluster: Cluster, mistake: Mistake) -> Iterator[tuple[Command, InstanceMachine, float]]:
    """Gives a roll in place, the machine that has just got the mistake, and when. No other machine may get it."""
    machines, switched = cluster.machines(), dict[InstanceMachine, float]()

    def look() -> None:
        for machine in filter(mistake.is_on, machines):
            switched.setdefault(machine, time.monotonic())

    with repeating("the watch on the machines' files", look, 0.05):
        roll = cluster.start_roll("--in-place")
        poll("a machine has the bad value", lambda: switched or roll.process.poll() is not None, 180, 0.05)
        expect(switched, f"the roll ended, and no machine had the bad value:\n{roll.last_words()}")
        machine = next(iter(switched))
        say(f"{machine.name} has {mistake.text}")
        yield roll, machine, switched[machine]
    expect_equal("machines that had the bad value", [each.name for each in switched], [machine.name])
    expect_equal("instances", cluster.ids(), {each.id for each in machines})


def _has_undo(machine: InstanceMachine) -> bool:
    undo = machine.path(UNDO)
    return undo.is_file() or any(undo.glob("*"))


def _await_revert(machine: InstanceMachine, mistake: Mistake) -> None:
    def is_back() -> bool:
        expect(not mistake.is_on(machine), f"{mistake.file} has the bad value")
        expect(programs.is_healthy(machine, mistake.program), f"{mistake.program} is not healthy")
        expect(not _has_undo(machine), f"{UNDO} is still there")
        return True

    wait(f"{machine.name} has its old {mistake.program} back", is_back, 2 * MOST_SECONDS_TO_REVERT)


def _expect_revert_in_time(machine: InstanceMachine, mistake: Mistake, switched: float) -> None:
    _await_revert(machine, mistake)
    seconds = time.monotonic() - switched
    say(f"that is {seconds:.1f} s after the switch")
    with separately():
        expect(
            seconds <= MOST_SECONDS_TO_REVERT, f"{mistake.program}'s bad change was taken back after {seconds:.0f} s"
        )


def _expect_cause(command: str, result: Result, code: int, mistake: Mistake) -> None:
    output = result.stdout + result.stderr
    with separately():
        expect_equal(f"exit code of {command}", result.code, code)
        expect(mistake.error in output, f"{command} does not say `{mistake.error}`:\n{output[-2000:]}")
        say(f"{command} says `{mistake.error}`")
