"""Prints the table of docs/performance.md. Usage: bench.py KEELSON KUBEADM [PART...]; scripts/bench sets it up."""

import ipaddress
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import extreme_specs
from program import PROJECT, Program, started

CASES = PROJECT / "testdata/cases"
DELAY = 0.1


@dataclass
class Cost:
    seconds: float
    mebibytes: float


def timed(*command: str) -> float:
    start = time.perf_counter()
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode:
        sys.exit(f"{' '.join(command)} failed:\n{result.stderr}")
    return time.perf_counter() - start


def compare(commands: list[list[str]], runs: int) -> list[Cost]:
    """The median of each command, run in turns after a first run that gives its peak memory."""
    peaks = []
    times: list[list[float]] = [[] for _ in commands]
    for command in commands:
        timed("/usr/bin/time", "--format=%M", "--output=peak", *command)
        peaks.append(int(Path("peak").read_text()) / 1024)
    for _ in range(runs):
        for command, taken in zip(commands, times, strict=True):
            shutil.rmtree("out", ignore_errors=True)
            os.mkdir("out")
            taken.append(timed(*command))
    return [Cost(statistics.median(taken), peak) for taken, peak in zip(times, peaks, strict=True)]


def row(work: str, result: str, beside: str) -> None:
    print(f"| {work} | {result} | {beside} |", flush=True)


def one_node(keelson: str, kubeadm: str) -> None:
    plain = CASES / "kubeadm-plain.yaml"
    init = "apiVersion: kubeadm.k8s.io/v1beta4\nkind: InitConfiguration\n"
    init += "localAPIEndpoint: {advertiseAddress: 198.51.100.11}\n"
    Path("kubeadm.yaml").write_text(f"{plain.read_text()}---\n{init}")
    os.environ["KUBEADM_INIT_DRYRUN_DIR"] = str(Path("out").resolve())
    ours, theirs = compare(
        [
            [keelson, "render", "-f", str(plain), "--node", "cp-1=198.51.100.11", "--out", "out"],
            [kubeadm, "init", "phase", "control-plane", "all", "--dry-run", "--config", "kubeadm.yaml"],
        ],
        runs=50,
    )
    row(
        "One node's files, whole process",
        f"{ours.seconds * 1000:.1f} ms, {ours.mebibytes:.0f} MiB",
        f"kubeadm 1.34.3: {theirs.seconds * 1000:.0f} ms, {theirs.mebibytes:.0f} MiB; "
        f"{theirs.seconds / ours.seconds:.1f} times the time",
    )


def many_hosts(keelson: str) -> None:
    first = ipaddress.ip_address("10.0.0.1")
    for count in (500, 5000):
        # The case lists five hosts and ends in the workers' list.
        hosts = "".join(f"    - {{name: host-{index}, address: {first + index}}}\n" for index in range(count - 5))
        Path(f"{count}.yaml").write_text((CASES / "bare-metal.yaml").read_text() + hosts)
    few, many = compare([[keelson, "render", "-f", f"{count}.yaml", "--out", "out"] for count in (500, 5000)], runs=5)
    row(
        "Rendering 5,000 hosts to a folder",
        f"{many.seconds:.2f} s, {many.mebibytes:.0f} MiB",
        f"500 hosts: {few.seconds:.2f} s; ratio {many.seconds / few.seconds:.1f}",
    )


@contextmanager
def stored_cluster(keelson: str, spec: str) -> Iterator[Program]:
    with started("tests/support/moto_control.py") as moto, started("scripts/aws_proxy.py", moto.url) as proxy:
        moto.ask(service="s3", method="create_bucket", parameters={"Bucket": "state"}, query="@")
        os.environ["AWS_ENDPOINT_URL"] = proxy.url
        Path("cluster.yaml").write_text(spec)
        timed(keelson, "create", "-f", "cluster.yaml")
        proxy.ask()
        yield proxy


