"""Asks the real programs what they accept. Usage: take_facts.py kubernetes VERSION | etcd PROGRAM; see scripts/facts.

`--help` leaves out hidden flags, stable gates and old names, so these are found by offering them to the program.
"""

import json
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path

import yaml

from api_server import TOOLS, api_server
from fact_table import Facts, FactTable
from go_types import GoProgram

# With these a program reads all its flags, and then stops before it touches anything.
DOOMED = {
    "kube-apiserver": ["--cert-dir=.", "--advertise-address=192.0.2.1", "--service-cluster-ip-range=10.0.0.0/24"],
    "kube-controller-manager": ["--secure-port=0", "--controllers=none"],
    "kube-scheduler": ["--secure-port=0", "--config=none"],
    "kube-proxy": ["--proxy-mode=none"],
    "kubelet": ["--max-pods=-1"],
}
# By program and package, the kinds of file that it reads.
FILES = {
    "kubelet": {"k8s.io/kubelet/config": "KubeletConfiguration"},
    "kube-proxy": {"k8s.io/kube-proxy/config": "KubeProxyConfiguration"},
    "kube-scheduler": {"k8s.io/kube-scheduler/config": r"KubeSchedulerConfiguration|\w+Args"},
    "kube-apiserver": {
        "k8s.io/apiserver/pkg/apis/audit": "Policy",
        "k8s.io/apiserver/pkg/apis/apiserver": "(Admission|Authentication|Authorization|EgressSelector|Encryption|"
        "Tracing)Configuration",
        "k8s.io/pod-security-admission/admission/api": "PodSecurityConfiguration",
    },
}
# `--runtime-config` takes these, though nothing of them is served.
UNSERVED_GROUPS = ["admission.k8s.io", "extensions", "imagepolicy.k8s.io"]
# Before 1.28. Only those that no rule derives from today's name.
OLD_CONTROLLERS = """attachdetach csrapproving csrcleaner csrsigning endpoint garbagecollector nodeipam podgc
    pv-protection pvc-protection root-ca-cert-publisher route service cloud-node-lifecycle storage-version-gc
    horizontalpodautoscaling legacy-service-account-token-cleaner resource-claim-controller"""


def said(*command: str | Path) -> str:
    with tempfile.TemporaryDirectory() as folder:
        done = subprocess.run(command, cwd=folder, env={}, capture_output=True, text=True, timeout=120)
    return done.stdout + done.stderr


def type_by_trial(accepts: Callable[[str], bool]) -> str:
    samples = {"?": "string", "true": "bool", "1s": "duration", "0.5": "float", "-1": "int", "1": "uint"}
    return next((name for sample, name in samples.items() if accepts(sample)), "other")


def listed(pattern: str, text: str) -> dict[str, str]:
    """The names after that heading of the help."""
    (names, *_) = re.findall(pattern, text)
    return dict.fromkeys(re.findall(r"[\w-]+", names), "")


def sift(offered: Iterable[str], complaints: Callable[[list[str]], list[str]]) -> list[str]:
    """Those that remain when a program, which may name one at a time, complains no more."""
    kept = sorted(offered)
    while refused := complaints(kept):
        assert set(refused) <= set(kept), refused
        kept = [name for name in kept if name not in refused]
    return kept


