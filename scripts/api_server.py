"""A real API server and its etcd on loopback, with no nodes and no controllers."""

import json
import secrets
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from program import PROJECT, Fault

TOOLS = PROJECT / ".tools"
START_SECONDS = 120


class ApiServer:
    def __init__(self, url: str, token: str) -> None:
        self._options = [f"--server={url}", f"--token={token}", "--insecure-skip-tls-verify", "--kubeconfig=/dev/null"]

    def kubectl(self, *arguments: str, stdin: str = "") -> subprocess.CompletedProcess[str]:
        command = [str(TOOLS / "bin/kubectl"), *self._options, "--cache-dir=", *arguments]
        return subprocess.run(command, input=stdin, capture_output=True, text=True, timeout=600)

    def apply(self, objects: list[Any]) -> None:
        """As Masters do: on the server's side, and with no unknown field."""
        listing = json.dumps({"apiVersion": "v1", "kind": "List", "items": objects})
        done = self.kubectl("apply", "--server-side", "--validate=strict", "--filename=-", stdin=listing)
        if done.returncode:
            raise Fault(done.stderr)


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


@contextmanager
def api_server(version: str, *more_flags: str) -> Iterator[ApiServer]:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        log = stack.enter_context((folder / "log").open("w"))
        etcd, port, token = f"http://127.0.0.1:{free_port()}", free_port(), secrets.token_hex()
        (folder / "tokens").write_text(f"{token},admin,1,system:masters\n")
        subprocess.run(["openssl", "genrsa", "-out", folder / "key"], check=True, capture_output=True)
        etcd_flags = f"""--listen-client-urls={etcd} --advertise-client-urls={etcd} --unsafe-no-fsync
            --listen-peer-urls=http://127.0.0.1:{free_port()}"""
        # No pod runs here, so no webhook could answer.
        flags = f"""--etcd-servers={etcd} --bind-address=127.0.0.1 --secure-port={port} --cert-dir=.
            --advertise-address=192.0.2.1 --endpoint-reconciler-type=none --service-cluster-ip-range=100.64.0.0/13
            --token-auth-file=tokens --authorization-mode=RBAC --allow-privileged
            --service-account-issuer=https://issuer.test --service-account-key-file=key
            --service-account-signing-key-file=key
            --disable-admission-plugins=MutatingAdmissionWebhook,ValidatingAdmissionWebhook {" ".join(more_flags)}"""
        for program, words in (("etcd/usr/bin/etcd", etcd_flags), (f"kube-{version}/bin/kube-apiserver", flags)):
            process = subprocess.Popen([str(TOOLS / program), *words.split()], cwd=folder, stdout=log, stderr=log)
            stack.enter_context(process)
            stack.callback(process.kill)
        server, deadline = ApiServer(f"https://127.0.0.1:{port}", token), time.monotonic() + START_SECONDS
        while server.kubectl("get", "--raw=/readyz").returncode:
            if time.monotonic() > deadline:
                raise Fault(f"no API server after {START_SECONDS} s:\n{(folder / 'log').read_text()[-2000:]}")
            time.sleep(0.5)
        yield server
