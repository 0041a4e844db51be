"""Runs keelson on kops's own specs. Usage: kops_check.py RELEASE KEELSON FOLDER [NAME...]; scripts/test sets it up.

Each spec that the last release renders must give the same files today, but for etcd's default version. Each that needs
no flag for it is also built on moto, rolled and deleted.
"""

import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import yaml

from kops_account import BUCKET, REGION, Account, Surroundings
from program import Program, started

IGNORE = "--ignore-unsupported"


class Fault(Exception):
    pass


@dataclass(frozen=True)
class Keelson:
    """With none of the caller's settings, and no way to AWS but `environment`."""

    program: str
    environment: dict[str, str]

    def __call__(self, *arguments: str | Path) -> None:
        environment = {"AWS_EC2_METADATA_DISABLED": "true", "AWS_ENDPOINT_URL": "http://127.0.0.1:1"}
        with tempfile.TemporaryDirectory() as home:
            done = subprocess.run(
                [self.program, *arguments],
                env=environment | self.environment | {"HOME": home},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                timeout=600,
            )
        if done.returncode:
            words = " ".join(map(str, arguments))
            raise Fault(f"`{words}` exited {done.returncode}:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")


Files = dict[str, tuple[int, bytes]]


def rendered(program: str, spec: Path, flags: list[str]) -> Files:
    with tempfile.TemporaryDirectory() as out:
        Keelson(program, {})("render", "-f", spec, "--out", out, *flags)
        files = (path for path in Path(out).rglob("*") if path.is_file())
        return {str(path.relative_to(out)): (path.stat().st_mode, path.read_bytes()) for path in files}


def as_released(release: str, spec: Path) -> tuple[list[str], Files] | None:
    """The flags that the release needs to render a spec, and its files."""
    for flags in ([], [IGNORE]):
        try:
            return flags, rendered(release, spec, flags)
        except Fault:
            continue
    return None


def raised(file: tuple[int, bytes] | None) -> tuple[int, bytes] | None:
    """The release's file with today's default versions of etcd."""
    if not file:
        return None
    content = re.sub(rb"/etcd:3\.5\.(12|15|16|21)-0\n", b"/etcd:3.5.27-0\n", file[1])
    return file[0], content.replace(b"/etcd:3.6.5-0\n", b"/etcd:3.6.6-0\n")


def check_same_files(keelson: str, spec: Path, flags: list[str], old: Files) -> None:
    new = rendered(keelson, spec, flags)
    differing = sorted(path for path in old | new if raised(old.get(path)) != new.get(path) != old.get(path))
    if differing or not old:
        raise Fault(f"of the release's {len(old)} files, these differ: {', '.join(differing)}")


def check_life(program: str, spec: Path, moto: Program) -> None:
    account = Account(moto)
    text = Surroundings(account, spec.read_text()).make()
    before = account.contents()
    documents = [document for document in yaml.safe_load_all(text) if document]
    environment = {
        "AWS_ENDPOINT_URL": moto.url,
        "AWS_REGION": REGION,
        "AWS_ACCESS_KEY_ID": "testing",
        "AWS_SECRET_ACCESS_KEY": "testing",
        "KEELSON_STATE": f"s3://{BUCKET}",
        "KEELSON_CLUSTER": next(each["metadata"]["name"] for each in documents if each["kind"] == "Cluster"),
        "KEELSON_AGENT_BINARY": "/bin/true",  # no machine boots on moto
    }
    keelson = Keelson(program, environment)
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, spec.name)).write_text(text)
        keelson("create", "-f", file)
    keelson("update", "cluster", "--yes")
    keelson("update", "cluster", "--exit-code")
    built = account.machines()
    keelson("rolling-update", "cluster", "--force", "--cloudonly", "--yes")
    rolled = account.machines()
    if not built or built & rolled or len(built) != len(rolled):
        raise Fault(f"a forced roll of {sorted(built)} left {sorted(rolled)}")
    keelson("update", "cluster", "--exit-code")
    keelson("delete", "cluster", "--yes")
    if changed := before ^ account.contents():
        lines = (f"{'lost' if line in before else 'left'}: {line}" for line in sorted(changed))
        raise Fault("\n".join(["the account is not as it was", *lines]))


def main(release: str, keelson: str, folder: str, *names: str) -> int:
    specs = [Path(folder, f"{name}.yaml") for name in names] or sorted(Path(folder).glob("*.yaml"))
    if missing := [str(spec) for spec in specs if not spec.is_file()]:
        sys.exit(f"there is no {', '.join(missing)}")
    tried, passed = Counter[str](), Counter[str]()

    def attempt(spec: Path, what: str, check: Callable[[], None]) -> None:
        tried[what] += 1
        try:
            check()
        except Fault as fault:
            print(f"{spec.stem}: {what}: FAILED: {fault}", flush=True)
        else:
            passed[what] += 1
            print(f"{spec.stem}: {what}: ok", flush=True)

    with started("tests/support/moto_control.py") as moto:
        for spec in specs:
            if released := as_released(release, spec):
                attempt(spec, "files", partial(check_same_files, keelson, spec, *released))
                if not released[0]:
                    attempt(spec, "life", partial(check_life, keelson, spec, moto))
    print(f"The release renders {tried['files']} of the {len(specs)} specs, {tried['life']} of them without {IGNORE}.")
    print(f"{passed['files']} of {tried['files']} give the same files today.")
    print(f"{passed['life']} of {tried['life']} go through create, update, an empty update, a forced roll and delete.")
    return 0 if tried and passed == tried else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
