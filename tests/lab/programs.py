"""The programs that run on a machine, seen from inside it with no help from keelson."""

import hashlib
from collections.abc import Iterable

from lab.harness import Lab
from lab.machine import Machine
from lab.steps import expect, expect_equal, say


def expect_agent(lab: Lab, machines: Iterable[Machine], news: str) -> None:
    """Each machine's agent, on disk and as it runs, is the keelson that the lab uses now."""
    wanted, machines = hashlib.sha256(lab.binary.read_bytes()).hexdigest(), list(machines)
    expect(machines, f"no machine shows that {news}")
    for machine in machines:
        pid = machine.run("systemctl", "show", "--property=MainPID", "--value", "keelson-agent").stdout.strip()
        sums = machine.run("sha256sum", "/usr/local/bin/keelson", f"/proc/{pid}/exe").stdout.split()[::2]
        expect_equal(f"the installed and the running agent of {machine.name}", sums, [wanted, wanted])
    say(news)
