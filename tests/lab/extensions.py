"""Everything for which an API server must reach pods and kubelets: installing it, and using it as people do."""

import base64
import json
import re
import subprocess
import time
import urllib.request
import uuid

from lab import places, workloads
from lab.harness import Lab
from lab.kube import Object
from lab.pods import extensions as program
from lab.steps import expect, expect_equal, poll, run, say, wait
from lab.workloads import NAMESPACE, resource

NAME = "extensions"
API_SERVICE = "v1beta1.metrics.k8s.io"
SLICES = f"/apis/discovery.k8s.io/v1/namespaces/{NAMESPACE}/endpointslices"
DISCOVERY_TIMEOUT = 6
RBAC = "rbac.authorization.k8s.io/v1"


def install(lab: Lab) -> None:
    certificate, key = lab.scratch / f"{NAME}.crt", lab.scratch / f"{NAME}.key"
    names = ("-subj", f"/CN={NAME}", "-addext", f"subjectAltName=DNS:{NAME}.{NAMESPACE}.svc")
    run("openssl", "req", "-x509", "-nodes", "-newkey", "rsa:2048", "-out", certificate, "-keyout", key, *names)
    trusted = base64.b64encode(certificate.read_bytes()).decode()

    files, pod = workloads.python_pod(NAME, places.PACKAGE / "pods/extensions.py")
    files["data"]["serving.pem"] = certificate.read_text() + key.read_text()
    pod["containers"][0]["readinessProbe"] = {"tcpSocket": {"port": program.METRICS_PORT}, "periodSeconds": 2}
    pod["terminationGracePeriodSeconds"] = 1
    ports = [{"name": f"port-{port}", "port": port} for port in (program.METRICS_PORT, program.WEBHOOK_PORT)]
    labels = {"app": NAME}
    on_each_worker = {"selector": {"matchLabels": labels}, "template": {"metadata": {"labels": labels}, "spec": pod}}
    target = {"name": NAME, "namespace": NAMESPACE}
    rules = [{"apiGroups": [""], "resources": ["pods", "nodes", "configmaps"], "verbs": ["get", "list"]}]
    account = {"kind": "ServiceAccount", "name": "default", "namespace": NAMESPACE}
    aggregated = {"group": "metrics.k8s.io", "version": "v1beta1", "groupPriorityMinimum": 100, "versionPriority": 100}
    aggregated |= {"service": target | {"port": program.METRICS_PORT}, "caBundle": trusted}
    webhook = {
        "name": "gate.lab.example.test",
        "clientConfig": {"service": target | {"port": program.WEBHOOK_PORT}, "caBundle": trusted},
        "rules": [{"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["configmaps"]}],
        "objectSelector": {"matchLabels": {"gated": "true"}},
        "admissionReviewVersions": ["v1"],
        "sideEffects": "None",
    }
    lab.apply(
        resource(RBAC, "ClusterRole", NAME, rules=rules),
        resource(RBAC, "ClusterRoleBinding", NAME, roleRef={"kind": "ClusterRole", "name": NAME}, subjects=[account]),
        files,
        resource("apps/v1", "DaemonSet", NAME, spec=on_each_worker),
        resource("v1", "Service", NAME, spec={"selector": {"app": NAME}, "ports": ports}),
        resource("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration", NAME, webhooks=[webhook]),
        resource("apiregistration.k8s.io/v1", "APIService", API_SERVICE, spec=aggregated),
    )
    workloads.await_ready(lab, NAME, 2)


def availability(lab: Lab) -> Object:
    """The APIService's one condition."""
    status = lab.api.get(f"/apis/apiregistration.k8s.io/v1/apiservices/{API_SERVICE}")["status"]
    return dict(next(iter(status.get("conditions", [])), {"status": "Unknown", "reason": ""}))


def serving_workers(lab: Lab) -> set[str]:
    slices = lab.api.items(f"{SLICES}?labelSelector=kubernetes.io/service-name={NAME}")
    endpoints = [endpoint for each in slices for endpoint in each.get("endpoints") or []]
    return {endpoint["nodeName"] for endpoint in endpoints if endpoint["conditions"]["ready"]}


def await_service(lab: Lab, workers: set[str]) -> None:
    """Waits until the pods on exactly these workers are in the Service, and the aggregated API is in discovery."""

    def is_served() -> bool:
        expect_equal("its availability", availability(lab)["status"], "True")
        return program.GROUP_VERSION in lab.kubectl("api-versions").stdout

    poll(f"the Service has the pods on {sorted(workers)}", lambda: serving_workers(lab) == workers)
    # A refresh of discovery that has just dialled a dead pod takes this long to fail.
    time.sleep(DISCOVERY_TIMEOUT)
    wait(f"the aggregated API is available on {len(workers)} workers", is_served, interval=2)


def create_gated(lab: Lab, key: str) -> str:
    """Creates a ConfigMap that the webhook must judge, and returns the API's objection."""
    config_map = resource("v1", "ConfigMap", uuid.uuid4().hex, data={key: ""})
    config_map["metadata"]["labels"] = {"gated": "true"}
    result = lab.kubectl("create", "--validate=false", "--filename=-", stdin=json.dumps(config_map), check=False)
    return result.stderr if result.code else ""


def check_calls_to_extensions(lab: Lab, pod: Object) -> None:
    """`pod` is one of a Deployment that `workloads.web` made."""
    app = pod["metadata"]["labels"]["app"]
    top = lab.kubectl("top", "pods").stdout
    expect(re.search(rf"{pod['metadata']['name']} +{program.USAGE['cpu']}", top), f"kubectl top pods printed:\n{top}")
    top = lab.kubectl("top", "nodes").stdout
    expect(re.search(rf"{pod['spec']['nodeName']} +{program.USAGE['cpu']}", top), f"kubectl top nodes printed:\n{top}")
    say("kubectl top works through the aggregated API")

    expect_equal("the objection to a good object", create_gated(lab, "allowed"), "")
    objection = create_gated(lab, "forbidden")
    expect("denied the request: no entry" in objection, f"the objection to a bad object: {objection!r}")
    say("the admission webhook lets one object in and keeps another out")

    scale = f"/apis/apps/v1/namespaces/{NAMESPACE}/deployments/{app}/scale"
    more = lab.api.get(scale)["spec"]["replicas"] + 1
    metric = {
        "type": "Resource",
        "resource": {"name": "cpu", "target": {"type": "AverageValue", "averageValue": "50m"}},
    }
    target = {"apiVersion": "apps/v1", "kind": "Deployment", "name": app}
    spec = {"scaleTargetRef": target, "maxReplicas": more, "metrics": [metric]}
    lab.apply(resource("autoscaling/v2", "HorizontalPodAutoscaler", app, spec=spec))
    wait(
        f"the autoscaler scales {app} to {more} on its metrics", lambda: lab.api.get(scale)["spec"]["replicas"] == more
    )
    lab.kubectl("delete", "horizontalpodautoscaler", app)


def check_calls_to_pod(lab: Lab, pod: Object) -> None:
    """`pod` is one of a Deployment that `workloads.web` made, all of whose pods are alive."""
    name, app = pod["metadata"]["name"], pod["metadata"]["labels"]["app"]
    page = lab.kubectl("get", "--raw", f"/api/v1/namespaces/{NAMESPACE}/services/{app}:80/proxy/").stdout
    expect(page.startswith(f"{app}-"), f"the Service proxy answered {page!r}")
    expect_equal("kubectl logs", lab.kubectl("logs", name).stdout, f"{name}\n")
    expect_equal(
        "kubectl exec", lab.kubectl("exec", "--stdin", name, "--", "tr", "a-z", "A-Z", stdin="up").stdout, "UP"
    )

    port = 18080
    with subprocess.Popen(
        ["kubectl", "port-forward", name, f"{port}:{workloads.WEB_PORT}"], stdout=subprocess.PIPE
    ) as forward:
        try:
            poll("kubectl port-forward listens", lambda: run("ss", "-Hltn", f"sport = {port}").stdout, 30)
            with urllib.request.urlopen(f"http://127.0.0.1:{port}", timeout=20) as response:
                expect_equal("kubectl port-forward", response.read().decode(), f"{name}\n")
        finally:
            forward.kill()
    say("the Service proxy, logs, exec and port-forward work")
