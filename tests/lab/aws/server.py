"""moto, in the lab's own process, so that the lab can follow its state without a request."""

import logging
import re
import threading
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from moto import settings
from moto.moto_server.werkzeug_app import DomainDispatcherApplication, MotoRequestHandler, create_backend_app
from werkzeug.serving import make_server

from lab import places, web
from lab.steps import in_background
from moto_server import keep_body, repair_compute, repair_iam_checks


class Server:
    def __init__(self, log: Path) -> None:
        self.lock = threading.RLock()
        """Held during each request. moto's state is only safe to touch under it."""
        self.changed = threading.Event()
        self._log = log
        self._moto = DomainDispatcherApplication(create_backend_app)
        repair_compute()
        logging.getLogger("werkzeug").setLevel(logging.ERROR)
        server = make_server(places.SERVICES, places.AWS_PORT, self, threaded=True, request_handler=MotoRequestHandler)
        in_background("moto", server.serve_forever)

    def __call__(self, environ: dict[str, Any], start_response: Callable[..., Any]) -> Iterable[bytes]:
        body = keep_body(environ)  # before the lock: the sender may lose power halfway
        action = re.match(rb"Action=(\w+)", body)
        request = action[1].decode() if action else f"{environ['REQUEST_METHOD']} {environ['PATH_INFO']}"

        def start(status: str, *rest: Any) -> Any:
            web.note(self._log, f"{environ['REMOTE_ADDR']} {request} {status[:3]}")
            return start_response(status, *rest)

        if "HTTP_AUTHORIZATION" not in environ:  # moto would crash on it, or serve it
            start("403 Forbidden", [("Content-Length", "0"), ("x-amz-bucket-region", places.REGION)])
            return []
        with self.lock:
            reply: Iterable[bytes] = self._moto(environ, start)
        if not request.startswith(("Describe", "Get", "List", "GET", "HEAD")):
            self.changed.set()
        return reply


def enforce_iam() -> None:
    """From now on moto checks signatures, actions and S3 paths."""
    repair_iam_checks()
    settings.INITIAL_NO_AUTH_ACTION_COUNT = 0
