"""Holds the built-in add-ons against their makers' charts. Usage: charts_check.py KEELSON FOLDER VERSION...

For each sample and Kubernetes version, every value that keelson sets must exist in its chart, and a real API server
must accept what `update` stores. FOLDER has each chart as NAME-VERSION; `-` takes them from their repositories.
"""

import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from api_server import api_server
from kops_account import BUCKET, Account
from program import PROJECT, Fault, Keelson, Program, started

SAMPLES = yaml.safe_load((PROJECT / "testdata/spec/addon-samples.yaml").read_text())
CLUSTER = "prod.example.test"
# These choose another chart, or none.
UNSAMPLED = {"managed", "version"}


class Charts:
    def __init__(self, folder: Path, may_fetch: bool) -> None:
        self._folder, self._may_fetch = folder, may_fetch
        self.used: set[str] = set()

    def find(self, repository: str, name: str, version: str) -> Path:
        path = self._folder / f"{name}-{version}"
        if not path.is_dir() and self._may_fetch:
            place = [f"{repository}/{name}"] if repository.startswith("oci://") else [name, f"--repo={repository}"]
            command = ["helm", "pull", *place, f"--version={version}", "--untar", f"--untardir={self._folder}"]
            pulled = subprocess.run(command, capture_output=True, text=True, timeout=300)
            if pulled.returncode:
                sys.exit(
                    f"NOT CHECKED: no folder of charts is given, and {repository} gives no {name}:\n{pulled.stderr}"
                )
            (self._folder / name).rename(path)
        if not path.is_dir():
            sys.exit(f"NOT CHECKED: there is no {path}; unpack {name} {version} from {repository} there")
        self.used.add(path.name)
        return path


def paths(value: Any, start: tuple[str, ...] = ()) -> Iterator[tuple[str, ...]]:
    yield start
    for item in value if isinstance(value, list) else []:
        yield from paths(item, start)
    for key, inner in value.items() if isinstance(value, dict) else []:
        yield from paths(inner, (*start, key))


def unknown_values(chart: Path, values: Any) -> list[str]:
    """Those that the chart has no default for and does not read, by their name or as part of a whole mapping."""
    described = (chart / "values.yaml").read_text()
    templates = "".join(file.read_text() for file in (chart / "templates").rglob("*") if file.is_file())

    def is_read(path: str, key: str) -> bool:
        """One that is only an example among the defaults may be read through a variable."""
        is_example = re.search(rf"^ *# *{re.escape(key)}:", described, re.M)
        return bool(re.search(rf"\.{re.escape(key if is_example else f'Values{path}')}\b", templates))

    def unknown(given: Any, defaults: Any, start: str) -> Iterator[str]:
        whole = rf"(range|toYaml|omit) [^}}]*\.Values{re.escape(start)}(?![.\w])"
        if not isinstance(given, dict) or (start and (not defaults or re.search(whole, templates))):
            return
        for key, inner in given.items():
            if key in defaults:
                yield from unknown(inner, defaults[key], f"{start}.{key}")
            elif not is_read(f"{start}.{key}", key):
                yield f"{start}.{key}"

    return list(unknown(values, yaml.safe_load(described), ""))


def check(program: str, moto: Program, charts: Charts, fields: Any, version: str) -> int:
    """Returns the number of objects that the API server has accepted."""
    account, keelson = Account(moto), Keelson.on(program, moto, BUCKET, CLUSTER)
    documents = list(yaml.safe_load_all((PROJECT / "testdata/cases/small.yaml").read_text()))
    spec = documents[0]["spec"]
    spec |= fields | {"kubernetesVersion": version, "addons": []}
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, "cluster.yaml")).write_text(yaml.safe_dump_all(documents))
        keelson("render", "-f", file, "--out", Path(folder, "out"))
        for rendered in sorted(Path(folder).glob("out/**/addons/*.yaml")):
            if "chart" in (shown := next(yaml.safe_load_all(rendered.read_text()))):
                chart = charts.find(**shown["chart"])
                if unknown := unknown_values(chart, shown["values"]):
                    raise Fault(f"{chart.name} has no {', '.join(unknown)}")
                spec["addons"].append({"name": rendered.stem.partition("-")[2], "chart": {"path": str(chart)}})
        file.write_text(yaml.safe_dump_all(documents))
        keelson("create", "-f", file)
    keelson("update", "cluster", "--yes")
    live = json.loads(account.call("s3", "get_object", "Body", Bucket=BUCKET, Key=f"{CLUSTER}/live.json"))
    objects = [each for addon in live["addons"] for each in yaml.load_all(addon["content"]["text"], yaml.CSafeLoader)]
    with api_server(version) as server:
        if definitions := [each for each in objects if each["kind"] in ("Namespace", "CustomResourceDefinition")]:
            server.apply(definitions)
            server.kubectl("wait", "--for=condition=Established", "--all", "customresourcedefinitions")
        server.apply([each for each in objects if each not in definitions])
    return len(objects)


def unsampled_fields() -> list[str]:
    """Of the add-ons that are switched on by a field of their own."""
    sampled = {".".join(path) for fields in SAMPLES.values() for path in paths(fields)}
    shared = ("iam", "kubeDNS", "kubeProxy", "cloud", "egressProxy", "serviceAccount", "networking")
    roots = [path for path in sampled if path.count(".") == int(path.startswith("networking."))]
    roots = [f"{root}." for root in roots if root.startswith("networking.") or not root.startswith(shared)]
    rows = re.findall(r"^\| `(\S+)` \| Honoured \|(?!.*Other values)", (PROJECT / "docs/fields.md").read_text(), re.M)
    names = (row.replace("[]", "") for row in rows if row.startswith(tuple(roots)))
    return [name for name in names if name not in sampled and name.rpartition(".")[2] not in UNSAMPLED]


def main(keelson: str, folder: str, *versions: str) -> int:
    if fields := unsampled_fields():
        sys.exit(f"no sample sets {', '.join(fields)}")
    failures = 0
    with started("tests/support/moto_control.py") as moto, tempfile.TemporaryDirectory() as fetched:
        charts = Charts(Path(fetched if folder == "-" else folder), may_fetch=folder == "-")
        for version in versions:
            for name, sample in SAMPLES.items():
                try:
                    outcome = f"{check(keelson, moto, charts, sample, version)} objects accepted"
                except Fault as fault:
                    outcome, failures = f"FAILED: {fault}", failures + 1
                print(f"{name} on {version}: {outcome}", flush=True)
    print(f"The charts: {', '.join(sorted(charts.used))}.")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
