"""The VPC's packet handling as one nftables table: security groups, the source/destination check, load balancers.

Each machine hangs on its own link of the lab's router, so every packet between two machines passes these rules.
"""

import json
from collections import defaultdict

from lab import places
from lab.aws.balancers import Addresses, Listener
from lab.aws.state import Rule, State
from lab.steps import run

TABLE = "ip vpc"
REFUSED = "update @refused { ip saddr . ip daddr . th dport }"
# Packets pass them in this order. `leaving` and `dialling` see them before a load balancer rewrites them.
HOOKS = {
    "leaving": "type filter hook prerouting priority -150",
    "dialling": "type filter hook output priority -150",
    "balance": "type nat hook prerouting priority -100",
    "balance_operator": "type nat hook output priority -100",
    "forwarded": "type filter hook forward priority 0",
    "sent": "type filter hook output priority 0",
    "hide_client": "type nat hook postrouting priority 100",
    "arriving": "type filter hook postrouting priority 200",
}
TRACKED = "ct state established,related accept"
STRAY = "ct state invalid drop"  # the tail of a closed connection, which is not worth reporting


def ruleset(state: State, links: dict[str, str], addresses: dict[str, Addresses], listeners: list[Listener]) -> str:
    """A script that replaces the rules in one step. `links` names each instance's link."""
    chains: dict[str, list[str]] = defaultdict(list)
    # A rule that names a group admits its members' own addresses, and so not their pods'.
    members: dict[str, list[str]] = defaultdict(list)
    for instance in state.instances.values():
        for group in instance.security_groups:
            members[group].append(instance.address)
    for balancer in state.balancers:
        for group in balancer.security_groups:
            members[group].append(addresses[balancer.dns_name].back)

    def admit(chain: str, groups: list[str], peer: str) -> None:
        known = [state.security_groups[group] for group in groups if group in state.security_groups]
        rules = [rule for group in known for rule in (group.ingress if peer == "saddr" else group.egress)]
        matches = [match for rule in rules if (match := _match(rule, peer, members))]
        chains[chain] += [TRACKED, *(f"{match} return" for match in matches), STRAY, REFUSED, "drop"]

    for balancer in state.balancers:
        front, back = addresses[balancer.dns_name].front, addresses[balancer.dns_name].back
        if not balancer.public:
            chains["dialling"].append(f"ip saddr {places.OPERATOR} ip daddr {front} drop")
        if balancer.security_groups:
            admit(f"in_{front}", balancer.security_groups, "saddr")
            admit(f"out_{back}", balancer.security_groups, "daddr")
            for hook in ("leaving", "dialling"):
                chains[hook].append(f"ip daddr {front} jump in_{front}")
            chains["arriving"].append(f'oifname "m*" ip saddr {back} jump out_{back}')

    for instance in state.instances.values():
        link = links[instance.id]
        leaving, arriving = chains[f"out_{link}"], chains[f"in_{link}"]
        chains["leaving"].append(f"iifname {link} jump out_{link}")
        chains["arriving"].append(f"oifname {link} jump in_{link}")
        if instance.checks_addresses:
            leaving.append(f"ip saddr != {instance.address} {REFUSED} drop")
            arriving.append(f"ip daddr != {instance.address} {REFUSED} drop")
        services = f"ip daddr {{ {places.SERVICES}, {places.METADATA} }}"
        leaving.append(f"{services} ip saddr != {instance.address} {REFUSED} drop")
        leaving.append(f"{services} th dport {{ 53, {places.METADATA_PORT} }} return")
        if not instance.reaches_internet:
            leaving.append(f"ip daddr {{ {places.SERVICES}, {places.PUBLIC_BALANCERS} }} {REFUSED} drop")
        admit(f"out_{link}", instance.security_groups, "daddr")
        admit(f"in_{link}", instance.security_groups, "saddr")

    for listener in listeners:
        _balance(chains, listener)
    return _script(chains)


def _match(rule: Rule, peer: str, members: dict[str, list[str]]) -> str | None:
    peers = [rule.cidr] if rule.cidr else members[rule.group or ""]
    if not peers:
        return None
    protocol = "" if rule.protocol == "-1" else f" ip protocol {rule.protocol}"
    ports = f" th dport {rule.ports[0]}-{rule.ports[1]}" if rule.ports else ""
    return f"ip {peer} {{ {', '.join(peers)} }}{protocol}{ports}"


def _balance(chains: dict[str, list[str]], listener: Listener) -> None:
    front = listener.addresses.front
    flow = f"ip protocol tcp ct original ip daddr {front} ct original proto-dst {listener.port}"
    if listener.serving:
        choices = ", ".join(f"{n} : {target.address} . {target.port}" for n, target in enumerate(listener.serving))
        pick = f"dnat ip addr . port to numgen random mod {len(listener.serving)} map {{ {choices} }}"
        for hook in ("balance", "balance_operator"):
            chains[hook].append(f"ip daddr {front} tcp dport {listener.port} {pick}")
    if not listener.keeps_client_address:
        chains["hide_client"].append(f"{flow} ct status dnat snat to {listener.addresses.back}")
    for target in listener.cut_off:
        for hook in ("forwarded", "sent"):
            chains[hook].append(f"{flow} ip daddr {target.address} tcp flags != syn reject with tcp reset")


def _script(chains: dict[str, list[str]]) -> str:
    lines = [
        f"add table {TABLE}",
        f"add set {TABLE} refused {{ type ipv4_addr . ipv4_addr . inet_service; flags dynamic; size 1024; counter; }}",
        *(f"add chain {TABLE} {name} {{ {hook}; }}" for name, hook in HOOKS.items()),
        *(f"add chain {TABLE} {name}" for name in chains if name not in HOOKS),
        f"flush table {TABLE}",
        *(f"add rule {TABLE} {name} {rule}" for name, rules in chains.items() for rule in rules),
    ]
    return "\n".join(lines) + "\n"


def refused() -> dict[tuple[str, str, int], int]:
    """How many packets the VPC has dropped, by source, destination and port."""
    listing = json.loads(run("nft", "--json", "list", "set", *TABLE.split(), "refused").stdout)
    elements = [entry["elem"] for item in listing["nftables"] for entry in item.get("set", {}).get("elem", [])]
    return {tuple(element["val"]["concat"]): element["counter"]["packets"] for element in elements}
