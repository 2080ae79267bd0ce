import shlex

import pytest
from ansible.parsing.dataloader import DataLoader

from plugins.plugin_utils.report.recommendation import variants_headline
from plugins.plugin_utils.report.text import terminal_summary
from plugins.plugin_utils.report.variants import inventory_lines
from tests.fixtures.report.points import reported
from tests.fixtures.report.synthetic import repeats


def schedulers(depths=(1, 32), **levels):
    return [
        item
        for name, level in levels.items()
        for depth in depths
        for item in repeats(level, params={"iodepth": depth, "bs": "4k"}, variant={"kernel_io_scheduler": name})
    ]


def ranked(samples, **options):
    (ranking,) = reported(samples, **options).variant_rankings
    return ranking


def test_the_best_variant_comes_as_inventory_lines_with_a_confirming_run():
    samples = schedulers(bfq=100, kyber=120, none=150, stock=90)
    best = ranked(samples)
    assert [name.partition("=")[2] for name in best.ranking.order] == ["none", "kyber", "bfq", "stock"]
    assert variants_headline(best, False).startswith("kernel_io_scheduler=none is the best, +66.7% against kernel_io")
    assert best.inventory_lines == "kernel_io_scheduler: none"
    assert DataLoader().load(shlex.split(best.confirming_command)[-1])["benchmark_plan"] == [
        {
            "suite": "fio",
            "case": "randread_4k",
            "params": {"bs": "4k"},
            "sweep": {"iodepth": [1, 32]},
            "vary": {"kernel_io_scheduler": ["stock", "none", "kyber"]},
        }
    ]
    assert f"Confirm it with a new run before you rely on it:\n{best.confirming_command}" in terminal_summary(
        reported(samples)
    )


def test_the_baseline_is_kept_when_nothing_is_clearly_better():
    best = ranked(schedulers(stock=100, none=102, bfq=50))
    assert (best.inventory_lines, best.confirming_command) == ("kernel_io_scheduler: stock", None)
    assert variants_headline(best, True).startswith("Keep kernel_io_scheduler=stock on sut1: it cannot be told apart")


def test_one_of_two_was_not_picked_among_many():
    assert ranked(schedulers(stock=100, none=150)).confirming_command is None


def test_variants_that_share_too_few_points_have_no_best():
    best = ranked(schedulers(stock=100, none=150) + schedulers((2, 4, 8), none=150))
    assert (best.best, best.inventory_lines) == (None, None)


def test_other_variables_and_other_hosts_are_ranked_apart():
    web = [it for on in (True, False) for it in repeats(100, suite="wrk", variant={"nginx_sendfile": on})]
    samples = schedulers(stock=100, none=150) + web
    found = reported(samples + [{**it, "host": "sut2"} for it in samples]).variant_rankings
    assert [(it.system.label, len(it.variants)) for it in found] == [("sut1", 2)] * 2 + [("sut2", 2)] * 2


def test_a_part_of_a_variable_says_that_it_is_one():
    variant = {"kernel_thp": "no", "kernel_sysctl.vm.swappiness": 1, "storage_pools.data.layout": "raid0"}
    assert inventory_lines(variant).splitlines() == [
        'kernel_thp: "no"',
        "# Add to the keys that kernel_sysctl has:",
        "kernel_sysctl:",
        "  vm.swappiness: 1",
        "# Change in the pool that you have:",
        "storage_pools:",
        "- name: data",
        "  layout: raid0",
    ]


@pytest.mark.parametrize("text", ["it's $(id)", "{{ 7 * 7 }}", "a\nb", "1:30"])
def test_text_stays_text_in_the_command(text):
    samples = [it for level in (1, 2, 3) for it in repeats(level, params={"path": text}, variant={"x": level})]
    command = ranked(samples).confirming_command
    (entry,) = DataLoader().load(shlex.split(command)[-1])["benchmark_plan"]
    assert (entry["params"]["path"], "!unsafe" in command, "\n" in command) == (text, "{{" in text, False)
