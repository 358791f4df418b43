from types import SimpleNamespace

import pytest

from plugins.plugin_utils._base.errors import Refusal
from plugins.plugin_utils._changes.engine import pacing
from plugins.plugin_utils._model.control_plane import ServerStatus


class Plane:
    """API servers on a clock that only sleeping moves. `started` has the time at which each one's process began."""

    title = "API server"

    def __init__(self, monkeypatch, hosts=2, controllers=False):
        self.now, self.looks, self.down, self.meanwhile = 0, [0], set(), lambda: None
        self.started, self.controllers = {f"cp{n + 1}": -1000 for n in range(hosts)}, controllers
        monkeypatch.setattr(pacing, "time", SimpleNamespace(sleep=self.sleep, monotonic=lambda: self.now))

    def sleep(self, seconds):
        self.now += seconds
        self.meanwhile()

    def observe(self):
        assert self.now - self.looks[-1] <= pacing.LOOK_SECONDS
        self.looks.append(self.now)

    def statuses(self):
        return {
            host: ServerStatus(
                ready=host not in self.down,
                process=str(started),
                watched_for=self.now - started if self.controllers else None,
            )
            for host, started in self.started.items()
        }

    def pacing(self, pause=140, balancer_delay=None):
        return pacing.Pacing(self, pause, balancer_delay, lambda text: None)

    def restarts(self, pace, *hosts):
        """Return the time of each restart, and that of the end."""
        times = []
        for host in hosts:
            pace.before_restart(host)
            self.started[host] = self.now
            times.append(self.now)
        pace.at_the_end()
        return [*times, self.now]


@pytest.mark.parametrize(
    ("settings", "times"),
    [
        ({}, [40, 80, 120, 160]),
        ({"balancer_delay": 90}, [90, 180, 270, 360]),
        ({"pause": 10}, [10, 20, 30, 40]),
        ({"pause": 0}, [0, 0, 0, 0]),
        ({"pause": 0, "balancer_delay": 90}, [0, 0, 0, 0]),
    ],
)
def test_any_two_restarts_are_spaced_for_the_load_balancer(monkeypatch, settings, times):
    plane = Plane(monkeypatch)
    assert plane.restarts(plane.pacing(**settings), "cp1", "cp2", "cp1") == times


def test_restarts_of_one_member_are_spaced_for_its_controllers(monkeypatch):
    plane = Plane(monkeypatch, controllers=True)
    assert plane.restarts(plane.pacing(), "cp1", "cp2", "cp1") == [40, 80, 180, 220]


@pytest.mark.parametrize(("controllers", "times"), [(False, [0, 0, 0]), (True, [0, 140, 170])])
def test_a_single_member_waits_for_no_load_balancer(monkeypatch, controllers, times):
    plane = Plane(monkeypatch, hosts=1, controllers=controllers)
    assert plane.restarts(plane.pacing(), "cp1", "cp1") == times


def test_a_run_that_restarts_nothing_ends_at_once(monkeypatch):
    plane = Plane(monkeypatch, controllers=True)
    assert plane.restarts(plane.pacing()) == [0]


def test_a_server_that_is_down_is_restarted_at_once(monkeypatch):
    plane = Plane(monkeypatch, controllers=True)
    plane.started["cp1"], plane.down = 0, {"cp1"}
    assert not plane.pacing().before_restart("cp1")


def test_the_wait_begins_again_if_the_other_member_fails_meanwhile(monkeypatch):
    plane = Plane(monkeypatch)
    plane.meanwhile = lambda: setattr(plane, "down", {"cp2"} if plane.now == 20 else set())
    assert plane.pacing().before_restart("cp1")
    assert plane.now == 80


def test_the_wait_for_a_member_that_keeps_restarting_ends(monkeypatch):
    plane = Plane(monkeypatch)
    plane.meanwhile = lambda: plane.started.update(cp2=plane.now)
    with pytest.raises(Refusal, match="keeps restarting"):
        plane.pacing().before_restart("cp1")