class Release:
    def __init__(self, version: str) -> None:
        self._version, self._folder = version, TOOLS / f"kube-{version}/bin"
        self._help = {program: said(self._folder / program, "--help") for program in DOOMED}
        every = ["--runtime-config=api/all=true", "--feature-gates=AllAlpha=true,AllBeta=true"]
        with api_server(version, *every) as server:
            self._groups = [
                group["name"] for group in json.loads(server.kubectl("get", "--raw=/apis").stdout)["groups"]
            ]
        with api_server(version) as server:
            metrics = server.kubectl("get", "--raw=/metrics").stdout
        gates = re.findall(r'^kubernetes_feature_enabled{name="(\w+)",stage="(\w*)"} (\d)', metrics, re.M)
        self._gates = {name: (stage.lower() or "stable", value == "1") for name, stage, value in gates}

    def _run(self, program: str, *flags: str) -> str:
        return said(self._folder / program, *DOOMED[program], *flags)

    def facts(self) -> Facts:
        facts: Facts = defaultdict(dict)
        gates = {program: self._gates_of(program) for program in DOOMED}
        common = {name: fact for name, fact in gates["kubelet"].items() if all(name in own for own in gates.values())}
        for program in DOOMED:
            facts[f"{program} flags"] = self._flags(program)
            facts[f"{program} gates"] = {name: it for name, it in gates[program].items() if common.get(name) != it}
            binary = GoProgram(self._folder / program)
            for package, name, go_type in binary.structs():
                parent, _, version = package.rpartition("/")
                if re.fullmatch(FILES.get(program, {}).get(parent, ""), name) and version.startswith("v1"):
                    fields = dict(binary.json_fields(go_type))
                    facts[f"{name} {version}"] = {
                        key: it for key, it in fields.items() if key not in ("apiVersion", "kind")
                    }
            if program == "kube-apiserver":
                facts["API versions"] = self._api_versions(binary)
        text = self._help["kube-apiserver"]
        return facts | {
            "gates": common,
            "admission plugins": listed(r"--enable-admission-plugins .*admission plugins: ([\w, ]+)\.", text),
            "cipher suites": listed(r"Preferred values: (.*)", text) | listed(r"Insecure values: (.*)", text),
            "controllers": self._controllers(),
            "scheduler plugins": self._scheduler_plugins(),
        }

    def _flags(self, program: str) -> dict[str, str]:
        shown = dict(
            re.findall(r"^ +(?:-\w, )?--([\w.-]+)(?: ([\w<>.,=-]+))?(?:\[\S*\])?  ", self._help[program], re.M)
        )

        def type_of(name: str) -> str:
            # The help may show any word of its text in place of the type.
            if name in shown and not shown[name][:1].isupper():
                return shown[name] or "bool"
            return type_by_trial(
                lambda value: "invalid argument" not in self._run(program, f"--{name}={value}", "--help")
            )

        names = re.findall(r"FLAG: --([\w.-]+)=", self._run(program, "--v=1"))
        assert set(shown) <= set(names), (program, set(shown) - set(names))
        return {name: type_of(name) for name in names}

    def _gates_of(self, program: str) -> dict[str, str]:
        shown = re.findall(r"(\w+)=true\|false \((\w+) - default=(\w+)\)", self._help[program])
        gates = self._gates | {name: (stage.lower(), default == "true") for name, stage, default in shown}

        def complaints(pattern: str, flipped: bool) -> Callable[[list[str]], list[str]]:
            def ask(names: list[str]) -> list[str]:
                settings = ",".join(f"{name}={gates[name][1] != flipped}" for name in names)
                return re.findall(pattern, self._run(program, f"--feature-gates={settings}"))

            return ask

        known = sift(gates, complaints(r"unrecognized feature gate: (\w+)", flipped=False))
        free = sift(known, complaints(r"cannot set feature gate (\w+) to \w+, feature is locked", flipped=True))
        return {
            name: f"{gates[name][0]} {'on' if gates[name][1] else 'off'}{'' if name in free else ' locked'}"
            for name in known
        }

    def _controllers(self) -> dict[str, str]:
        names = listed(r"All controllers: (.*)", self._help["kube-controller-manager"])
        stems = {name.removesuffix("-controller") for name in names}
        offered = stems | {stem.replace("-", "") for stem in stems} | set(OLD_CONTROLLERS.split())

        def complaints(old: list[str]) -> list[str]:
            answer = self._run("kube-controller-manager", f"--controllers={','.join(old)}")
            return [name for name in re.findall(r'([\w-]+)\\?" is not in the list', answer) if name != "none"]

        return dict.fromkeys(sift(offered, complaints), "old") | names

    def _scheduler_plugins(self) -> dict[str, str]:
        flags = ["--config=", "--master=http://127.0.0.1:1", "--feature-gates=AllAlpha=true,AllBeta=true"]
        with tempfile.NamedTemporaryFile() as file:
            self._run("kube-scheduler", *flags, f"--write-config-to={file.name}")
            (profile,) = yaml.safe_load(file)["profiles"]
        return {plugin["name"]: "" for plugin in profile["plugins"]["multiPoint"]["enabled"]}

    def _api_versions(self, binary: GoProgram) -> dict[str, str]:
        versions = [
            f"v{major}{stage}"
            for major in "12"
            for stage in ["", *(f"{it}{n}" for it in ("alpha", "beta") for n in "123")]
        ]
        offered = (
            f"{group}/{version}"
            for group in self._groups + UNSERVED_GROUPS
            for version in versions
            if binary.mentions(f"{group.partition('.')[0]}/{version}")
        )
        with tempfile.NamedTemporaryFile() as key:
            subprocess.run(["openssl", "genrsa", "-out", key.name], check=True, capture_output=True)
            # The storage layer is next, and stops at its missing certificate.
            flags = f"""--etcd-servers=https://127.0.0.1:1 --service-account-issuer=x
                --service-account-key-file={key.name} --service-account-signing-key-file={key.name}
                --encryption-provider-config=none""".split()

            def complaints(names: list[str]) -> list[str]:
                answer = self._run("kube-apiserver", *flags, f"--runtime-config={'=true,'.join(names)}=true")
                groups = "".join(re.findall(r"unknown api groups ([\w.,]+)", answer)).split(",")
                refused = re.findall(r"group version (\S+) that has not been registered", answer)
                refused += [name for name in names if name.partition("/")[0] in groups]
                assert refused or "encryption provider configuration" in answer, answer
                return refused

            return dict.fromkeys(sift(offered, complaints), "")


def etcd_facts(program: Path) -> tuple[str, Facts]:
    def answer(name: str, value: str) -> str:
        return said(program, f"--{name}={value}", "--version")

    words = (
        text.decode() for text in GoProgram(program).strings() if re.fullmatch(rb"[a-z][a-z\d]*(-[a-z\d]+)+", text)
    )
    offered = set(words) | set(re.findall(r"^ +--([\w-]+)", said(program, "--help"), re.M))
    names = [name for name in sorted(offered) if "not defined" not in answer(name, "1")]
    flags = {name: type_by_trial(lambda value, name=name: "etcd Version" in answer(name, value)) for name in names}  # type: ignore[misc]
    return re.findall(r"etcd Version: (\S+)", said(program, "--version"))[0], {"etcd flags": flags}


def main(product: str, source: str) -> None:
    version, facts = etcd_facts(Path(source).resolve()) if product == "etcd" else (source, Release(source).facts())
    FactTable(product).store(version, facts)
    print(f"{product} {version}: {sum(map(len, facts.values()))} facts")


if __name__ == "__main__":
    main(*sys.argv[1:])
