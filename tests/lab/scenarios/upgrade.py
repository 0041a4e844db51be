"""From 1.33.4 to 1.34.3 under the clients of `roll`, with a worker that launches halfway."""

from lab import places, specs, traffic
from lab.cluster import ROLL_TIMEOUT, Cluster
from lab.harness import Lab
from lab.kube import Object, is_ready
from lab.observer import Sample, observing
from lab.steps import expect, expect_equal, say, wait

OLD, NEW = "1.33.4", places.KUBERNETES
VERSIONS = [OLD, NEW]


def run(lab: Lab) -> None:
    cluster = Cluster(lab, specs.aws_cluster(version=OLD))
    old_masters = cluster.ids("Master")
    cluster.spec()["kubernetesVersion"] = NEW
    cluster.spec("workers")["maxSize"] = 3
    skew = SkewWatch()
    with traffic.unnoticed(lab), observing(cluster, skew.see):
        cluster.update()
        roll = cluster.start_roll()

        def is_halfway() -> bool:
            return roll.process.poll() is not None or bool(
                (cluster.ids("Master") - old_masters) & set(cluster.api.nodes())
            )

        wait("the first Master of the new version has joined", is_halfway, 400, 1)
        if roll.process.poll() is None:
            _launch_a_worker(cluster)
        roll.finish(timeout=ROLL_TIMEOUT)
        say("the roll is done")
        cluster.await_shutdowns()
    skew.expect_samples()
    expect_equal("workers", len(cluster.ids("Node")), 3)
    expect_new_version(cluster)


def kubelet_versions(cluster: Cluster) -> set[str]:
    return {_kubelet_version(node) for node in cluster.api.nodes().values()}


def expect_new_version(cluster: Cluster) -> None:
    expect_equal("kubelets", kubelet_versions(cluster), {NEW})
    cluster.validate()
    pods = cluster.api.pods("kube-system")
    for program in ("kube-apiserver", "kube-controller-manager", "kube-scheduler", "kube-proxy"):
        expect_equal(program, _image_versions(pods, program), {NEW})
    cluster.expect_no_trace_of_a_roll()
    cluster.lab.keelson("update", "cluster", "--exit-code")
    say(f"everything runs {NEW}, and no further update is needed")


def _launch_a_worker(cluster: Cluster) -> None:
    cluster.cloud.scale("workers", 3)
    worker = cluster.machines("Node")[-1]

    def joined() -> Object | None:
        node = cluster.api.nodes().get(worker.id)
        return node if node and is_ready(node) else None

    node = wait("a worker that launched halfway is Ready", joined, interval=1)
    expect_equal("its kubelet", _kubelet_version(node), OLD)


class SkewWatch:
    """While a Master of the old version runs, nothing on a worker may have the new one."""

    def __init__(self) -> None:
        self._judged = 0

    def see(self, sample: Sample) -> None:
        def kubelets(role: str) -> set[str]:
            joined = (i.id for i in sample.instances if i.role == role and i.id in sample.nodes)
            return {_kubelet_version(sample.nodes[name]) for name in joined}

        masters, workers, proxies = kubelets("Master"), kubelets("Node"), _image_versions(sample.pods, "kube-proxy")
        if OLD in masters:
            expect(NEW not in workers, "a worker's kubelet is newer than an API server")
            expect(NEW not in proxies, "a kube-proxy is newer than an API server")
            self._judged += NEW in masters and OLD in workers and OLD in proxies

    def expect_samples(self) -> None:
        expect(self._judged, "no sample showed the workers' versions while the Masters had both")
        say(f"no worker was ahead in {self._judged} samples with Masters of both versions")


def _kubelet_version(node: Object) -> str:
    return str(node["status"]["nodeInfo"]["kubeletVersion"]).removeprefix("v")


def _image_versions(pods: list[Object], program: str) -> set[str]:
    images = (pod["spec"]["containers"][0]["image"].rpartition("/")[2].partition(":v") for pod in pods)
    return {version for name, _, version in images if name == program}
