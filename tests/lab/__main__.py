"""The command line of scripts/lab."""

import argparse
import importlib
import os
import pkgutil
import socket
import sys
import time
import traceback
from types import ModuleType

from lab import diagnosis, enclosure, places, scenarios
from lab.harness import Lab
from lab.steps import Failure, Fatal, raise_failures, say, step_name

HOLD_SECONDS = 600
EXAMPLES = """examples:
  scripts/lab boot --hold
  scripts/lab in-place scheduler etcd
  scripts/lab exec kubectl get nodes
  scripts/lab exec on master-a journalctl -u keelson-agent
  scripts/lab stop"""


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser("scripts/lab", epilog=EXAMPLES, formatter_class=argparse.RawTextHelpFormatter)
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for module in pkgutil.iter_modules(scenarios.__path__):
        name = module.name.replace("_", "-")
        scenario = commands.add_parser(name, help=summary(module.name))
        scenario.add_argument("steps", nargs="*", metavar="STEP", help="only these, if the scenario has named steps")
        scenario.add_argument("--hold", action="store_true", help=f"stay up for {HOLD_SECONDS} s, passed or failed")
        scenario.add_argument("--no-iam", action="store_true", help="let moto accept every request")
        scenario.add_argument("--inside", action="store_true", help=argparse.SUPPRESS)
    enter = commands.add_parser("exec", help="Run a command in the running lab; `on MACHINE ...` runs it in a machine.")
    stop = commands.add_parser("stop", help="End the running lab.")
    for command in (enter, stop):
        command.add_argument("--lab", metavar="SCENARIO", help="which lab, if several are running")
    enter.add_argument("words", nargs=argparse.REMAINDER)
    return parser.parse_args()


def summary(module: str) -> str:
    """Read, not imported: a scenario's imports take seconds."""
    return (places.PACKAGE / f"scenarios/{module}.py").read_text().partition("\n")[0].strip('"')


def load(scenario: str) -> ModuleType:
    return importlib.import_module(f"lab.scenarios.{scenario.replace('-', '_')}")


def play(options: argparse.Namespace) -> int:
    if os.getppid() != 1 or len(socket.if_nameindex()) != 1:
        raise Fatal("--inside is for the lab's own namespaces")
    lab = Lab(places.RUNS / options.command, enforce_iam=not options.no_iam, steps=options.steps)
    code = 1
    try:
        load(options.command).run(lab)
        raise_failures()
        say(f"PASSED: {' '.join([options.command, *options.steps])} ({diagnosis.usage(lab)})")
        code = 0
    except (Exception, KeyboardInterrupt) as error:
        say(f"FAILED: {error if isinstance(error, Failure | Fatal) else traceback.format_exc()}")
        diagnosis.explain(lab)
    diagnosis.keep_logs(lab)
    if options.hold:
        say(f"holding for {HOLD_SECONDS} s: use `scripts/lab exec`, then `scripts/lab stop`")
        time.sleep(HOLD_SECONDS)
    return code


def main() -> int:
    options = parse()
    if options.command == "exec":
        return enclosure.enter(options.lab, options.words)
    if options.command == "stop":
        return enclosure.stop(options.lab)
    if options.inside:
        return play(options)
    scenario = load(options.command)
    known = [step_name(step) for step in getattr(scenario, "STEPS", [])]
    if unknown := [name for name in options.steps if name not in known]:
        raise Fatal(f"{options.command} has no step {unknown[0]}; it has {', '.join(known) or 'none'}")
    return enclosure.enclose(places.RUNS / options.command, scenario.VERSIONS, [*sys.argv[1:], "--inside"])


if __name__ == "__main__":
    try:
        sys.exit(main())
    except Fatal as fatal:
        sys.exit(f"lab: {fatal}")
