"""Five hosts from bundles, behind a virtual IP on the API's own port, scraped by Prometheus."""

import copy
import json
import re
import socket
import urllib.request

import yaml

from lab import images, places, programs, specs, workloads
from lab.harness import BUNDLE, Lab
from lab.kube import Object, is_ready
from lab.machine import Machine
from lab.steps import Failure, expect, expect_equal, poll, say, separately, wait
from lab.steps import run as run_program

VERSIONS = [places.KUBERNETES]
CASES = places.REPOSITORY / "testdata/cases"
METRICS_PAGE = places.REPOSITORY / "docs/metrics.md"
VIRTUAL_IP, MONITOR, API_PORT = "198.51.100.10", "198.51.100.50", 6443
MASTERS = ["cp-1", "cp-2", "cp-3"]
API_SERVERS = [*MASTERS, "api-1"]
CONTROL_PLANE = ("etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler")

FIRST_ADDON = """
apiVersion: lab.example.test/v1
kind: Note
metadata: {name: before-its-definition, namespace: notes}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: notes.lab.example.test}
spec:
  group: lab.example.test
  scope: Namespaced
  names: {kind: Note, plural: notes}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
---
{apiVersion: v1, kind: Namespace, metadata: {name: notes}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: edition}, data: {edition: first, dropped: "yes"}}
"""
SECOND_ADDON = "{apiVersion: v1, kind: ConfigMap, metadata: {name: edition}, data: {edition: second}}\n"
NOTES = "/apis/lab.example.test/v1/namespaces/notes/notes"


def run(lab: Lab) -> None:
    documents = list(yaml.safe_load_all((CASES / "bare-metal.yaml").read_text()))
    spec = documents[0]["spec"]
    spec.update(specs.lab_settings(), etcdClusters=[{"name": "main", "version": images.etcd_version()}])
    spec["addons"] = [{"name": "notes", "manifest": FIRST_ADDON}]
    lab.keelson("create", "-f", lab.write_spec(documents))
    for host in (host for group in documents[1:] for host in group["spec"]["hosts"]):
        lab.add_host(host["name"], host["address"])
    hosts = list(lab.hosts)
    start_virtual_ip(lab)
    lab.install(*hosts)
    lab.connect()
    lab.validate()

    for check in (check_shared_port, check_roles, check_pod_network, check_aws_addons, check_prometheus, check_probes):
        with separately():
            check(lab)

    with separately():
        check_bad_bundle(lab, documents, lab.hosts["cp-3"])

    wait("the user's add-on is applied", lambda: lab.api.items(NOTES))
    spec.update(exposeMetrics=False, addons=[{"name": "notes", "manifest": SECOND_ADDON}])
    lab.keelson("replace", "-f", lab.write_spec(documents))
    with separately():
        check_newest_bundle_wins(lab, "cp-2")
    for name in ("cp-1", "cp-3"):
        lab.install(name)
        lab.validate()
    lab.install("api-1", "worker-1")
    targets = targets_of(prometheus_config())
    wait(f"without exposeMetrics, all {len(targets)} ports refuse", lambda: all(map(refuses, targets)))
    wait("Prometheus reports every target as refused", lambda: all_targets(targets, "down", "connection refused"))
    lab.validate()


def start_virtual_ip(lab: Lab) -> None:
    servers = "".join(f"  server {name} {lab.hosts[name].address}:{API_PORT}\n" for name in API_SERVERS)
    config = f"""defaults
  mode tcp
  timeout connect 3s
  timeout client 1h
  timeout server 1h
global
  maxconn 1000
listen api
  bind {VIRTUAL_IP}:{API_PORT}
  option httpchk GET /readyz
  default-server check check-ssl verify none inter 2s rise 1
{servers}"""
    host = lab.hosts["cp-1"]
    host.run("ip", "address", "add", f"{VIRTUAL_IP}/32", "dev", "eth0")
    host.write("/etc/haproxy.cfg", config)
    host.start_service("haproxy", "/usr/sbin/haproxy -db -f /etc/haproxy.cfg")


def check_shared_port(lab: Lab) -> None:
    host = lab.hosts["cp-1"]
    sockets = host.run("ss", "--no-header", "--listening", "--tcp", "--numeric", "--processes", f"sport = {API_PORT}")
    listeners = dict(re.findall(rf'(\S+):{API_PORT} .*\(\("([^"]+)"', sockets.stdout))
    expect_equal("listeners on the API's port", listeners, {VIRTUAL_IP: "haproxy", host.address: "kube-apiserver"})
    expect_equal("the address that clients dial", lab.api.host, VIRTUAL_IP)
    say(f"haproxy and the API server share port {API_PORT} on cp-1")


