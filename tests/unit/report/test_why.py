"""Made-up servers whose figures obey the identity that the factors rest on."""

import json
import math
import random

import pytest

from plugins.plugin_utils.report import why
from plugins.plugin_utils.report.text import terminal_summary
from tests.fixtures.report.pages import Page, report
from tests.fixtures.report.points import compared_by_name, reported
from tests.fixtures.report.schemas import violations
from tests.fixtures.report.synthetic import metric, sample, write_run

USUAL = {"busy": 64, "clock": 3e9, "ipc": 1.5, "instructions": 60_000}


def measured(host, counts=("cycles", "ipc"), limit="server CPU", system=0.5, more=None, seed=0, **levels):
    rng, samples = random.Random(f"{host}{seed}"), []
    for repeat in range(1, 11):
        busy, clock, ipc, instructions = (it * rng.lognormvariate(0, 0.01) for it in {**USUAL, **levels}.values())
        rate = busy * clock * ipc / instructions
        known = {"requests": metric(rate), "busy_cpus": metric(busy, "1", "lower")}
        for mode, share in (("user", 1 - system), ("system", system)):
            known[f"{mode}_time_per_operation"] = metric(share * busy / rate, "s", "lower")
        if "cycles" in counts:
            known |= {"cpu_clock": metric(clock, "Hz"), "cycles_per_operation": metric(instructions / ipc, "1")}
        known |= {"ipc": metric(ipc, "1")} if "ipc" in counts else {}
        fields = {"host": host, "suite": "wrk", "case": "keepalive", "primary": "requests", "repeat": repeat}
        samples.append(sample(**fields, metrics=known | (more or {}), operations=rate, limit={"resource": limit}))
    return samples


def host(name, model="AMD EPYC 9654", architecture="x86_64", **settings):
    applied = [{"name": key.replace("_", ".", 1), "wanted": it, "status": "applied"} for key, it in settings.items()]
    return {"host": name, "hardware": {"cpu": {"model": model, "architecture": architecture}}, "settings": applied}


def explained(slow, fast=None, hosts=None):
    analysis = reported((fast or measured("a")) + slow, hosts=hosts or [host("a"), host("b")])
    return analysis.explanations[0][0]


@pytest.mark.parametrize(
    ("levels", "cause", "words"),
    [
        ({"busy": 32}, "busy_cpus", "b is slower mainly because fewer CPUs were busy (3"),
        ({"clock": 2e9}, "clock", "its clock was lower (1.99 GHz against 3.01 GHz)"),
        ({"ipc": 1.0, "clock": 3.3e9}, "ipc", "it ran fewer instructions in a cycle"),
        ({"instructions": 90_000, "system": 0.65}, "instructions_per_operation", "the extra time is system time"),
        ({"busy": 54, "clock": 2.6e9, "ipc": 1.3}, "busy_cpus", "b is slower partly because"),
    ],
)
def test_the_largest_factor_is_named_and_all_multiply_to_the_ratio(levels, cause, words):
    found = explained(measured("b", **levels))
    assert (found.cause, words in found.sentence) == (cause, True), found.sentence
    assert math.prod(it.gain for it in found.split.factors) == pytest.approx(found.comparison.ratio, rel=1e-9)


@pytest.mark.parametrize(
    ("counts", "architecture", "names"),
    [
        (("cycles", "ipc"), "x86_64", ["busy_cpus", "clock", "ipc", "instructions_per_operation"]),
        (("cycles", "ipc"), "aarch64", ["busy_cpus", "clock", "cycles_per_operation"]),
        (("cycles",), "x86_64", ["busy_cpus", "clock", "cycles_per_operation"]),
        ((), "x86_64", ["busy_cpus", "cpu_time_per_operation"]),
    ],
)
def test_the_split_is_as_fine_as_both_sides_allow(counts, architecture, names):
    found = explained(measured("b", counts, ipc=1.0), hosts=[host("a"), host("b", architecture=architecture)])
    assert [it.name for it in found.split.factors] == names


def test_a_clock_that_is_not_that_of_the_cycles_is_no_factor():
    found = explained(measured("b", busy=32, more={"cpu_clock": metric(2e9, "Hz")}))
    assert [it.name for it in found.split.factors] == ["busy_cpus", "cpu_time_per_operation"]


def test_identical_servers_get_no_cause():
    found = [explained(measured("b", seed=seed), measured("a", seed=seed)) for seed in range(50)]
    assert {(it.cause, it.sentence, len(it.split.factors)) for it in found} == {(None, "", 4)}


@pytest.mark.parametrize(
    ("limit", "cause", "words"),
    [("drive", "drive", "its likely limit was the drive, not the processor"), (None, None, "may be an effect")],
)
def test_idle_cpus_are_no_cause_on_a_server_that_waits(limit, cause, words):
    found = explained(measured("b", limit=limit, busy=32))
    assert (found.cause, words in found.sentence) == (cause, True), found.sentence


def test_a_result_that_does_not_follow_the_operations_is_not_split():
    slow = [{**it, "operations": 4.8e6} for it in measured("b", (), busy=32)]
    assert explained(slow).split is None


