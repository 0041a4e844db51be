"""What AWS's cloud controller manager does for Nodes: initialise new ones, delete those without an instance."""

import contextlib
import time
from collections.abc import Callable

from lab import places
from lab.aws.cloud import Cloud
from lab.aws.state import Instance
from lab.kube import Api, Object, is_ready
from lab.steps import Failure

UNINITIALIZED = "node.cloudprovider.kubernetes.io/uninitialized"


def run_forever(cloud: Cloud, current_api: Callable[[], Api]) -> None:
    while True:
        api = current_api()
        with contextlib.suppress(Failure, OSError):  # the API is not up, or a Node changed meanwhile
            for node in api.items("/api/v1/nodes?resourceVersion=0"):
                name = node["metadata"]["name"]
                if instance := cloud.state.instances.get(name):
                    if any(taint["key"] == UNINITIALIZED for taint in node["spec"].get("taints", [])):
                        _initialise(api, name, instance)
                elif not is_ready(node):
                    api.request("DELETE", f"/api/v1/nodes/{name}")
        time.sleep(1)


def _initialise(api: Api, name: str, instance: Instance) -> None:
    host = f"{instance.hostname}.ec2.internal"
    kinds = {"InternalIP": instance.address, "InternalDNS": host, "Hostname": host}
    addresses = [{"type": kind, "address": address} for kind, address in kinds.items()]
    node: Object = api.request("PATCH", f"/api/v1/nodes/{name}/status", {"status": {"addresses": addresses}})
    labels = {
        "node.kubernetes.io/instance-type": instance.type,
        "topology.kubernetes.io/region": places.REGION,
        "topology.kubernetes.io/zone": instance.zone,
    }
    taints = [taint for taint in node["spec"].get("taints", []) if taint["key"] != UNINITIALIZED]
    patch = {
        "metadata": {"labels": labels, "resourceVersion": node["metadata"]["resourceVersion"]},
        "spec": {"providerID": f"aws:///{instance.zone}/{instance.id}", "taints": taints},
    }
    api.request("PATCH", f"/api/v1/nodes/{name}", patch)
