"""A chart comes, changes and goes; tokens, pulls with credentials, and a Node whose only way out is a proxy."""

import base64
import json
from pathlib import Path

import boto3
from joserfc import jwt
from joserfc.errors import JoseError
from joserfc.jwk import KeySet

from lab import images, places, proxy, registry, specs, web, workloads
from lab.aws import firewall
from lab.cluster import Cluster
from lab.harness import Lab
from lab.kube import Object
from lab.steps import Failure, expect, expect_equal, say, wait
from lab.steps import run as run_program

VERSIONS = [places.KUBERNETES]
NAMESPACE = "greetings"
DISCOVERY = "discovery"
CHARTS_PORT = 8879
CHARTS_URL = f"http://{places.SERVICES}:{CHARTS_PORT}"


def run(lab: Lab) -> None:
    proxy.start(lab.folder)
    documents = specs.aws_cluster(masters=1, workers=1)
    spec, workers = documents[0]["spec"], documents[-1]["spec"]
    closed = {"name": "closed", "type": "Private", "zone": f"{places.REGION}a", "cidr": "172.20.128.0/19"}
    spec["subnets"].append(closed | {"egress": "External"})
    workers["subnets"] = ["closed"]
    workers["volumes"] = [{"device": "/dev/xvdd", "size": 10}]
    workers["volumeMounts"] = [{"device": "/dev/xvdd", "path": "/srv/data", "mountOptions": ["noatime"]}]
    spec["egressProxy"] = {"httpProxy": {"host": places.PROXY, "port": proxy.PORT}, "excludes": places.METADATA}
    spec["containerd"]["registryMirrors"] |= {host: [places.REGISTRY_URL] for host in registry.LOGINS}
    spec["containerd"]["configAdditions"] = {'plugins."io.containerd.grpc.v1.cri".max_concurrent_downloads': 7}
    spec["serviceAccountIssuerDiscovery"] = {
        "discoveryStore": f"s3://{places.BUCKET}/{DISCOVERY}",
        "enableAWSOIDCProvider": True,
    }
    spec["iam"] = {"serviceAccountExternalPermissions": [{"name": "default", "namespace": workloads.NAMESPACE}]}
    spec["rollingUpdate"] = {"strategy": "InPlace"}
    cluster = Cluster(lab, documents)
    machines = cluster.ids()
    lab.take_steps(STEPS, cluster)
    expect_equal("machines", cluster.ids(), machines)


def closed_network(cluster: Cluster) -> None:
    (node,) = cluster.machines("Node")
    expect(not node.instance.reaches_internet, "the Node has a way out of its own")
    requests = proxy.requests(cluster.lab.folder, node.address)
    for what in ("/agent/", "/kubelet", "/v2/kube-proxy/", "/status/"):
        expect(any(what in request for request in requests), f"no request for {what} went through the proxy")
    tried = [flow for flow in firewall.refused() if flow[:2] == (node.address, places.SERVICES)]
    expect_equal("what the Node has dialled without the proxy", tried, [])
    direct = node.run("curl", "--silent", "--max-time", "2", places.MIRROR_URL, check=False)
    expect(direct.code != 0, "the mirror answers without the proxy")
    say(f"the Node has booted with {len(requests)} requests through the proxy, and none beside it")


def machine_settings(cluster: Cluster) -> None:
    (node,) = cluster.machines("Node")
    settings = node.run("containerd", "config", "dump").stdout
    expect("max_concurrent_downloads = 7" in settings, "containerd lacks the configAdditions")
    node.write("/srv/data/kept", "kept")
    node.reboot()
    wait("the volume is mounted again", node.path("/srv/data/kept").exists)
    mount = node.run("findmnt", "--noheadings", "--output=FSTYPE,OPTIONS", "/srv/data").stdout
    expect(mount.startswith("ext4") and "noatime" in mount, f"the volume is mounted as {mount}")
    cluster.validate()


def chart(cluster: Cluster) -> None:
    lab = cluster.lab
    _publish(lab.scratch / "charts", lab.folder / "charts.log")
    addon = {"chart": {"repository": CHARTS_URL, "name": "greeter", "version": "1.0.0"}, "namespace": NAMESPACE}
    cluster.spec()["addons"] = [addon]
    cluster.update()
    first_hook = _await_greeting(lab, "hello")
    wait("the post-install hook has run, and is deleted", lambda: _has_run_after_hook(lab))
    cluster.validate()

    cluster.spec()["addons"] = [addon | {"values": {"greeting": "good day"}}]
    cluster.update()
    expect(_await_greeting(lab, "good day") != first_hook, "the pre-upgrade hook has not run")
    cluster.validate()
    expect_equal("hooks after the change", _names(lab, "jobs"), ["greeter-before"])
    expect_equal("instances that need an update", cluster.outdated(), set())

    cluster.spec()["addons"] = []
    cluster.update()
    wait("the chart's objects are gone", lambda: not _names(lab, "deployments,pods,jobs,secrets,greetings"))
    cluster.validate()
    clients = {line.split()[1] for line in (lab.folder / "charts.log").read_text().splitlines()}
    expect_equal("machines that have asked the repository", clients & {it.address for it in cluster.machines()}, set())


def _publish(folder: Path, log: Path) -> None:
    run_program("helm", "package", places.REPOSITORY / "testdata/charts/greeter", "--destination", folder)
    run_program("helm", "repo", "index", folder)
    files = {f"/{file.name}": web.Reply(file) for file in folder.iterdir()}
    web.serve(CHARTS_PORT, log, lambda request: files.get(request.path, web.NOT_FOUND))


def _names(lab: Lab, kinds: str) -> list[str]:
    listing = lab.kubectl("get", kinds, f"--namespace={NAMESPACE}", "--output=jsonpath={.items[*].metadata.name}")
    return listing.stdout.split()


