"""Serves the chart packages in a folder over TLS on loopback, as a Helm repository and as an OCI registry.

It writes its certificate to server.crt there. Each question is answered with the number of requests so far.
"""

import hashlib
import json
import logging
import sys
import threading
from pathlib import Path

from werkzeug.serving import make_server, make_ssl_devcert
from werkzeug.wrappers import Request, Response

FOLDER = Path(sys.argv[1])
MANIFEST = "application/vnd.oci.image.manifest.v1+json"
requests = []


def digest(blob):
    return f"sha256:{hashlib.sha256(blob).hexdigest()}"


def files():
    found, entries = {}, {}
    for package in FOLDER.glob("*.tgz"):
        name, _, version = package.stem.rpartition("-")
        head = {"apiVersion": "v2", "name": name, "version": version}
        entries.setdefault(name, []).append(head | {"urls": [package.name]})
        blobs = {"config.v1+json": json.dumps(head).encode(), "chart.content.v1.tar+gzip": package.read_bytes()}
        config, layer = (
            {"mediaType": f"application/vnd.cncf.helm.{kind}", "digest": digest(blob), "size": len(blob)}
            for kind, blob in blobs.items()
        )
        manifest = json.dumps({"schemaVersion": 2, "config": config, "layers": [layer]}).encode()
        found[f"/{package.name}"] = package.read_bytes()
        found |= {f"/v2/charts/{name}/manifests/{reference}": manifest for reference in (version, digest(manifest))}
        found |= {f"/v2/charts/{name}/blobs/{digest(blob)}": blob for blob in blobs.values()}
    return found | {"/index.yaml": json.dumps({"apiVersion": "v1", "entries": entries}).encode()}


@Request.application
def answer(request):
    requests.append(request.path)
    body = files().get(request.path)
    if body is None:
        return Response(status=404)
    kind = MANIFEST if "/manifests/" in request.path else "application/octet-stream"
    return Response(body, headers={"Docker-Content-Digest": digest(body)}, content_type=kind)


logging.getLogger("werkzeug").setLevel(logging.ERROR)
server = make_server("127.0.0.1", 0, answer, ssl_context=make_ssl_devcert(str(FOLDER / "server"), "localhost"))
threading.Thread(target=server.serve_forever, daemon=True).start()
print(json.dumps(f"https://localhost:{server.port}"), flush=True)
for _ in sys.stdin:
    print(len(requests), flush=True)
