"""The C benchmarks, built and run for real: for this machine, and for aarch64 under user-mode QEMU."""

import json
import os
import platform
import re
import subprocess
from dataclasses import replace

import pytest

from plugins.module_utils.suites import native
from plugins.module_utils.suites.native import build
from plugins.module_utils.system.errors import SampleError
from plugins.module_utils.system.probe import Probe
from plugins.plugin_utils.benchmark import catalogue
from plugins.plugin_utils.suites.native import programs
from testlab.system import require
from tests.fixtures.native.contexts import raw_of, synthetic_host, trial_of

CPUS = sorted(os.sched_getaffinity(0))[:2]
HOST = synthetic_host([(0, (cpu,)) for cpu in CPUS], arch=platform.machine())
STRICT = ["-Wall", "-Wextra", "-Werror"]
CASES = [(suite, case) for suite in ("cpu", "memory") for case in catalogue.cases(suite) if case != "primes"]


@pytest.fixture(scope="module", autouse=True)
def tools():
    require(
        {
            "gcc": "build-essential",
            "aarch64-linux-gnu-gcc": "crossbuild-essential-arm64",
            "qemu-aarch64": "qemu-user",
            "sysbench": "sysbench",
        }
    )


def output(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True, timeout=120).stdout


def short_trial(suite, case):
    return trial_of(suite, case, HOST, duration=1, **({"size": "1000k"} if suite == "memory" else {}))


def built(context, folder, arch="native", fault=None):
    """The trial with its program built, as the target does it or by the cross compiler."""
    request = dict(programs.preparation(context).call.arguments)
    name = f"{request['program']}.c"
    if fault:
        assert fault[0] in request["sources"][name]
        request["sources"][name] = request["sources"][name].replace(*fault)
    if arch == "native":
        made = build(Probe(), folder, request["program"], request["sources"], request["flags"] + STRICT)
        return replace(context, prepared=made)
    output(
        "aarch64-linux-gnu-gcc", *programs.FLAGS, *STRICT, "-static", "-o", folder / "program", programs.SOURCES / name
    )
    return replace(context, prepared={**context.prepared, "path": str(folder / "program")})


def measure(context, arch="native"):
    suite = catalogue.suite(context.point.suite)
    workload = suite.workload(context)
    (command,) = workload.loads["sut1"].commands
    outcome = suite.parse(
        context, workload, raw_of(context, output(*(["qemu-aarch64"] if arch == "aarch64" else []), *command.argv))
    )
    return outcome, {check.name: check.status for check in outcome.checks}


def instructions(context, arch, function):
    tool = "aarch64-linux-gnu-objdump" if arch == "aarch64" else "objdump"
    listing = output(tool, f"--disassemble={function}", "--no-show-raw-insn", context.prepared["path"])
    return re.findall(r"^ +[0-9a-f]+:\t(.*)", listing, re.MULTILINE)


@pytest.mark.parametrize("arch", ["native", "aarch64"])
@pytest.mark.parametrize(("suite", "case"), CASES)
def test_every_case_does_work_that_it_can_verify(suite, case, arch, tmp_path):
    if case == "false_sharing" and len(CPUS) < 2:
        pytest.skip("needs two CPUs")
    outcome, checks = measure(built(short_trial(suite, case), tmp_path, arch), arch)
    assert checks["result"] == "passed"
    assert outcome.metrics[outcome.primary].value > 0
    assert [len(series["values"]) for series in outcome.series.values()] == [1]


@pytest.mark.parametrize(
    ("suite", "case", "fault"),
    [
        ("memory", "triad", ("arrays->b + at, count);", "arrays->b + at, count / 2);")),
        ("memory", "latency", ("load < LOADS", "load < LOADS / 2")),
        ("cpu", "syscall", ("call < CALLS", "call < CALLS / 2")),
        ("cpu", "process_switch", ("trip < ROUND_TRIPS", "trip < ROUND_TRIPS / 2")),
        ("cpu", "branches", ("count_taken(data, BYTES)", "count_taken(data, BYTES / 2)")),
        ("cpu", "false_sharing", ("increment < INCREMENTS", "increment < INCREMENTS / 2")),
        ("cpu", "clock", ("round < CHAIN_ROUNDS", "round < CHAIN_ROUNDS / 2")),
    ],
)
def test_a_program_that_skips_half_its_work_is_invalid(suite, case, fault, tmp_path):
    if case == "false_sharing" and len(CPUS) < 2:
        pytest.skip("needs two CPUs")
    assert measure(built(short_trial(suite, case), tmp_path, fault=fault))[1]["result"] == "invalid"


