"""Starts moto, or the proxy in front of it, for a script."""

import json
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

PROJECT = Path(__file__).resolve().parents[1]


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
