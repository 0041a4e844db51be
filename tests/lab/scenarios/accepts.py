"""keelson refuses no configuration that the real programs start with, and nearly all that they do not."""

import os
from concurrent.futures import ThreadPoolExecutor

from lab import places, specs
from lab.differential import cases
from lab.differential.cases import Case
from lab.differential.trials import MASTERS, ON_WORKER, STARTED, WORKERS, Bench, Outcome
from lab.harness import Lab
from lab.steps import expect, expect_equal, say, wait

VERSIONS = ["1.30.3", places.KUBERNETES]
SEED = int(os.environ.get("LAB_SEED", "1"))
SAMPLE, ALL = 40, 400
LEAST_CAUGHT = 0.95


class Trials:
    def __init__(self, lab: Lab) -> None:
        documents = specs.host_cluster(MASTERS, WORKERS)
        documents[0]["spec"] |= {"kubeProxy": {"enabled": False}, "kubeDNS": {"enabled": False}}
        lab.keelson("create", "-f", lab.write_spec(documents))
        master, worker = (lab.add_host(name, address) for name, address in (MASTERS | WORKERS).items())
        lab.install(*lab.hosts)
        lab.connect()
        lab.validate()
        worker.run("systemctl", "stop", "kubelet")
        for program in ("kube-controller-manager", "kube-scheduler"):
            master.path(f"/etc/kubernetes/manifests/{program}.yaml").unlink()
        wait("the usual programs have stopped", lambda: master.run("pgrep", "kube-(con|sch)", check=False).code == 1)
        self._benches = {
            is_worker: Bench(lab, machine, [it for it in STARTED if (it in ON_WORKER) == is_worker], VERSIONS)
            for is_worker, machine in ((False, master), (True, worker))
        }
        self._log = lab.folder / "outcomes.log"
        self.outcomes: list[Outcome] = []

    def judge(self, drawn: list[Case]) -> list[Outcome]:
        def on_bench(is_worker: bool) -> list[Outcome]:
            outcomes = []
            for case in (case for case in drawn if (case.program in ON_WORKER) == is_worker):
                outcomes.append(outcome := self._benches[is_worker].judge(case))
                with self._log.open("a") as log:
                    print(describe(outcome), file=log)
            return outcomes

        with ThreadPoolExecutor(2) as pool:
            return [outcome for outcomes in pool.map(on_bench, self._benches) for outcome in outcomes]


def describe(outcome: Outcome) -> str:
    keelson = outcome.keelson.partition("\n")[0]
    return f"{outcome.case}\n    keelson: {keelson or 'accepts'}\n    program: {outcome.program or 'starts'}"


def run(lab: Lab) -> None:
    trials = Trials(lab)
    plain = trials.judge([Case(version, program, {}) for version in VERSIONS for program in STARTED])
    expect_equal("refused without any setting", [describe(it) for it in plain if it.keelson or it.program], [])
    lab.take_steps(STEPS, trials)

    started = [outcome for outcome in trials.outcomes if not outcome.program]
    stopped = [outcome for outcome in trials.outcomes if outcome.program]
    wronged, missed = [it for it in started if it.keelson], [it for it in stopped if not it.keelson]
    for outcome in wronged + missed:
        say(describe(outcome))
    caught = 1 - len(missed) / len(stopped)
    say(f"of the {len(started)} configurations that the programs start with, keelson refuses {len(wronged)}")
    say(f"of the {len(stopped)} that they refuse, keelson refuses {len(stopped) - len(missed)}: {caught:.1%}")
    expect(started and not wronged, "keelson refuses what a program starts with")
    expect(caught >= LEAST_CAUGHT, f"keelson refuses under {LEAST_CAUGHT:.0%} of what the programs do")


def sample(trials: Trials) -> None:
    trials.outcomes += trials.judge(cases.draw(SEED, SAMPLE, VERSIONS))


def the_rest(trials: Trials) -> None:
    trials.outcomes += trials.judge(cases.draw(SEED, ALL, VERSIONS)[SAMPLE:])


STEPS = [sample, the_rest]