def test_only_differences_that_bear_on_the_factor_are_named():
    ours = host("a", kernel_cpu_governor="performance", nginx_sendfile=True, mysql_sync_binlog=1)
    theirs = host("b", kernel_cpu_governor="powersave", nginx_sendfile=False, mysql_sync_binlog=0)
    by_clock, by_code = (
        explained(measured("b", **it), hosts=[ours, theirs]) for it in ({"clock": 2e9}, {"instructions": 9e4})
    )
    assert why.bearing_text(by_clock) == "May bear on it: kernel.cpu_governor (powersave against performance)."
    assert [it.name for it in by_code.bearing] == ["nginx.sendfile"]


def test_over_several_days_the_factors_still_multiply():
    sides = {
        name: [measured("a", seed=day, busy=busy + day) for day in range(3)] for name, busy in (("x", 64), ("y", 30))
    }
    analysis = compared_by_name(sides)
    ((found,),) = analysis.explanations
    assert found.split.gain == pytest.approx(found.comparison.ratio)
    assert "Why:\n  wrk keepalive: y is slower mainly because fewer CPUs were busy" in terminal_summary(analysis)


def test_counters_of_different_makers_never_share_a_column(tmp_path):
    counted = {"counters": {name: {"value": 5, "unit": "1"} for name in ("cycles", "cache-misses")}}
    samples = [{**it, **counted} for name in "ab" for it in measured(name, more={"cache_miss_rate": metric(0.1, "1")})]
    run = write_run(tmp_path, samples, hosts=[host("a"), host("b", "Intel(R) Xeon(R) 6767P")])
    page = report(run).files["report.html"].decode().replace("<wbr>", "")
    for name in ("cache-misses", "cache_miss_rate"):
        assert (f">{name} (AMD)<" in page, f">{name} (Intel)<" in page, f">{name}<" in page) == (True, True, False)
    assert (">cycles<" in page, ">ipc<" in page) == (True, True)


def profiled(folder, stacks, slow=True, event="cycles", **itself):
    fast, other = measured("a"), measured("b", instructions=90_000 if slow else 60_000)
    write_run(folder, fast + other, hosts=[host("a"), host("b")])
    with (folder / "profiles.jsonl").open("w") as lines:
        for first, text in zip((fast[0], other[0]), stacks):
            name = f"{first['host']}.txt"
            (folder / name).write_text(text or "")
            profile = {"event": event, "stacks": text and name, "reason": None if text else "perf is not installed"}
            lines.write(json.dumps({**first, **itself, "repeat": 0, "profile": profile}) + "\n")
    published = report(folder)
    summary = json.loads(published.files["summary.json"])
    assert violations("summary", summary) == []
    return summary["comparisons"][0]["why"]["functions"], published.files["report.html"].decode()


SERVING = "nginx;main;loop;parse 3000\nnginx;main;loop;writev;tcp_sendmsg_[k] 3000\n"
LOGGING = SERVING + "nginx;main;loop;write;ext4_write_[k] 2000\nnginx;main;loop;write;lock_[k] 1000\n"


def test_the_functions_that_differ_most_and_three_graphs(tmp_path):
    functions, page = profiled(tmp_path, (SERVING, LOGGING))
    assert [(it["name"], it["in_kernel"]) for it in functions] == [
        ("write", False),
        ("ext4_write", True),
        ("lock", True),
    ]
    assert (functions[0]["baseline"], functions[0]["candidate"]) == (0, pytest.approx(20e-6 / 3, rel=0.06))
    assert page.count('class="flames"') == 3
    assert '<i class="more4" style="left:33.33%;width:33.33%;--row:3" title="write: ' in page
    assert '<i class="same" style="left:0.0%;width:33.33%;--row:3" title="parse: ' in page


def test_the_speed_of_the_profiled_sample_changes_no_time(tmp_path):
    usual, stray = (profiled(tmp_path / str(it), (SERVING, LOGGING), operations=it)[0] for it in (1e5, 3e4))
    assert usual == stray != []


def test_a_frame_of_a_few_samples_gets_no_colour(tmp_path):
    _functions, page = profiled(tmp_path, ("app;work 400\napp;rare 1\n", "app;work 400\napp;rare 5\n"))
    assert '<i class="same" style="left:0.0%;width:1.23%;--row:1" title="rare: ' in page


def test_without_a_verdict_no_function_is_blamed(tmp_path):
    assert profiled(tmp_path, (SERVING, LOGGING), slow=False)[0] == []


def test_a_functions_name_stays_text_and_a_huge_profile_small(tmp_path):
    name = '"><script>alert(1)</script>{{7*7}}'
    huge = f"app;{name} 90000\n" + "".join(f"app;f{n % 150};{'deep;' * 100}g{n} 9\n" for n in range(6000))
    _functions, page = profiled(tmp_path, (SERVING, huge))
    assert ("<script" in page, name in Page(page).text, len(page) < 250_000) == (False, True, True)


def test_what_a_profile_lacks_is_said(tmp_path):
    text = Page(
        profiled(tmp_path, ("nginx;[nginx] 50\nnginx;write;[kernel]_[k] 50\n", None), event="cpu-clock")[1]
    ).text
    said = (
        "by the CPU clock",
        "kernel's symbols are missing",
        "debug symbols",
        "frame pointers",
        "b: There are no stacks: perf",
    )
    assert [it for it in said if it not in text] == []
