"""The part of the OCI distribution API that containerd needs to pull the lab's images."""

import base64
import hashlib
import json
import re
from pathlib import Path

from lab import cache, images, web

MANIFEST = "application/vnd.oci.image.manifest.v1+json"
# Dozens of Go programs share two cores here, so they trade memory and threads for processor time.
ENVIRONMENT = ["PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin", "GOGC=300", "GOMAXPROCS=1"]
PRIVATE, ECR = "private.example.test", "123456789012.dkr.ecr.us-east-1.amazonaws.com"
# The registries that it mirrors only for those who log in. ECR's password is the one that moto gives out.
LOGINS = {PRIVATE: ("lab", "correct-horse"), ECR: ("AWS", "123456789012-auth-token")}


class Registry:
    def __init__(self) -> None:
        self._blobs: dict[str, bytes | Path] = {}

    def answer(self, request: web.Request) -> web.Reply:
        match = re.fullmatch(r"/v2/(.+)/(manifests|blobs)/([^/?]+)(\?.*)?", request.path)
        if not match:
            return web.NOT_FOUND
        login = LOGINS.get(request.path.partition("?ns=")[2])
        if login and request.headers["Authorization"] != f"Basic {base64.b64encode(':'.join(login).encode()).decode()}":
            return web.Reply(b"", 401, {"WWW-Authenticate": 'Basic realm="lab"'})
        repository, kind, reference = match[1], match[2], match[3]
        if not reference.startswith("sha256:") and (image := images.find(repository, reference)):
            reference = self._publish(image)
        if reference not in self._blobs:
            return web.NOT_FOUND
        content_type = MANIFEST if kind == "manifests" else "application/octet-stream"
        return web.Reply(
            self._blobs[reference], 200, {"Content-Type": content_type, "Docker-Content-Digest": reference}
        )

    def _publish(self, image: images.Image) -> str:
        layer = self._add("application/vnd.oci.image.layer.v1.tar", images.layer(image))
        settings = {
            "architecture": "amd64",
            "os": "linux",
            "config": {"Env": ENVIRONMENT, "Entrypoint": image.entrypoint, "User": image.user},
            "rootfs": {"type": "layers", "diff_ids": [layer["digest"]]},
        }
        config = self._add("application/vnd.oci.image.config.v1+json", json.dumps(settings).encode())
        manifest = {"schemaVersion": 2, "mediaType": MANIFEST, "config": config, "layers": [layer]}
        return str(self._add(MANIFEST, json.dumps(manifest).encode())["digest"])

    def _add(self, media_type: str, blob: bytes | Path) -> dict[str, str | int]:
        if isinstance(blob, Path):
            digest, size = cache.sha256(blob), blob.stat().st_size
        else:
            digest, size = hashlib.sha256(blob).hexdigest(), len(blob)
        self._blobs[f"sha256:{digest}"] = blob
        return {"mediaType": media_type, "digest": f"sha256:{digest}", "size": size}
