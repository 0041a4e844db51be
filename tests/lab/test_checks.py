"""The lab's own checks fail when they have seen nothing. These need no lab: `.ci/run` runs them with unittest."""

import tempfile
import unittest
from pathlib import Path
from unittest import mock

from lab import load, observer, steps
from lab.scenarios import upgrade
from lab.steps import Failure, Fatal


class Checks(unittest.TestCase):
    def setUp(self) -> None:
        self.enterContext(mock.patch.multiple(steps, _faults=[], _failures=[]))
        self.cluster = mock.MagicMock()
        self.cluster.lab.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def test_an_observer_whose_requests_fail_fails_the_scenario(self) -> None:
        self.cluster.api.items.side_effect = Failure("403")
        with observer.observing(self.cluster, lambda _: None):
            pass
        self.assertRaisesRegex(Failure, "no sample", steps.raise_failures)

    def test_a_failure_in_the_last_sample_counts(self) -> None:
        with (
            self.assertRaisesRegex(Fatal, "skew"),
            observer.observing(self.cluster, mock.Mock(side_effect=Failure("skew"))),
        ):
            pass

    def test_samples_must_cover_the_time(self) -> None:
        times = [float(second) for second in range(100)]
        observer.expect_coverage(0, times, 100)
        for some in (times[:80], times[20:], times[:40] + times[60:], times[::5]):
            self.assertRaisesRegex(Failure, "saw nothing", observer.expect_coverage, 0, some, 100)

    def test_a_cluster_that_is_never_ready_gives_no_idle_time(self) -> None:
        clock = observer.IdleClock()
        for second in (1, 2):
            clock.see(observer.Sample(second, [], {}, [], ["i-1"]))
        self.assertRaises(Failure, clock.seconds)
        clock.see(observer.Sample(5, [], {}, [], []))
        self.assertEqual(clock.seconds(), 3)

    def test_samples_without_versions_show_no_absence_of_skew(self) -> None:
        watch = upgrade.SkewWatch()
        watch.see(observer.Sample(1, [], {}, [], []))
        self.assertRaises(Failure, watch.expect_samples)

    def test_a_sender_that_dies_fails_the_load(self) -> None:
        request = mock.Mock(side_effect=[None, KeyError("items"), *[None] * 100])
        with self.assertRaisesRegex(Fatal, "KeyError"), load.never_failing("calls", request, senders=2, pause=1):
            pass
