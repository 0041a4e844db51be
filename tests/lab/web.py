"""The small HTTP servers of the lab."""

import contextlib
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from lab import places
from lab.steps import in_background


@dataclass(frozen=True)
class Reply:
    body: bytes | Path
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)


NOT_FOUND = Reply(b"not found\n", 404)
Request = BaseHTTPRequestHandler


def note(log: Path, line: str) -> None:
    with log.open("a") as file:
        print(time.strftime("%H:%M:%S"), line, file=file)


def serve(port: int, log: Path, answer: Callable[[Request], Reply], address: str = places.SERVICES) -> None:
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            reply = answer(self)
            note(log, f"{self.client_address[0]} {self.command} {self.path} {reply.status}")
            with contextlib.suppress(ConnectionError):
                _send(self, reply)

        do_HEAD = do_PUT = do_GET

    in_background(log.stem, ThreadingHTTPServer((address, port), Handler).serve_forever)


def _send(request: Request, reply: Reply) -> None:
    size = reply.body.stat().st_size if isinstance(reply.body, Path) else len(reply.body)
    request.send_response_only(reply.status)
    for name, value in {**reply.headers, "Content-Length": str(size)}.items():
        request.send_header(name, value)
    request.end_headers()
    if request.command == "HEAD":
        return
    if isinstance(reply.body, Path):
        with reply.body.open("rb") as file:
            request.connection.sendfile(file)
    else:
        request.wfile.write(reply.body)
