"""Extend runs of described servers. They are planned, fitted and opened for real; their samples are made up."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

from plugins.plugin_utils.benchmark import catalogue
from plugins.plugin_utils.benchmark.expansion import expand
from plugins.plugin_utils.contract.suite import SampleContext
from plugins.plugin_utils.core import roledata
from plugins.plugin_utils.core.errors import LabError
from plugins.plugin_utils.core.variables import Variables
from plugins.plugin_utils.pack import jobs
from plugins.plugin_utils.portrait.reading import portrait
from plugins.plugin_utils.record.host_file import host_file
from plugins.plugin_utils.report.extensions import extension_caveats
from plugins.plugin_utils.results.reader import read_run
from plugins.plugin_utils.run import extension, opening, run_file, samples
from plugins.plugin_utils.run.fitting import Fitter
from plugins.plugin_utils.run.folder import RunFolder
from plugins.plugin_utils.run.forecast import RunLimits, ServerPlan
from plugins.plugin_utils.run.state import HostState, InForce, Run
from tests.fixtures.rehearsal.labs import stand_in
from tests.fixtures.report.schemas import run_folder_violations
from tests.fixtures.report.synthetic import metric

SYSCALL, BRANCHES = {"suite": "cpu", "case": "syscall"}, {"suite": "cpu", "case": "branches"}
FIO, WRK = {"suite": "fio", "case": "randread_4k", "params": {"size": "1G"}}, {"suite": "wrk", "case": "keepalive"}
POOLS = [{"name": name, "layout": "directory", "mount": f"/{name}"} for name in ("data", "logs")]
BOTH = ("sut1", "sut2")
PEAK = {"parameter": "iodepth", "value": 48, "ended": "plateau", "reason": "It rose no further.", "reached": True}


def fitted(name, given, cores):
    server = stand_in(name, portrait({"cores": cores}), given, server=True, driven=False)
    inspection = server.declared.plan(server.first_plan.host)
    seen = server.portrait.observe(server.declared.request(record=True), None)
    record = host_file(replace(inspection.host, observed=seen), inspection.settings, "server")
    fitter = Fitter(server.inspect, lambda point, host: SampleContext(point, host, (host,)))
    selection = fitter.fit(expand(Variables(given), lambda variant: server.desired(variant).lab))
    return HostState(inspection.host, record, InForce(settings=inspection.settings), selection=selection), fitter


class Lab:
    """`measured` are the samples of the last playbook, as host, case and repeat."""

    def __init__(self, path):
        self.folder, self.measured, self.cores = RunFolder(path), [], 8
        self.value = lambda point, repeat: 100.0

    def run(self, plan, repeats=2, how="new", hosts=("sut1",), down=(), killed_after=None, **more):
        given = {"storage_pools": POOLS, "benchmark_plan": plan, "benchmark_repeats": repeats, **more}
        variables = Variables({**roledata.defaults(), **given})
        states = {name: fitted(name, given, self.cores)[0] for name in hosts if name not in down}
        run = Run("monday", self.folder, 7, how != "new", 600, extends=how == "extend")
        forecast, states = opening.open_run(run, hosts, states, variables)
        self.measured = []
        for step in (it for it in forecast.steps if not it.pilot):
            for name in (it for it in step.servers if states[it].decisions.is_due(step)):
                if len(self.measured) == killed_after:
                    return self.info
                self.store(states[name], step)
        self.steps = forecast.steps
        self.folder.write_run(run_file.closed(self.info, hosts, states, states, self.folder.statuses()))
        return self.info

    def extend(self, plan, repeats=2, **more):
        return self.run(plan, repeats, "extend", **more)

    def store(self, state, step):
        point, name = step.point, state.host.name
        sample = {
            **samples.heading(name, point, step.repeat),
            **{"status": "valid", "reason": None, "primary": "rate", "work": {}, "resolved": point.options},
            "metrics": {"rate": metric(self.value(point, step.repeat))},
            **({"peak": PEAK} if point.peak else {}),
        }
        self.folder.append(sample, {})
        state.decisions.note(sample)
        self.measured.append((name, point.case, step.repeat))

    @property
    def info(self):
        return self.folder.read_run()

    @property
    def files(self):
        return {path.name: path.read_bytes() for path in self.folder.path.rglob("*") if path.is_file()}

    def refusal(self, *plan, **more):
        before = self.files
        with pytest.raises(LabError) as caught:
            self.extend(*plan, **more)
        assert self.files == before
        return str(caught.value)


@pytest.fixture
def lab(tmp_path):
    return Lab(tmp_path / "monday")


def added(info):
    return [(it["samples_before"], it["points_added"], it["repeats_added"]) for it in info["extensions"]]


def test_only_what_the_run_lacks_is_measured(lab):
    first, before = lab.run([SYSCALL]), lab.files

    info = lab.extend([SYSCALL, BRANCHES], 3)

    assert sorted(it[1:] for it in lab.measured) == [("branches", 1), ("branches", 2), ("branches", 3), ("syscall", 3)]
    assert lab.files["samples.jsonl"].startswith(before["samples.jsonl"])
    assert lab.files["sut1.json"] == before["sut1.json"]
    assert (info["state"], info["expected"], info["repeats"], info["plan"]) == ("complete", 6, 3, [SYSCALL, BRANCHES])
    assert (added(info), info["notes"], info["started"]) == ([(2, 1, 1)], [], first["started"])
    assert run_folder_violations(lab.folder.path) == []


def test_what_the_new_plan_leaves_out_stays_and_is_still_expected(lab):
    lab.run([SYSCALL, FIO], 3)

    once = lab.extend([SYSCALL, BRANCHES], 1)
    twice = lab.extend([FIO], 4)

    assert [(it["state"], it["expected"]) for it in (once, twice)] == [("complete", 7), ("complete", 8)]
    assert added(twice) == [(6, 1, 0), (7, 0, 1)]


@pytest.mark.parametrize("weights", [{"cpu": 2}, None])
def test_new_entries_bring_their_labels_and_the_weights_stay_those_of_the_start(lab, weights):
    lab.run([{**SYSCALL, "label": "Calls"}], report_weights=weights)

    info = lab.extend([{**FIO, "label": "Reads"}], report_weights={"fio": 9})

    assert [it["label"] for it in info["labels"] if "params" in it] == ["Calls", "Reads"]
    assert info.get("weights") == weights


def test_more_repeats_of_a_peak_need_no_pilots(lab):
    searching = {**FIO, "params": {"size": "1G", "iodepth": "peak"}}
    lab.run([searching])

    lab.extend([searching], 3)

    assert [(step.repeat, step.pilot) for step in lab.steps] == [(3, False)]


def test_a_killed_extension_is_resumed_with_its_own_plan(lab):
    lab.run([SYSCALL])
    killed = lab.extend([BRANCHES], 3, killed_after=1)
    assert (killed["state"], killed["expected"], added(killed)) == ("running", 5, [(2, 1, 0)])
    assert "pass -e benchmark_resume=monday in place of benchmark_extend" in lab.refusal([BRANCHES], 3)
    with pytest.raises(LabError, match="the benchmark plan changed"):
        lab.run([BRANCHES], 4, "resume")

    info = lab.run([BRANCHES], 3, "resume")

    assert (len(lab.measured), info["state"], info["expected"], added(info)) == (2, "complete", 5, [(2, 1, 0)])


def test_a_server_that_missed_the_extension_joins_when_it_is_resumed(lab):
    lab.run([SYSCALL], hosts=BOTH)
    assert lab.extend([SYSCALL], 3, hosts=BOTH, down=["sut2"])["state"] == "failed"
    assert "it lost sut2" in lab.refusal([SYSCALL], 4, hosts=BOTH)

    info = lab.run([SYSCALL], 3, "resume", hosts=BOTH)

    assert lab.measured == [("sut2", "syscall", 3)]
    assert (info["state"], info["expected"], added(info)) == ("complete", 6, [(4, 0, 2)])


def test_one_server_of_two_can_be_extended_alone(lab):
    lab.run([SYSCALL], hosts=BOTH)

    info = lab.extend([SYSCALL], 3)

    assert (info["state"], info["expected_by_host"]) == ("complete", {"sut1": 3, "sut2": 2})


def test_a_new_suite_brings_its_service_into_the_record_and_may_leave_again(lab):
    lab.run([SYSCALL])
    before = lab.folder.read_host("sut1")

    info = lab.extend([WRK])

    after = lab.folder.read_host("sut1")
    assert after["settings"][: len(before["settings"])] == before["settings"]
    assert {it["role"] for it in after["settings"][len(before["settings"]) :]} == {"nginx", "benchmark"}
    assert "nginx" in after["software"]["tools"].keys() - before["software"]["tools"].keys()
    assert info["notes"] == ["sut1: nginx joined the lab only when the run was extended."]
    assert lab.extend([SYSCALL], 3)["state"] == "complete"
    assert "the settings changed since it began: nginx " in lab.refusal([WRK], 3, nginx_sendfile=False)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"hosts": BOTH}, "sut2 was not in it"),
        ({"kernel_sysctl": {"vm.swappiness": 7}}, "kernel sysctl.vm.swappiness"),
        ({"nginx_enabled": True}, "sut1: the settings changed since it began: nginx "),
        ({"storage_pools": POOLS[::-1]}, "files of a point changed since it began: fio randread_4k size=1G"),
        ({"benchmark_precision": "2%"}, "benchmark_precision changed: it began with none"),
    ],
)
def test_a_changed_lab_is_refused(lab, change, words):
    lab.run([FIO])
    refusal = lab.refusal([FIO, SYSCALL], 3, **change)
    assert refusal.startswith('Run "monday" cannot be extended.')
    assert words in refusal


def test_a_setting_that_was_dropped_is_refused(lab):
    lab.run([SYSCALL], kernel_sysctl={"vm.swappiness": 7})
    assert "kernel sysctl.vm.swappiness" in lab.refusal([SYSCALL], 3)


def test_other_hardware_is_refused(lab):
    lab.run([SYSCALL])
    lab.cores = 16
    assert "the hardware or software changed since it began: cpu.cores" in lab.refusal([BRANCHES])


def test_another_version_of_a_tool_is_refused(lab):
    lab.run([WRK])
    record = lab.folder.read_host("sut1")
    record["software"]["tools"]["nginx"] = "0.9"
    lab.folder.write_host(record)
    assert "the hardware or software changed since it began: nginx." in lab.refusal([WRK, SYSCALL])


def test_a_run_without_its_hosts_record_is_refused(lab):
    lab.run([SYSCALL])
    (lab.folder.path / "hosts/sut1.json").unlink()
    assert "sut1.json is missing" in lab.refusal([SYSCALL], 3)


def test_a_case_of_the_users_that_was_redefined_is_refused(lab):
    def cases(size):
        return {"fio": {"mine": {"params": {"rw": "randread", "bs": size}}}}

    lab.run([{**FIO, "case": "mine"}], benchmark_cases=cases("8k"))
    assert "of a point changed" in lab.refusal([{**FIO, "case": "mine"}], 3, benchmark_cases=cases("16k"))


def test_an_edited_file_is_refused_also_for_new_points_and_another_file_is_not(lab, tmp_path):
    def plan(name, size):
        (tmp_path / name).write_text(f"[job]\nrw=randread\nbs={size}\nsize=1G\nruntime=5\ntime_based\n")
        return {"suite": "fio", "case": "job_file", "params": {"job_file": str(tmp_path / name)}}

    lab.run([plan("shop.fio", "8k")])
    edited = plan("shop.fio", "16k")

    assert f"{tmp_path}/shop.fio changed since it began" in lab.refusal([edited], 3)
    assert f"{tmp_path}/shop.fio changed since it began" in lab.refusal([{**edited, "pool": "logs"}])
    assert sorted(Path(it["stored"]).name for it in lab.extend([plan("mail.fio", "4k")])["files"]) == [
        "mail.fio",
        "shop.fio",
    ]


def test_nothing_to_add_is_refused_also_where_points_multiply_on_the_host(lab):
    plan = [SYSCALL, {"suite": "memory", "case": "latency"}]
    lab.run(plan)
    assert 'There is nothing to add to run "monday"' in lab.refusal(plan, 2)
    assert 'There is nothing to add to run "monday"' in lab.refusal([SYSCALL], 1)


def test_under_a_precision_only_the_noisy_points_get_more_repeats(lab):
    lab.value = lambda point, repeat: 100.0 + (20 * repeat if point.case == "branches" else 0)
    lab.run([SYSCALL, BRANCHES], 6, benchmark_precision="2%")
    assert "only a noisy point gets more" in lab.refusal([SYSCALL], 8, benchmark_precision="2%")

    info = lab.extend([SYSCALL, BRANCHES], 8, benchmark_precision="2%")

    assert lab.measured == [("sut1", "branches", 7), ("sut1", "branches", 8)]
    assert (info["state"], info["expected"], added(info)) == ("complete", 13, [(11, 0, 2)])


def test_a_budget_counts_what_is_added_and_skips_nothing_that_the_run_holds(lab):
    def long(entry, stage):
        return {**entry, "params": {"duration": "10m"}, "stage": stage}

    plan = [long(SYSCALL, 1), long(BRANCHES, 2), long({**SYSCALL, "case": "thread_switch"}, 3)]
    first = lab.run(plan, 1, benchmark_budget="25m")
    assert [it["case"] for it in first["skipped"]] == ["thread_switch"]
    assert 'Nothing that run "monday" lacks fits' in lab.refusal(plan, 1, benchmark_budget="5m")

    second = lab.extend(plan, 2, benchmark_budget="15m")
    assert (lab.measured, [it["case"] for it in second["skipped"]]) == ([("sut1", "syscall", 2)], ["thread_switch"])
    assert (second["state"], second["expected"]) == ("complete", 3)
    assert [it["case"] for it in lab.extend(plan[:1], 3)["skipped"]] == ["thread_switch"]
    assert lab.extend(plan, 1)["skipped"] == []


def test_a_run_without_digests_of_its_points_is_held_to_its_pool(lab):
    info = lab.run([FIO])
    lab.folder.write_run({key: it for key, it in info.items() if key != "point_basis"})

    assert "of a point changed" in lab.refusal([FIO], 3, storage_pools=POOLS[::-1])
    assert lab.extend([FIO], 3)["state"] == "complete"


def test_repeats_by_a_corrected_method_are_announced(lab):
    lab.run([WRK, SYSCALL])
    state, fitter = fitted("sut1", {"benchmark_plan": [WRK, SYSCALL], "benchmark_repeats": 5}, 8)
    assert catalogue.suite("wrk").method(fitter.context(state.selection.points[0])) > 1

    (warning,) = extension.corrections(lab.folder, "sut1", state.selection.points, fitter.context)

    assert warning.startswith("wrk keepalive: ")
    assert warning.endswith("only the 3 repeats added now, and not the 2 before.")


def test_the_preview_has_only_what_is_lacking(lab):
    lab.run([SYSCALL])
    state, _fitter = fitted("sut1", {"benchmark_plan": [SYSCALL], "benchmark_repeats": 4}, 8)

    lacking = opening.preview_extension(lab.folder, {"sut1": ServerPlan(state.selection, [])}, RunLimits())

    assert [step.repeat for step in lacking.steps] == [3, 4]


@pytest.mark.parametrize("masked", [False, True])
def test_an_extended_run_travels_in_a_pack(lab, tmp_path, masked):
    lab.run([SYSCALL], hosts=["zeus"])
    lab.extend([SYSCALL, BRANCHES], 3, hosts=["zeus"])

    archive = jobs.pack(Variables({"pack_run": str(lab.folder.path), "pack_mask": masked})).result["path"]
    arrived = jobs.unpack(Variables({"pack_archive": archive, "pack_destination": str(tmp_path / "buyer")}))

    run = read_run(Path(arrived.result["path"]))
    assert (len(run.samples), added(run.info)) == (6, [(2, 1, 1)])
    assert "by 1 more point and 1 more repeat" in extension_caveats(run)[0]
    assert ("zeus" in json.dumps(run.info)) != masked
