"""A table in facts/: under each `[section]`, a name, what holds of it, and the minor versions if not all of them."""

from collections import defaultdict
from itertools import groupby
from pathlib import Path

from program import PROJECT

Facts = dict[str, dict[str, str]]
RELEASES = "releases"
HEADER = "# Taken from the real programs by scripts/facts.\n"


class FactTable:
    def __init__(self, product: str) -> None:
        self._path: Path = PROJECT / f"facts/{product}.txt"
        self._minors: dict[tuple[str, str, str], set[int]] = defaultdict(set)
        lines = self._path.read_text().splitlines()[1:] if self._path.exists() else []
        section, every = "", set[int]()
        for line in filter(None, lines):
            if line.startswith("["):
                section = line[1:-1]
                continue
            name, fact, listed = [*line.split("\t"), "", ""][:3]
            if section == RELEASES:
                every |= {int(name.split(".")[1])}
            spans = (span.split("-") for span in listed.split(",") if span)
            minors = {minor for span in spans for minor in range(int(span[0]), int(span[-1]) + 1)}
            self._minors[section, name, fact] = minors or set(every)

    def of(self, minor: int) -> Facts:
        facts: Facts = defaultdict(dict)
        for (section, name, fact), minors in self._minors.items():
            if minor in minors:
                facts[section][name] = fact
        return facts

    def store(self, version: str, facts: Facts) -> None:
        """In place of what the table has for that minor version."""
        minor = int(version.split(".")[1])
        for minors in self._minors.values():
            minors.discard(minor)
        for section, rows in (facts | {RELEASES: {version: ""}}).items():
            for name, fact in rows.items():
                self._minors[section, name, fact].add(minor)
        every = set[int]().union(*self._minors.values())
        keys = sorted((key for key in self._minors if self._minors[key]), key=lambda key: (key[0] != RELEASES, key))
        text = HEADER
        for section, group in groupby(keys, lambda key: key[0]):
            text += f"\n[{section}]\n"
            for key in group:
                listed = "" if self._minors[key] == every else spans(self._minors[key])
                text += "\t".join([*key[1:], listed]).rstrip() + "\n"
        self._path.write_text(text)


def spans(minors: set[int]) -> str:
    runs = ([minor for _, minor in run] for _, run in groupby(enumerate(sorted(minors)), lambda it: it[1] - it[0]))
    return ",".join(str(run[0]) if len(run) == 1 else f"{run[0]}-{run[-1]}" for run in runs)