def _await_greeting(lab: Lab, greeting: str) -> str:
    """Returns the uid of the hook that ran before it."""

    def greeter() -> Object:
        pods = lab.api.pods(NAMESPACE, "app=greeter")
        logs = [lab.api.send("GET", f"/api/v1/namespaces/{NAMESPACE}/pods/{it['metadata']['name']}/log") for it in pods]
        expect_equal("what the pods say", logs, [f"{greeting}\n"])
        return pods[0]

    pod = wait(f"the chart's pod says {greeting}", greeter)
    hook = lab.api.get(f"/apis/batch/v1/namespaces/{NAMESPACE}/jobs/greeter-before")
    expect(hook["status"]["completionTime"] <= pod["metadata"]["creationTimestamp"], "the pod did not await the hook")
    custom = lab.api.get(f"/apis/greeter.example.test/v1/namespaces/{NAMESPACE}/greetings/greeter")
    expect_equal("the custom resource", custom["text"], greeting)
    return str(hook["metadata"]["uid"])


def _has_run_after_hook(lab: Lab) -> bool:
    events = lab.api.items(f"/api/v1/namespaces/{NAMESPACE}/events?fieldSelector=involvedObject.name=greeter-after")
    return any(event["reason"] == "Completed" for event in events) and "greeter-after" not in _names(lab, "jobs")


def token(cluster: Cluster) -> None:
    """Verifies it as STS does: by the issuer's documents, the provider's audiences and the role's trust policy."""
    source = {"serviceAccountToken": {"audience": "amazonaws.com", "path": "token"}}
    pod = _pod("token", images.BUSYBOX_IMAGE, "cat", "/aws/token")
    pod["spec"]["volumes"] = [{"name": "token", "projected": {"sources": [source]}}]
    pod["spec"]["containers"][0]["volumeMounts"] = [{"name": "token", "mountPath": "/aws"}]
    cluster.lab.apply(pod)
    text = wait("the pod prints its token", lambda: cluster.lab.kubectl("logs", "token").stdout)

    def published(url: str) -> Object:
        key = url.removeprefix(f"https://{places.BUCKET}.s3.{places.REGION}.amazonaws.com/")
        return dict(json.load(boto3.client("s3", places.REGION).get_object(Bucket=places.BUCKET, Key=key)["Body"]))

    head, claims, signature = text.split(".")
    issuer = json.loads(base64.urlsafe_b64decode(f"{claims}=="))["iss"]
    configuration = published(f"{issuer}/.well-known/openid-configuration")
    expect_equal("the published issuer", configuration["issuer"], issuer)
    keys = published(configuration["jwks_uri"])
    expect_equal("the published keys", keys, cluster.api.get("/openid/v1/jwks"))
    key_set = KeySet.import_key_set({"keys": keys["keys"]})
    verified = jwt.decode(text, key_set).claims
    forged = base64.urlsafe_b64encode(json.dumps(verified | {"sub": "another"}).encode()).decode().rstrip("=")
    try:
        jwt.decode(f"{head}.{forged}.{signature}", key_set)
    except JoseError:
        say("the token verifies against the published keys, and a forged one does not")
    else:
        raise Failure("a forged token verifies too")

    iam = boto3.client("iam", places.REGION)
    (role,) = (role for role in iam.list_roles()["Roles"] if role["RoleName"].startswith("default.default."))
    (trust,) = role["AssumeRolePolicyDocument"]["Statement"]
    provider = iam.get_open_id_connect_provider(OpenIDConnectProviderArn=trust["Principal"]["Federated"])
    expect_equal("the provider", [f"https://{provider['Url']}", provider["ClientIDList"]], [issuer, verified["aud"]])
    expect_equal("the role's trust", trust["Condition"], {"StringEquals": {f"{provider['Url']}:sub": verified["sub"]}})


def _pod(name: str, image: str, *command: str) -> Object:
    container = {"name": name, "image": image, "command": command, "imagePullPolicy": "Always"}
    return workloads.resource("v1", "Pod", name, spec={"containers": [container], "restartPolicy": "Never"})


def credentials(cluster: Cluster) -> None:
    lab = cluster.lab
    pods = {
        name: _pod(name, f"{host}/lab/busybox:1", "true")
        for name, host in (("private", registry.PRIVATE), ("ecr", registry.ECR))
    }

    def await_state(what: str, states: tuple[str, ...]) -> None:
        lab.apply(*pods.values())
        for name in pods:
            path = f"/api/v1/namespaces/{workloads.NAMESPACE}/pods/{name}"

            def has_it(path: str = path) -> bool:
                return any(state in json.dumps(lab.api.get(path)["status"]) for state in states)

            wait(f"the pod {name} {what}", has_it)
        lab.kubectl("delete", "pods", *pods)

    await_state("cannot be pulled without credentials", ("ErrImagePull", "ImagePullBackOff"))
    username, password = registry.LOGINS[registry.PRIVATE]
    logins = {"auths": {registry.PRIVATE: {"username": username, "password": password}}}
    (file := lab.scratch / "config.json").write_text(json.dumps(logins))
    lab.keelson("create", "secret", "dockerconfig", "-f", file)
    cluster.spec()["iam"]["allowContainerRegistry"] = True
    cluster.update()
    expect_equal("instances that the roll changed in place", cluster.roll()["changed"], cluster.ids())
    await_state("is pulled and runs", ("Succeeded",))
    said = [file.read_text() for file in (lab.folder / "commands").iterdir()]
    said += [machine.journal() + machine.instance.user_data for machine in cluster.machines()]
    expect(not any(password in text for text in said), "the password is in an output, a journal or user data")


STEPS = [closed_network, token, chart, credentials, machine_settings]
