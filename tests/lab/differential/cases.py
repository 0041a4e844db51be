"""Draws configurations from the tables in facts/. Nothing here knows which of them a program takes."""

import copy
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from random import Random
from typing import Any

import yaml

from fact_table import Facts, FactTable
from lab import places

SAMPLES = yaml.safe_load((places.PACKAGE / "differential/samples.yaml").read_text())
FIELDS = {
    "kube-apiserver": "kubeAPIServer",
    "kube-controller-manager": "kubeControllerManager",
    "kube-scheduler": "kubeScheduler",
    "kube-proxy": "kubeProxy",
    "kubelet": "kubelet",
}
CONFIGURATIONS = {
    "kube-scheduler": "KubeSchedulerConfiguration v1",
    "kube-proxy": "KubeProxyConfiguration v1alpha1",
    "kubelet": "KubeletConfiguration v1beta1",
}
WITH_FLAGS = ["kube-apiserver", "kube-apiserver", "kube-controller-manager", "kube-scheduler", "kubelet", "etcd"]
ASSET = "/srv/trial/file.yaml"
LEFT_OUT = re.compile("|".join(SAMPLES["leftOut"]))


@dataclass(frozen=True)
class Case:
    version: str
    program: str
    settings: dict[str, Any]
    """As under the program's field in a spec."""
    asset: str = ""

    def __str__(self) -> str:
        return f"{self.program} {self.version}: {self.settings} {self.asset}"


class Drawer:
    def __init__(self, random: Random, version: str) -> None:
        self._random, self._version = random, version
        kubernetes, minor = FactTable("kubernetes"), int(version.split(".")[1])
        self._facts = kubernetes.of(minor) | FactTable("etcd").of(5)
        self._others = [kubernetes.of(other) for other in (30, 32, 34) if other != minor]

    def draw(self) -> Case:
        kinds: dict[Callable[[], Case], int] = {
            self._flag: 30,
            self._flag_name: 6,
            self._gate: 12,
            self._listed_name: 8,
            self._field: 24,
            self._field_name: 4,
            self._combination: 8,
            self._file: 8,
        }
        return self._random.choices(list(kinds), list(kinds.values()))[0]()

    def _with_flag(self, program: str, name: str, value: Any) -> Case:
        return Case(self._version, program, {"extraArgs": {name: value}})

    def _names(self, section: str, facts: Facts | None = None) -> list[str]:
        return [name for name in (facts or self._facts).get(section, {}) if not LEFT_OUT.search(name)]

    def _misspelt(self, name: str) -> str:
        position = self._random.randrange(2, len(name)) if len(name) > 2 else 1
        return name[:position] + self._random.choice(["x", name[position - 1] * 2]) + name[position:]

    def _stray(self, section: str) -> str:
        """One that only another version has, or a misspelt one."""
        own = self._names(section)
        foreign = sorted({name for facts in self._others for name in self._names(section, facts)} - set(own))
        if foreign and self._random.random() < 0.5:
            return self._random.choice(foreign)
        return self._misspelt(self._random.choice(own))

    def _value(self, samples: dict[str, list[Any]], name: str, kind: str) -> Any:
        own = SAMPLES["byName"].get(name.rpartition(".")[2])
        return self._random.choice(own if own and self._random.random() < 0.8 else samples[kind])

    def _flag(self) -> Case:
        program = self._random.choice(WITH_FLAGS)
        kinds = self._facts[f"{program} flags"]
        name = self._random.choice([it for it in self._names(f"{program} flags") if kinds[it] in SAMPLES["flags"]])
        value = self._value(SAMPLES["flags"], name, kinds[name])
        spelling = name.replace("-", "_") if self._random.random() < 0.1 else name
        return self._with_flag(program, spelling, str(value))

    def _flag_name(self) -> Case:
        program = self._random.choice(WITH_FLAGS)
        return self._with_flag(program, self._stray(f"{program} flags"), "1")

    def _gate(self) -> Case:
        program = self._random.choice(list(FIELDS))
        name = self._stray("gates") if self._random.random() < 0.3 else self._random.choice(self._names("gates"))
        return Case(self._version, program, {"featureGates": {name: self._random.random() < 0.5}})

    def _listed_name(self) -> Case:
        section, program, flag, pattern = self._random.choice(SAMPLES["lists"])
        name = self._stray(section) if self._random.random() < 0.5 else self._random.choice(self._names(section))
        return self._with_flag(program, flag, pattern.format(name))

    def _with_field(self, program: str, path: str, value: Any) -> Case:
        kinds, steps = self._facts[CONFIGURATIONS[program]], path.split(".")
        for depth in range(len(steps), 0, -1):
            value = {steps[depth - 1]: value}
            if kinds.get(".".join(steps[: depth - 1]), "").startswith("[]"):
                value = [value]
        return Case(self._version, program, {"config": value})

    def _field(self) -> Case:
        program = self._random.choice(["kubelet", "kubelet", *CONFIGURATIONS])
        kinds = self._facts[CONFIGURATIONS[program]]
        path = self._random.choice(
            [it for it in self._names(CONFIGURATIONS[program]) if kinds[it] in SAMPLES["fields"]]
        )
        return self._with_field(program, path, self._value(SAMPLES["fields"], path, kinds[path]))

    def _field_name(self) -> Case:
        program = self._random.choice(list(CONFIGURATIONS))
        # keelson refuses a slip at the top, which these programs would skip, on purpose.
        parent, name = self._random.choice([it for it in self._names(CONFIGURATIONS[program]) if "." in it]).rsplit(
            ".", 1
        )
        return self._with_field(program, f"{parent}.{self._misspelt(name)}", 1)

    def _combination(self) -> Case:
        program, choices = self._random.choice(SAMPLES["combinations"])
        part = "config" if program in CONFIGURATIONS else "extraArgs"
        drawn = {name: self._random.choice(values) for name, values in choices.items()}
        return Case(self._version, program, {part: {name: it for name, it in drawn.items() if it is not None}})

    def _file(self) -> Case:
        flag, original = self._random.choice(list(SAMPLES["files"].items()))
        document = copy.deepcopy(original)
        parent, key = self._random.choice(list(entries(document)))
        match self._random.randrange(7):
            case 0:
                document["apiVersion"] = (
                    f"{document['apiVersion'].partition('/')[0]}/{self._random.choice(SAMPLES['apiVersions'])}"
                )
            case 1:
                document["kind"] = self._misspelt(document["kind"])
            case 2:
                parent[self._misspelt(key)] = parent.pop(key)
            case 3:
                parent[key] = self._random.choice([1, "sample", ["sample"]])
            case 4:
                del parent[key]
        return Case(self._version, "kube-apiserver", {"extraArgs": {flag: ASSET}}, yaml.safe_dump(document))


def entries(value: Any) -> Iterator[tuple[dict[str, Any], str]]:
    for item in value if isinstance(value, list) else []:
        yield from entries(item)
    for key, inner in value.items() if isinstance(value, dict) else []:
        yield value, key
        yield from entries(inner)


def draw(seed: int, count: int, versions: list[str]) -> list[Case]:
    """No two are alike."""
    drawers, cases = [Drawer(Random(f"{seed} {version}"), version) for version in versions], dict[str, Case]()
    while len(cases) < count:
        case = drawers[len(cases) % len(drawers)].draw()
        cases[str(case)] = case
    return list(cases.values())
