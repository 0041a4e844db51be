"""Specs at keelson's limits and past them, for the benchmark."""

import ipaddress
from collections.abc import Iterator

from program import PROJECT

RACK = (PROJECT / "testdata/cases/bare-metal.yaml").read_text()
ROOMY = "podCIDR: 100.96.0.0/11\n  kubeControllerManager: {nodeCIDRMaskSize: 28}"
FIRST_HOST = ipaddress.ip_address("10.0.0.1")


def rack(lines: str, groups: int = 0) -> str:
    group = "---\napiVersion: keelson/v1\nkind: InstanceGroup\nmetadata: {{name: g{0}}}\n"
    group += "spec: {{role: Node, hosts: [{1}]}}\n"
    hosts = (group.format(n, f"{{name: h{n}, address: {FIRST_HOST + n}}}") for n in range(groups))
    return RACK.replace("  exposeMetrics:", f"  {lines}\n  exposeMetrics:") + "".join(hosts)


def repeated(item: str, count: int) -> str:
    return ",".join(item.replace("#", str(index)) for index in range(count))


def addons(items: str, count: int) -> str:
    head = '"apiVersion": "example.test/v1", "kind": "Secret", "metadata": {"name": "a#"}'
    return rack("addons: [" + repeated(f"{{manifest: '{{{head}, \"spec\": [{items}]}}'}}", count) + "]")


def patches(count: int) -> str:
    patch = "{target: kube-scheduler, type: json, patch: [{op: add, path: /spec/containers/0/command/-, value: --v=#}]}"
    return rack(f"patches: [{repeated(patch, count)}]")


def asset(mebibytes: int, groups: int) -> str:
    return rack(f"fileAssets: [{{path: /srv/a, content: {'x' * (mebibytes << 20)}}}]", groups)


def specs() -> Iterator[tuple[str, str]]:
    yield "a flat list of 14 MiB", rack(f"additionalSans: [{repeated('a', 7 << 20)}]")
    yield "3,000 patches", patches(3000)
    yield "1,000 patches", patches(1000)
    yield "100,000 flags", rack(f"kubeScheduler: {{extraArgs: {{{repeated('f#: 1', 100_000)}}}}}")
    yield "1,000 flags", rack(f"kubeScheduler: {{extraArgs: {{{repeated('f#: 1', 1000)}}}}}")
    yield "100,000 unknown fields", rack("\n  ".join(f"field{index}: 1" for index in range(100_000)))
    yield "an asset of 5 MiB for 50 groups", asset(5, 47)
    yield "an asset of 1 MiB for 60 groups", asset(1, 57)
    yield "an asset of 20 MiB", asset(20, 0)
    yield "a value of 60 MiB", addons(f'"{"x" * (60 << 20)}"', 1)
    yield "add-ons of 1,900,000 values", addons(repeated("1", 95_000), 20)
    yield "add-ons of 168,000 mappings", addons(repeated('{"a": 1}', 42_000), 4)
    chart = "name: a#, chart: {repository: 'https://charts.example.test', name: a, version: 1.0.0}"
    values = f"{{{chart}, values: {{a: [{repeated('{a: 1}', 42_000)}]}}}}"
    yield "charts' values of 168,000 mappings", rack(f"addons: [{repeated(values, 4)}]")
    yield "9,990 groups", rack(ROOMY, 9990)
    hosts = "".join(f"    - {{name: h{index}, address: {FIRST_HOST + index}}}\n" for index in range(100_000))
    yield "100,000 hosts", rack(ROOMY) + hosts
