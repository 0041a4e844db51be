"""Checks that each machine has the files that `render` shows for it."""

import difflib
import shutil

from lab.cluster import Cluster
from lab.steps import expect, expect_equal, say

MANIFESTS = "etc/kubernetes/manifests"


def expect_files(cluster: Cluster) -> None:
    out, machines, count = cluster.lab.folder / "rendered", cluster.machines(), 0
    nodes = [f"--node={machine.instance.group}:{machine.id}={machine.address}" for machine in machines]
    shutil.rmtree(out, ignore_errors=True)
    cluster.lab.keelson("render", "-f", cluster.file, *nodes, "--out", out)
    for machine in machines:
        rendered = [path for path in (out / machine.id).rglob("*") if path.is_file()]
        expect(rendered, f"render wrote nothing for {machine.name}")
        for path in rendered:
            name = str(path.relative_to(out / machine.id))
            expect(machine.path(name).is_file(), f"{machine.name} lacks /{name}")
            wanted, found = path.read_bytes(), machine.path(name).read_bytes()
            difference = difflib.unified_diff(wanted.decode().splitlines(), found.decode().splitlines(), lineterm="")
            expect(found == wanted, "\n".join([f"/{name} on {machine.name} is not as rendered:", *difference]))
        manifests = [
            {path.name for path in (root / MANIFESTS).glob("*")} for root in (machine.path("/"), out / machine.id)
        ]
        expect_equal(f"static pods of {machine.name}", *manifests)
        count += len(rendered)
    say(f"all {count} rendered files are on the {len(machines)} machines, byte for byte")
