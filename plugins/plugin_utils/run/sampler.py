"""Measure samples: a stretch of local ones, or one host's part of a sample whose load comes from clients."""

from __future__ import annotations

import secrets
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from functools import cached_property, partial
from typing import Any, cast

from ...module_utils.measure.model import Answer, HookCall, Progress, RecorderJob, Reply
from ...module_utils.measure.secret_transport import conceal
from ..benchmark import catalogue
from ..contract import peak
from ..contract.point import Point, digest
from ..contract.suite import SampleContext, Workload
from ..core.errors import LabError
from ..core.holder import orphaned
from ..core.redaction import without
from . import fitting, jobs, own_files, progress, samples, search, variants
from .evidence import InstrumentChoice, traceable
from .participant import Lost, NoClient, Participant
from .schedule import Step
from .search import Peak
from .state import Armed

LONGEST_PREPARATION = 3600  # seconds for one call: filling files, loading a table
LEAD_FACTOR = 1.3  # room for a client that is slower than it was
KILLED = "The playbook was killed."


def measure_locally(host: Participant, steps: Sequence[int]) -> dict[str, Any]:
    for index in steps:
        if host.channel.host in host.run.steps[index].servers:
            Sampler(host, index).local()
    return {"changed": True}


@dataclass(frozen=True)
class Sampler:
    """One host's work on the step `index` of the schedule.

    With clients, the server does `prepare` and `arm`, each client `load`, and the server `collect`.
    """

    host: Participant
    index: int

    def local(self) -> None:
        with self._recording():
            context = self._prepared()
            if context is None:
                return
            settings = self._instruments(context)
            workload = traceable(settings, context, catalogue.suite(context.point.suite).workload(context))
            job = jobs.load_job(settings, context, workload, self._name)
            key = secrets.token_hex(32)
            self._finish(context, workload, {}, part="load", job=job, seal_key=key, sealed=self._sealed(workload, key))

    def prepare(self) -> None:
        """Apart from `arm`, so that no server's window opens while the play waits for another's data."""
        own = self.host.own
        own.armed, own.ready = None, None
        with self._recording():
            own.ready = self._prepared()

    def arm(self) -> None:
        own = self.host.own
        if len(self.host.run.steps[self.index].servers) == 1:
            self.prepare()
        context = own.ready
        if context is None:
            return
        with self._recording():
            workload, settings = catalogue.suite(context.point.suite).workload(context), self._instruments(context)
            if workload.seconds is None:
                raise LabError("A suite whose load comes from clients must say how many seconds it measures.")
            clients = self.host.state.hosts([loader.name for loader in context.loaders]).values()
            lead, key = LEAD_FACTOR * max(it.approach for it in clients) + workload.warmup, secrets.token_hex(32)
            job = RecorderJob(**jobs.window_job(settings, context, workload, self._name), lead=lead)
            answer = self._measure(part="arm", job=job, seal_key=key, sealed=self._sealed(workload, key))["answer"]
            if "error" in answer:
                raise LabError(answer["error"])
            own.armed = Armed(
                context, workload, answer["start_at"] - own.clock_ahead, lead, settings, key, answer["sealed"]
            )

    def load(self) -> dict[str, Any]:
        own, servers = self.host.own, self.host.state.hosts(list(self.host.run.steps[self.index].servers)).values()
        armed = next((it.armed for it in servers if it.armed and self._name in it.armed.workload.loads), None)
        if armed is None:
            return {}
        start_at = armed.start_at + own.clock_ahead
        job = jobs.load_job(armed.instruments, armed.context, armed.workload, self._name, start_at)
        sealed = {**armed.sealed, **self._sealed(armed.workload, armed.seal_key)}
        try:
            reply = self._measure(armed.workload.deadline, part="load", job=job, seal_key=armed.seal_key, sealed=sealed)
        except Lost:
            raise
        except LabError as error:
            own.answer = {"error": str(error)}
            return {}
        own.answer = reply["answer"]
        late = own.answer["load"]["late"] if "load" in own.answer else 0
        own.note_approach(reply["entered"] - (start_at - armed.lead) + late + 0.3)
        return {"changed": True}

    def collect(self) -> None:
        armed, self.host.own.armed = self.host.own.armed, None
        if armed is None:
            return
        with self._recording():
            self.host.context(self._point)  # a client that was lost meanwhile has no answer
            answers = {name: it.answer for name, it in self.host.state.hosts(list(armed.workload.loads)).items()}
            job = jobs.window_job(armed.instruments, armed.context, armed.workload, self._name)
            self._finish(armed.context, armed.workload, answers, part="collect", job=job)

    @property
    def _name(self) -> str:
        return self.host.channel.host

    @cached_property
    def _step(self) -> Step:
        return self.host.own_step(self.host.run.steps[self.index])

    @property
    def _point(self) -> Point:
        return self._step.point

    def _instruments(self, context: SampleContext) -> InstrumentChoice:
        settings = self.host.channel.instruments()
        busy = self.host.own.decisions.busy_cpus.get(self._point.key, len(context.server.cpus))
        return {**settings, "profiled_cpus": busy} if self._step.is_profile else settings

    def _sealed(self, workload: Workload, key: str) -> dict[str, str]:
        return {name: conceal(text, key, name) for name, text in jobs.secret_files(workload, self._name).items()}

    def _measure(self, seconds: float = 0, **arguments: Any) -> Reply:
        return self.host.reach(catalogue.suite(self._point.suite).MODULE, hold=self.host.hold(seconds), **arguments)

    @contextmanager
    def _recording(self) -> Iterator[None]:
        """Store what goes wrong as a failed sample, so that the run goes on. What is lost is left to be resumed."""
        try:
            yield
        except Lost:
            raise
        except NoClient as error:
            self.host.say(f"{self._point.label} is not measured. {error}", "red")
        except LabError as error:
            self._store({**samples.failed(" ".join(error.problems)), "started": samples.timestamp(time.time())})

    def _search(self) -> int | Peak:
        """The load of the point's next pilot or, once they have found it, its peak."""
        decisions, point = self.host.own.decisions, self._point
        if point.key not in decisions.peaks:
            context, pilots = self.host.context(point), decisions.pilots.get(point.key, [])
            first, obstacle = fitting.first_load(context), partial(fitting.obstacle, context)
            found = search.advance(pilots, first, peak.p99_limit(point), obstacle, search.most_pilots(point.peak))
            if not isinstance(found, Peak):
                return found
            decisions.peaks[point.key] = found
            self.host.say(progress.peak_line(point, found), None if found.reached else "yellow")
        return decisions.peaks[point.key]

    def _context(self) -> SampleContext | None:
        """What to measure, as its suite sees it. None where the step is passed over."""
        if not self.host.own.decisions.is_due(self._step):
            return None
        context = self.host.context(self._point)
        if self._point.peak is None:
            return context
        found = self._search()
        if isinstance(found, Peak):
            return None if self._step.pilot else fitting.at_load(context, found.value)
        if not self._step.pilot:  # its pilots were missed, and a resumed run makes up for both
            return None
        self.host.own.pilot_load, context = found, fitting.at_load(context, found)
        return replace(context, point=catalogue.suite(self._point.suite).pilot(context.point))

    def _prepared(self) -> SampleContext | None:
        own, context = self.host.own, self._context()
        if context is None:
            return None
        if own.in_force.problem:
            raise LabError(f"Not measured, because its configuration did not take effect: {own.in_force.problem}")
        own_files.check_unchanged(context.point)
        name, pool = context.point.suite, own.host.pools.get(context.options.get("pool", ""))
        if pool and pool.problem:
            raise LabError(f'Not measured, because the pool "{pool.name}" cannot be used: {pool.problem}')
        preparation = catalogue.suite(name).preparation(context)
        if preparation is None:
            return context
        call = jobs.hook_call(preparation.call)
        if preparation.every_time or own.prepared.get(name, ("",))[0] != digest(call):
            own.prepared.pop(name, None)
            own.prepared[name] = digest(call), self._call_until_done(call)
        return replace(context, prepared=own.prepared[name][1])

    def _call_until_done(self, call: HookCall) -> Mapping[str, Any]:
        while not orphaned():
            began = time.monotonic()
            answer = self._measure(LONGEST_PREPARATION, part="hook", job=call)["answer"]
            self.host.own.timing["prepare_seconds"] += time.monotonic() - began
            if "error" in answer:
                raise LabError(answer["error"])
            if not (note := cast(Progress, answer["hook"]).get("progress")):
                return answer["hook"]
            self.host.say(note)
        raise Lost(KILLED)

    def _finish(self, context: SampleContext, workload: Workload, answers: Mapping[str, Answer], **call: Any) -> None:
        """Make the server's last call of a sample, which also reads every setting back, and store the sample."""
        own, began = self.host.own, time.monotonic()
        read_back = self.host.channel.read_back(own.in_force.variant)
        reply = self._measure(workload.deadline, observe=read_back.request, **call)
        host, settings = read_back.inspect(reply["observed"])
        answers = {self._name: reply["answer"], **answers}
        checks = [variants.steadiness(own.in_force.settings, settings)]
        checks += [variants.completeness(own.in_force.gaps)] if own.in_force.variant else []
        checks += variants.nic_in_path(own.in_force.variant, context.local)
        found = None if self._step.pilot else own.decisions.peaks.get(self._point.key)
        checks += [found.check()] if found else []
        opened = reply["answer"].get("window", {}).get("started")
        body = samples.measured(context, workload, answers, checks)
        own.host = host
        started = samples.timestamp(time.time() - time.monotonic() + (opened - own.clock_ahead if opened else began))
        self._store({**body, "started": started}, workload, answers)
        self._await_settling(context)

    def _await_settling(self, context: SampleContext) -> None:
        """What a sample leaves running would fall into the next one's window, whichever suite that belongs to."""
        call = catalogue.suite(context.point.suite).settling(context)
        try:
            if call:
                self._call_until_done(jobs.hook_call(call))
        except Lost:
            raise
        except LabError as error:
            self.host.say(f"could not wait for the work that the sample left: {error}", "yellow")

    def _load_record(self) -> dict[str, Any]:
        """Where a sample stands in the search for its peak."""
        own, parameter = self.host.own, self._point.peak
        if self._step.pilot:
            return {"pilot": {"parameter": parameter, "value": own.pilot_load}}
        found = own.decisions.peaks.get(self._point.key)
        return {"peak": {"parameter": parameter, **asdict(found)}} if found else {}

    def _store(
        self, body: dict[str, Any], workload: Workload | None = None, answers: Mapping[str, Answer] | None = None
    ) -> None:
        if orphaned():  # a resumed run may already be measuring this very sample
            raise Lost(KILLED)
        own, run, point = self.host.own, self.host.run, self._point
        sample = {
            **samples.heading(self._name, point, self._step.repeat, self._step.pilot),
            **body,
            **self._load_record(),
        }
        if self._step.is_profile:
            sample["profile"] = samples.profile_record(sample, answers or {})
        raw = samples.raw_files(sample["id"], workload, answers or {})
        sample.update(fingerprint=variants.fingerprint(own.in_force.settings), raw=sorted(raw))
        hidden = catalogue.suite(point.suite).secrets(point)
        sample.update({key: without(hidden, sample[key]) for key in samples.QUOTING if key in sample})
        sample, raw = samples.finite(sample), without(hidden, raw)
        run.folder.append(sample, raw)
        own.decisions.note(sample)
        if sample["status"] == "failed":
            own.prepared.pop(point.suite, None)
        expected = [own.decisions.expects(self.host.own_step(step)) for step in run.steps]
        at = progress.position(run, self._name, expected, self.index, time.monotonic())
        line = progress.line(sample, point, own.selection.points if own.selection else (), at)
        self.host.channel.say(line, progress.COLORS[sample["status"]])
