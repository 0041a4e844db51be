"""The programs that run on a machine, seen from inside it with no help from keelson."""

import hashlib
from collections.abc import Iterable

from lab.harness import Lab
from lab.machine import Machine
from lab.steps import expect, expect_equal, say

ETCD, KUBELET, CONTAINERD = "etcd", "kubelet", "containerd"
API_SERVER, CONTROLLER_MANAGER, SCHEDULER = "kube-apiserver", "kube-controller-manager", "kube-scheduler"
ALL = {ETCD, KUBELET, CONTAINERD, API_SERVER, CONTROLLER_MANAGER, SCHEDULER}
HEALTH = {
    API_SERVER: "https://{address}:6443/readyz",
    ETCD: "http://127.0.0.1:2381/health",
    KUBELET: "http://127.0.0.1:10248/healthz",
}


def running(machine: Machine) -> dict[str, list[str]]:
    """Each program's process id, then the words of its command line."""
    # The oldest comes last and wins, since a child has its parent's command line for a moment.
    processes = map(str.split, machine.run("ps", "-eww", "--sort=-start_time", "-o", "pid=,args=").stdout.splitlines())
    return {name: words for words in processes if (name := words[1].rpartition("/")[2]) in ALL}


def is_healthy(machine: Machine, program: str) -> bool:
    url = HEALTH[program].format(address=machine.address)
    return machine.run("curl", "--fail", "--insecure", "--max-time", "5", url, check=False).code == 0


def expect_agent(lab: Lab, machines: Iterable[Machine], news: str) -> None:
    """Each machine's agent, on disk and as it runs, is the keelson that the lab uses now."""
    wanted, machines = hashlib.sha256(lab.binary.read_bytes()).hexdigest(), list(machines)
    expect(machines, f"no machine shows that {news}")
    for machine in machines:
        pid = machine.run("systemctl", "show", "--property=MainPID", "--value", "keelson-agent").stdout.strip()
        sums = machine.run("sha256sum", "/usr/local/bin/keelson", f"/proc/{pid}/exe").stdout.split()[::2]
        expect_equal(f"the installed and the running agent of {machine.name}", sums, [wanted, wanted])
    say(news)