def check_roles(lab: Lab) -> None:
    def roles(names: list[str]) -> set[str]:
        return {name.partition("/")[2] for name in names if name.startswith("node-role.kubernetes.io/")}

    found = {
        name: (roles(node["metadata"]["labels"]), roles([taint["key"] for taint in node["spec"].get("taints", [])]))
        for name, node in lab.api.nodes().items()
    }
    wanted = {name: ({"control-plane", "api-server"}, {"control-plane"}) for name in MASTERS}
    wanted |= {"api-1": ({"api-server"}, {"api-server"}), "worker-1": ({"node"}, set())}
    expect_equal("role labels and taints", found, wanted)
    say("every host has its role's labels and taints")


def check_pod_network(lab: Lab) -> None:
    near, far = workloads.web("near", 1), workloads.web("far", 1)
    far[0]["spec"]["template"]["spec"]["nodeName"] = "api-1"
    lab.apply(*near, *far)
    pods = [workloads.await_ready(lab, name, 1)[0] for name in ("near", "far")]

    def fetch(pod: Object, url: str) -> str:
        return lab.kubectl("exec", pod["metadata"]["name"], "--", "timeout", "9", "wget", "-qO-", url).stdout.strip()

    for client, server in (pods, reversed(pods)):
        by_address = fetch(client, f"http://{server['status']['podIP']}:{workloads.WEB_PORT}")
        expect_equal("the answer from a pod on another host", by_address, server["metadata"]["name"])
    name = pods[0]["metadata"]["name"]
    wait("a pod reaches a Service by its name", lambda: fetch(pods[1], "http://near.default.svc.cluster.local") == name)
    # The lab has no route to pods, so its answer arrives only if the request was masqueraded.
    fetch(pods[0], f"{places.REGISTRY_URL}/v2/lab/busybox/manifests/1")
    say("pods reach each other across hosts, and the world outside")


def check_aws_addons(lab: Lab) -> None:
    """The lab cannot run them, but a real API server can say whether it would take them."""
    rendered = lab.scratch / "rendered"
    lab.keelson("render", "-f", CASES / "four-roles.yaml", "--out", rendered)
    files = sorted((rendered / "master-a/etc/keelson/addons").glob("*-aws-*.yaml"))
    expect_equal("the number of AWS add-ons", len(files), 2)
    strictly = ("apply", "--server-side", "--dry-run=server", "--validate=strict", "--warnings-as-errors")
    lab.kubectl(*strictly, *(f"--filename={file}" for file in files), timeout=120)
    say("the API accepts the manifests of the cloud controller manager and the EBS CSI driver")


def documented(containing: str) -> str:
    blocks = re.findall(r"```\w+\n(.*?)```", METRICS_PAGE.read_text(), re.DOTALL)
    return str(next(block for block in blocks if containing in block))


def prometheus_config() -> Object:
    return dict(yaml.safe_load(documented("scrape_configs")))


def targets_of(config: Object) -> set[str]:
    return {target for job in config["scrape_configs"] for each in job["static_configs"] for target in each["targets"]}


def check_prometheus(lab: Lab) -> None:
    commands, config = documented("create token"), prometheus_config()
    folder = lab.scratch / "prometheus"
    folder.mkdir()
    run_program("env", "--chdir", folder, "sh", "-ec", commands)
    (folder / "prometheus.yml").write_text(yaml.safe_dump({"global": {"scrape_interval": "10s"}, **config}))
    monitor = lab.add_host("monitor", MONITOR)
    monitor.copy_in(folder, "/etc/prometheus")
    monitor.start_service("prometheus", "/usr/bin/prometheus --config.file=/etc/prometheus/prometheus.yml")

    targets = targets_of(config)
    wait(f"Prometheus scrapes all {len(targets)} targets", lambda: all_targets(targets, "up", ""), 90)
    own_metrics = {
        "etcd_server_has_leader": 3,
        'leader_election_master_status{name="kube-controller-manager"}': 3,
        'leader_election_master_status{name="kube-scheduler"}': 3,
        "kubeproxy_sync_proxy_rules_last_timestamp_seconds": 5,
    }
    for metric, count in own_metrics.items():
        series = prometheus(f"query?query={metric}")["result"]
        expect_equal(f"hosts with {metric}", len({each["metric"]["instance"] for each in series}), count)


def prometheus(path: str) -> Object:
    with urllib.request.urlopen(f"http://{MONITOR}:9090/api/v1/{path}", timeout=10) as response:
        return dict(json.load(response)["data"])


def all_targets(targets: set[str], health: str, error: str) -> bool:
    found = {target["labels"]["instance"]: target for target in prometheus("targets")["activeTargets"]}
    expect_equal("Prometheus's targets", set(found), targets)
    for name, target in found.items():
        expect(target["health"] == health and error in target["lastError"], f"{name}: {target['lastError']}")
    return True


def refuses(target: str) -> bool:
    address, _, port = target.partition(":")
    try:
        socket.create_connection((address, int(port)), 5).close()
    except ConnectionRefusedError:
        return True
    raise Failure(f"{target} accepts connections")


