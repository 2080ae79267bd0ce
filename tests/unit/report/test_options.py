import pytest

from plugins.plugin_utils.core.errors import LabError
from plugins.plugin_utils.core.variables import Variables
from plugins.plugin_utils.report.options import quantity, read_options


def options(**given):
    return read_options("report", Variables({f"report_{name}": value for name, value in given.items()}))


@pytest.mark.parametrize(
    ("typed", "amount", "unit"),
    [
        (500000, 5e5, None),
        ("500k", 5e5, None),
        ("1,150,000", 1.15e6, None),
        ("1.15M IOPS", 1.15e6, "1/s"),
        ("1e6", 1e6, None),
        ("6.6 GB/s", 6.6e9, "B/s"),
        ("2GiB/s", 2 * 2**30, "B/s"),
        ("800µs", 8e-4, "s"),
        ("2 ms", 2e-3, "s"),
    ],
)
def test_amounts(typed, amount, unit):
    assert quantity(typed) == (pytest.approx(amount), unit)


@pytest.mark.parametrize("typed", ["5%", "5 %", 5, "5", 0.05, "0.05"])
def test_margins(typed):
    assert options(margin=typed).margin == pytest.approx(0.05)


def test_text_from_the_command_line():
    read = options(gate="false", prices="{a: 12k, b: '9,500'}", thresholds="[{min: 5}]", max_charts="0")
    assert (read.gate, read.prices.by_name, read.max_charts) == (False, {"a": 12000, "b": 9500}, 0)
    assert read.thresholds[0].minimum.amount == 5


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"margin": "-5%"}, "report_margin: .* is out of range"),
        ({"margin": 0.5}, "could mean 0.5% or 50%"),
        ({"margin": "100%"}, "Write a share below 100%"),
        ({"p99_limit": 2}, "report_p99_limit: 2 has no unit"),
        ({"p99_limit": "2 GB/s"}, "is not a time"),
        ({"prices": {"a": "$900"}}, "report_prices.a: .* without the currency"),
        ({"prices": {"a": 0}}, "above zero"),
        ({"thresholds": [{"case": "x"}]}, "needs min, max or both"),
        ({"thresholds": [{"mni": 5}]}, '"mni" is not a known key'),
        ({"thresholds": [{"min": "1,5k"}]}, r"report_thresholds\[0\].min: .* is not an amount"),
        ({"thresholds": [{"min": "10 Gb/s"}]}, "is not an amount"),
        ({"thresholds": [{"metric": "latency_p99", "max": 2}]}, "has no unit"),
    ],
)
def test_refusals_name_the_variable_and_the_cause(given, message):
    with pytest.raises(LabError, match=message):
        options(**given)