@pytest.mark.parametrize("arch", ["native", "aarch64"])
def test_the_branch_is_in_the_binary(arch, tmp_path):
    code = instructions(built(short_trial("cpu", "branches"), tmp_path, arch), arch, "count_taken")
    after_load = next(code[place + 1 :] for place, line in enumerate(code) if re.match(r"cmpb|movzb|ldrb", line))
    assert any(re.match(r"j(e|ne) |cbn?z\t", line) for line in after_load[:2])
    assert not [line for line in code if re.match(r"cmov|set|sbb|adc|csel|csinc|cinc", line)]


@pytest.mark.parametrize("arch", ["native", "aarch64"])
def test_the_bandwidth_kernels_are_vector_loops_and_no_library_call(arch, tmp_path):
    context = built(short_trial("memory", "copy"), tmp_path, arch)
    for kernel in ("copy", "scale", "add", "triad"):
        code = "\n".join(instructions(context, arch, kernel))
        assert re.search(r"%[yz]mm|up[ds] |\bq\d+,|\bz\d+\.d", code), code
        assert "<mem" not in code


@pytest.mark.parametrize("arch", ["native", "aarch64"])
def test_streaming_stores_are_in_the_binary_and_write_every_element(arch, tmp_path):
    program = built(short_trial("memory", "copy"), tmp_path, arch).prepared
    for kernel in ("copy", "scale", "add", "triad"):
        # This size leaves each worker a tail that fills no vector.
        context = trial_of("memory", kernel, HOST, duration=1, size=1_000_024, stores="streaming")
        context = replace(context, prepared=program)
        assert re.search(r"movntpd|stnp", "\n".join(instructions(context, arch, f"streaming_{kernel}")))
        assert not re.search(r"movnt|stnp", "\n".join(instructions(context, arch, kernel)))
        assert measure(context, arch)[1]["result"] == "passed"


def test_the_clocks_chain_is_not_folded(tmp_path):
    for arch in ("native", "aarch64"):
        code = instructions(built(short_trial("cpu", "clock"), tmp_path, arch), arch, "step")
        assert sum(bool(re.match(r"add +%r\w+,%r\w+$|add\tx\d+, x\d+, x\d+$", line)) for line in code) == 100


def test_primes_agree_with_sysbenchs_own_rate():
    context = trial_of("cpu", "primes", HOST, duration=2)
    suite = catalogue.suite("cpu")
    workload = suite.workload(context)
    text = output(*workload.loads["sut1"].commands[0].argv)
    outcome = suite.parse(context, workload, raw_of(context, text))
    own = float(re.search(r"events per second: +([\d.]+)", text)[1])
    assert outcome.metrics["events"].value == pytest.approx(own, rel=0.01)
    assert outcome.series["events"]["values"]
    assert outcome.tool["version"].startswith("1.")


def test_more_memory_than_is_available_is_refused_before_any_is_taken(tmp_path):
    path = built(short_trial("memory", "copy"), tmp_path).prepared["path"]
    command = [
        path,
        "kernel=copy",
        "stores=cached",
        "node=local",
        "huge_pages=no",
        f"cpus={CPUS[0]}",
        "seconds=1",
        "warmup=0",
    ]
    done = subprocess.run([*command, f"size={2**50}"], capture_output=True, text=True)
    assert (done.returncode, "are available. Lower size." in done.stderr) == (1, True)
    assert json.loads(output(*command, "size=4096"))["huge_page_share"] == 0


@pytest.mark.parametrize(("suite", "case"), [("cpu", "syscall"), ("memory", "latency")])
def test_a_rehearsal_expects_the_command_of_the_real_build(suite, case, tmp_path, monkeypatch):
    monkeypatch.setattr(native, "BUILDS", tmp_path)
    context, suite = short_trial(suite, case), catalogue.suite(suite)
    answers = native.prepare(suite.preparation(context).call.arguments), suite.expected_preparation(context)
    real, rehearsed = (suite.workload(replace(context, prepared=answer)).loads for answer in answers)
    assert real == rehearsed


def test_a_failed_build_names_the_compilers_complaint(tmp_path):
    with pytest.raises(SampleError, match=r"(?s)could not build broken\.c.*undeclared"):
        build(Probe(), tmp_path, "broken", {"broken.c": "int main(void) { return x; }"}, [])