def requests(keelson: str) -> None:
    apply = [keelson, "update", "cluster", "--yes"]
    with stored_cluster(keelson, (CASES / "four-roles.yaml").read_text()) as proxy:
        timed(*apply)
        row("AWS requests, first `update --yes`", str(len(proxy.ask())), "kops 1.37 alpha: about 670")
        timed(*apply)
        count = len(proxy.ask())
        row("AWS requests, `update --yes` with no change", str(count), "kops 1.37 alpha: 355")
        proxy.ask(faults={"delay": DELAY})
        seconds = statistics.median(timed(*apply) for _ in range(5))
        row(
            "The same with 100 ms added to each request",
            f"{seconds:.2f} s",
            f"the delays one after another: {count * DELAY:.1f} s; share {seconds / (count * DELAY):.0%}",
        )


def many_groups(keelson: str) -> None:
    commands = {"A preview": ["update", "cluster"], "`get instances`": ["get", "instances"]}
    results: dict[str, list[str]] = {name: [] for name in commands}
    for groups in (100, 10):
        with stored_cluster(keelson, spec_of_size(groups, instances=groups * 20)) as proxy:
            timed(keelson, "update", "cluster", "--yes")
            proxy.ask(faults={"replay": True})
            for name, arguments in commands.items():
                timed(keelson, *arguments)
                proxy.ask()
                timed(keelson, *arguments)
                count = len(proxy.ask())
                (cost,) = compare([[keelson, *arguments]], runs=5)
                results[name].append(f"{count} requests, {cost.seconds:.2f} s, {cost.mebibytes:.0f} MiB")
    for name, (many, few) in results.items():
        row(f"{name}, 100 groups and 2,000 instances", many, f"a tenth of both: {few}")


def spec_of_size(groups: int, instances: int) -> str:
    """The small case has two groups of one instance; the rest are spread over more groups like its workers."""
    documents = (CASES / "small.yaml").read_text().split("---\n")
    each, extra = divmod(instances - 2, groups - 2)
    for index in range(groups - 2):
        size = each + (index < extra)
        group = documents[2].replace("workers", f"workers-{index}")
        documents.append(group.replace("minSize: 1", f"minSize: {size}").replace("maxSize: 2", f"maxSize: {size}"))
    return "---\n".join(documents)


def limits(keelson: str) -> None:
    costs = {}
    for name, text in extreme_specs.specs():
        Path("spec.yaml").write_text(text)
        measure = ["/usr/bin/time", "--quiet", "--format=%e %M", "--output=cost"]
        done = subprocess.run([*measure, keelson, "check", "-f", "spec.yaml"], capture_output=True, check=False)
        if done.returncode not in (0, 1):
            sys.exit(f"`check` of {name} exited {done.returncode}")
        seconds, kibibytes = map(float, Path("cost").read_text().split())
        costs[name] = Cost(seconds, kibibytes / 1024)
    slowest, largest = max(costs, key=lambda it: costs[it].seconds), max(costs, key=lambda it: costs[it].mebibytes)
    row(
        f"`check` of {len(costs)} specs at the limits and past them",
        f"at most {costs[largest].mebibytes:.0f} MiB, for {largest}",
        f"the slowest, {slowest}: {costs[slowest].seconds:.1f} s",
    )


def main() -> None:
    keelson, kubeadm, *chosen = sys.argv[1:]
    parts: dict[str, Callable[[str], None]] = {
        "node": partial(one_node, kubeadm=kubeadm),
        "hosts": many_hosts,
        "requests": requests,
        "groups": many_groups,
        "limits": limits,
    }
    if not parts.keys() >= set(chosen):
        sys.exit(f"the parts are {', '.join(parts)}")
    with tempfile.TemporaryDirectory() as work:
        os.chdir(work)
        path = os.environ["PATH"]
        os.environ.clear()
        os.environ.update(PATH=path, HOME=work, KEELSON_STATE="s3://state", KEELSON_CLUSTER="prod.example.test")
        os.environ.update(AWS_EC2_METADATA_DISABLED="true", AWS_REGION="us-east-1")
        os.environ.update(AWS_ACCESS_KEY_ID="bench", AWS_SECRET_ACCESS_KEY="bench")
        print("| Work | keelson | Beside it |\n|---|---|---|")
        for name in chosen or parts:
            parts[name](keelson)


if __name__ == "__main__":
    main()
