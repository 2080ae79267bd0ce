"""A run of one server and its client, whose modules' replies are scripted."""

import time
from dataclasses import replace
from functools import partial

import pytest

from plugins.plugin_utils.benchmark.expansion import Selection
from plugins.plugin_utils.results.reader import read_run
from plugins.plugin_utils.run.folder import RunFolder
from plugins.plugin_utils.run.forecast import RunLimits, ServerPlan, forecast
from plugins.plugin_utils.run.participant import ReadBack, take_part
from plugins.plugin_utils.run.state import HostState, InForce, Run, RunState
from tests.fixtures.services.contexts import context


class ScriptedChannel:
    """Each call takes the next of `replies`, or raises it. The host's clock is `ahead` of this one."""

    def __init__(self, state, host):
        self.state, self.host, self.ahead = state, host, 0
        self.replies, self.calls, self.said = [], [], []

    def call(self, module, **arguments):
        self.calls.append({"module": module, **arguments})
        reply = self.replies.pop(0)
        if isinstance(reply, Exception):
            raise reply
        return {"time": time.time() + self.ahead, "entered": time.time() + self.ahead, "observed": {}, **reply}

    def say(self, text, color=None):
        self.said.append(text)

    def instruments(self):
        return {"events": [], "spare_events": [], "thread_states": False}

    def read_back(self, variant):
        return ReadBack({}, lambda _observed: (self.own.host, []))

    @property
    def own(self):
        return self.state.host(self.host)

    def do(self, work, *replies):
        """One task on this host, which must make exactly the calls that have replies."""
        self.replies += replies
        result = take_part(self, self.state, work)
        assert self.replies == []
        return result


class Lab:
    def __init__(self, folder, suite="wrk", case="keepalive", clients=1, variant=None, peak=None, repeats=3):
        sample = context(suite, case, clients=clients, variant=variant)
        point = replace(sample.point, repeats=repeats, remote=True, seconds=1, peak=peak)
        point = point.with_values({peak: "peak"} if peak else {})
        self.state, self.folder = RunState(folder / "state"), RunFolder(folder / "run")
        self.folder.create()
        plan = forecast({"sut1": ServerPlan(Selection(False, [point]), list(sample.server.clients))}, RunLimits(), 0)
        self.state.keep_run(Run("run", self.folder, 0, False, 600, plan.steps, [], plan.spending, time.monotonic()))
        for host in {it.name: it for it in (sample.server, *sample.loaders)}.values():
            selection = Selection(False, [point] if host.name == "sut1" else [])
            plain = replace(host, observed={"system": {**host.system, "identity": "first boot"}})
            self.state.keep(HostState(plain, {}, InForce(), selection=selection))
        self.server, self.client = (ScriptedChannel(self.state, name) for name in ("sut1", "load1"))

    @property
    def samples(self):
        return read_run(self.folder.path).samples


@pytest.fixture
def lab(tmp_path):
    return partial(Lab, tmp_path)