def probe_counts(lab: Lab, host: Machine) -> dict[tuple[str, str, str], int]:
    """By container, kind of probe and result."""
    text = lab.kubectl("get", "--raw", f"/api/v1/nodes/{host.name}/proxy/metrics/probes").stdout
    pattern = r'^prober_probe_total\{container="([^"]+)".*probe_type="(\w+)",result="(\w+)"\} (\d+)'
    found = re.findall(pattern, text, re.MULTILINE)
    return {(name, kind, result): int(count) for name, kind, result, count in found if name in CONTROL_PLANE}


def check_probes(lab: Lab) -> None:
    """A startup probe fails until its program listens. From then on, every probe must pass."""
    pods = [pod for pod in lab.api.pods("kube-system") if pod["spec"]["containers"][0]["name"] in CONTROL_PLANE]
    expect_equal("the number of control-plane pods", len(pods), len(MASTERS) * len(CONTROL_PLANE) + 1)
    before = {name: probe_counts(lab, lab.hosts[name]) for name in API_SERVERS}
    checked = 0
    for pod in pods:
        host, container = lab.hosts[pod["spec"]["nodeName"]], pod["spec"]["containers"][0]
        expect(is_ready(pod), f"{pod['metadata']['name']} is not Ready")
        for kind in (kind for kind in ("Liveness", "Readiness") if f"{kind.lower()}Probe" in container):
            await_probe(lab, host, (container["name"], kind), before[host.name])
            checked += 1
    say(f"{len(pods)} control-plane containers are Ready, and their {checked} probes pass with no failure")


def await_probe(lab: Lab, host: Machine, probe: tuple[str, str], before: dict[tuple[str, str, str], int]) -> None:
    passed, failed = (*probe, "successful"), (*probe, "failed")

    def after_one_more() -> dict[tuple[str, str, str], int] | None:
        counts = probe_counts(lab, host)
        return counts if counts.get(passed, 0) > before.get(passed, 0) else None

    after = poll(f"{probe} passes on {host.name}", after_one_more, 60, 2)
    allowed = before.get(failed, 0) if probe[1] == "Readiness" else 0  # readiness is off while a cluster forms
    expect_equal(f"failures of {probe} on {host.name}", after.get(failed, 0), allowed)


def check_bad_bundle(lab: Lab, documents: list[Object], master: Machine) -> None:
    def files() -> str:
        search = ["find", "/etc/sysctl.d", "/etc/kubernetes", "-type", "f", "-exec", "sha256sum", "{}", "+"]
        return "\n".join(sorted(master.run(*search).stdout.splitlines()))

    good, before, bad = master.path(BUNDLE).read_text(), files(), copy.deepcopy(documents)
    bad[0]["spec"]["sysctlParameters"] = ["net.core.somaxconn=abc"]
    lab.keelson("replace", "-f", lab.write_spec(bad))
    lab.send_bundles(master.name)
    lab.keelson("replace", "-f", lab.write_spec(documents))
    refusal = lab.run_bootstrap(master.name, check=False)
    expect_equal("exit code of a bootstrap with a bad kernel setting", refusal.code, 1)
    for words in ("somaxconn", "Invalid argument"):
        expect(words in refusal.stderr, f"it does not say `{words}`:\n{refusal.stderr}")
    for program in (programs.KUBELET, programs.ETCD, programs.API_SERVER):
        expect(programs.is_healthy(master, program), f"the bad bundle left {program} down on {master.name}")
    expect_equal(f"files of {master.name}", files(), before)
    master.write(BUNDLE, good, 0o600)
    lab.bootstrap(master.name)
    lab.validate()
    say("a bad bundle is refused with the kernel's error, its Master serves on, and the older one is still accepted")


def check_newest_bundle_wins(lab: Lab, updated: str) -> None:
    def edition() -> object:
        return lab.api.get("/api/v1/namespaces/default/configmaps/edition")["data"]

    def leader() -> object:
        lease = lab.api.get("/apis/coordination.k8s.io/v1/namespaces/kube-system/leases/keelson-agent")
        return lease["spec"]["holderIdentity"]

    lab.install(updated)
    wait("one Master's new bundle changes the add-on", lambda: edition() == {"edition": "second"})
    wait("what it dropped is pruned, but for the namespace and definition", lambda: lab.api.items(NOTES) == [])
    lab.validate()
    lab.hosts[updated].run("systemctl", "stop", "keelson-agent")
    successor = lab.hosts[str(wait("a Master with the old bundle leads", lambda: leader() != updated and leader()))]
    poll("it has seen to the add-ons", lambda: "leaving the add-ons" in successor.journal("--unit=keelson-agent"))
    expect_equal("the add-on under the old bundle's lead", edition(), {"edition": "second"})
    lab.hosts[updated].run("systemctl", "start", "keelson-agent")
