"""Starts moto, the proxy in front of it, or keelson, for a script."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

PROJECT = Path(__file__).resolve().parents[1]
REGION = "us-east-1"


class Program:
    """A Python program that says its address, then answers one line of JSON with another."""

    def __init__(self, process: subprocess.Popen[str]) -> None:
        assert process.stdin and process.stdout
        self.questions, self.answers = process.stdin, process.stdout
        self.url: str = json.loads(self.answers.readline())

    def ask(self, **question: Any) -> Any:
        print(json.dumps(question), file=self.questions, flush=True)
        return json.loads(self.answers.readline())


@contextmanager
def started(script: str, *arguments: str) -> Iterator[Program]:
    command = [sys.executable, str(PROJECT / script), *arguments]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield Program(process)
        finally:
            process.kill()


class Fault(Exception):
    pass


@dataclass(frozen=True)
class Keelson:
    """With none of the caller's settings, and no way to AWS but `environment`."""

    program: str
    environment: dict[str, str]

    @classmethod
    def on(cls, program: str, moto: Program, bucket: str, cluster: str) -> "Keelson":
        environment = {
            "PATH": os.environ["PATH"],
            "AWS_ENDPOINT_URL": moto.url,
            "AWS_REGION": REGION,
            "AWS_ACCESS_KEY_ID": "testing",
            "AWS_SECRET_ACCESS_KEY": "testing",
            "KEELSON_STATE": f"s3://{bucket}",
            "KEELSON_CLUSTER": cluster,
            "KEELSON_AGENT_BINARY": "/bin/true",  # no machine boots on moto
        }
        return cls(program, environment)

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
