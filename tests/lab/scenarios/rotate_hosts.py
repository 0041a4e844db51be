"""Hosts start from a company's intermediate, renew through their Master, and rotate: back once, and then for good."""

import json

from lab import credentials, logins, places, specs, workloads
from lab.cluster import ROLL_TIMEOUT
from lab.harness import Lab
from lab.kube import Object
from lab.machine import Machine
from lab.steps import Result, expect, expect_equal, poll, say, wait

VERSIONS = [places.KUBERNETES]
MASTERS = {"cp-1": "198.51.100.11"}
WORKERS = {"worker-1": "198.51.100.21", "worker-2": "198.51.100.22"}


def run(lab: Lab) -> None:
    documents, shells = specs.host_cluster(MASTERS, WORKERS), logins.Logins(lab)
    ssh = {"user": logins.USER, "port": logins.PORT}
    documents[0]["spec"].update(certificateLifetime="5m", encryptionConfig=True, ssh=ssh)
    for name, address in (MASTERS | WORKERS).items():
        shells.add_host(name, address)
    root = credentials.authority(lab.scratch / "company", "root")
    own = credentials.authority(lab.scratch / "brought", "ca", root, ",pathlen:0")
    with own.with_suffix(".crt").open("a") as chain:
        chain.write(root.with_suffix(".crt").read_text())
    lab.keelson("create", "-f", lab.write_spec(documents))
    lab.keelson("create", "secret", "authorities", "-f", own.parent)
    lab.keelson("update", "cluster", "--yes")
    lab.connect()
    lab.validate()
    first = {name: credentials.expiry(host) for name, host in lab.hosts.items()}
    ada = credentials.client(lab.scratch / "ada", "/CN=ada", own)
    stranger = credentials.client(lab.scratch / "stranger", "/O=system:masters/CN=stranger", root)
    expect_equal("users", [credentials.user_of(lab, *flags) for flags in (ada, stranger)], ["ada", None])
    say("the cluster takes the intermediate's clients, and not the root's")
    lab.apply(*workloads.web())
    lab.kubectl("create", "secret", "generic", "kept", "--from-literal=word=before")
    (backup,) = json.loads(lab.keelson("backup", "cluster", "-o", "json").stdout)

    take_back(lab)
    expect_equal("the user after the way back", credentials.user_of(lab, *ada), "ada")
    wait("every host has renewed", lambda: all(credentials.expiry(lab.hosts[it]) > first[it] for it in first), 300, 2)
    leave(lab, documents)
    move_on(lab)
    expect_equal("the user after the rotation", credentials.user_of(lab, *ada), None)
    renew_by_hand(lab.hosts["worker-1"])
    lab.keelson("restore", "cluster", "--backup", backup["id"], "--yes")
    expect("YmVmb3Jl" in lab.kubectl("get", "secret", "kept", "-ojson").stdout, "the restored Secret cannot be read")
    say("a backup from before is restored, and its Secret can be read")


def rotate(lab: Lab, *options: str, check: bool = True) -> Result:
    return lab.start_keelson("rotate", "cluster", "--yes", *options).finish(check, ROLL_TIMEOUT)


def renew_by_hand(host: Machine, check: bool = True) -> Result:
    """With certificates of five minutes, its agent may be renewing them too, and only one run gets the lock."""
    host.run("systemctl", "stop", "keelson-agent")
    poll("its own renewal has ended", lambda: host.run("systemctl", "is-active", "keelson-update", check=False).code)
    result = host.run("keelson", "node", "renew", check=check)
    host.run("systemctl", "start", "keelson-agent")
    return result


def keys(lab: Lab) -> list[Object]:
    return list(json.loads(lab.keelson("get", "certificates", "-o", "json").stdout)["keys"])


def take_back(lab: Lab) -> None:
    before = keys(lab)
    rotate(lab, "--only", "front-proxy,service-account", "--keep-old")
    expect_equal("keys while the old ones are kept", len(keys(lab)), len(before) + 2)
    token = ("--token", lab.kubectl("create", "token", "default").stdout.strip())
    expect(credentials.user_of(lab, *token), "a token of the new key is refused")
    rotate(lab, "--undo")
    expect_equal("keys after the way back", keys(lab), before)
    expect_equal("the user of the new key's token", credentials.user_of(lab, *token), None)
    say("a rotation is taken back from its second phase")


def leave(lab: Lab, documents: list[Object]) -> None:
    """The host keeps its keys, since the update cannot reach it."""
    gone = lab.hosts[documents[2]["spec"]["hosts"].pop()["name"]]
    chain = "add table ip shut; add chain ip shut ssh { type filter hook input priority 0; }"
    gone.run("nft", f"{chain}; add rule ip shut ssh tcp dport {logins.PORT} reject with tcp reset")
    lab.keelson("update", "cluster", "-f", lab.write_spec(documents), "--yes")
    lab.validate()
    refusal = renew_by_hand(gone, check=False)
    expect(refusal.code == 1 and "is no host of the spec" in refusal.stderr, f"it is not refused:\n{refusal.stderr}")
    gone.lose_power()
    say(f"{gone.name} has left the spec, and cannot renew")


def move_on(lab: Lab) -> None:
    own = credentials.authority(lab.scratch / "next", "ca", lab.scratch / "company/root")
    options = ("--only", "cluster,etcd,encryption", "--from", str(own.parent))
    halted = rotate(lab, *options, check=False)
    expect(halted.code == 1 and "cannot vouch" in halted.stderr, f"it does not halt:\n{halted.stderr}")
    lab.connect()
    for workload in halted.stderr.rpartition("the new one: ")[2].splitlines()[0].split(", "):
        namespace, name = workload.split("/", 1)
        lab.kubectl("--namespace", namespace, "rollout", "restart", name)
        lab.kubectl("--namespace", namespace, "rollout", "status", name, timeout=180)
    say("the old intermediate cannot vouch for the next, so the rotation has halted until pods were restarted")
    another = credentials.authority(lab.scratch / "another", "ca")
    refusal = rotate(lab, "--from", str(another.parent), check=False)
    expect(refusal.code == 1 and "not what --from asks for" in refusal.stderr, f"it goes on:\n{refusal.stderr}")
    rotate(lab, *options)
    lab.connect()
    lab.validate()
    expect_equal("the user", credentials.user_of(lab, *credentials.client(lab.scratch / "bo", "/CN=bo", own)), "bo")
