import csv
import json
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from plugins.plugin_utils.core.errors import LabError
from plugins.plugin_utils.core.variables import Variables
from plugins.plugin_utils.report import publish
from plugins.plugin_utils.report.charts import choose_charts
from plugins.plugin_utils.report.text import terminal_summary
from tests.fixtures.report.pages import Page, report
from tests.fixtures.report.schemas import run_folder_violations, violations
from tests.fixtures.report.synthetic import full_sample, host_record, metric, repeats, sample, vendor_samples, write_run

HOSTILE = '=1+1<script>alert(1)</script><img src=x>"|[a](http://b) $\\frac{$ {{ 7*7 }} \x1b[2J\n# _日本_\ud800'


@pytest.fixture(scope="module")
def vendors(tmp_path_factory):
    samples = [*vendor_samples("old", 32, 900e3, 80e-6), *vendor_samples("new", 48, 1250e3, 95e-6)]
    check = {
        "name": "device_bytes",
        "status": "invalid",
        "observed": 0.12,
        "limit": 0.9,
        "advice": "Use a larger file.",
    }
    samples[3].update(status="invalid", reason="The file fitted in a cache.", checks=[check])
    hosts = [host_record("old"), host_record("new", 48, governor="powersave")]
    hosts[1]["findings"] = [{"name": "slow DIMMs", "evidence": "2100 of 2933 MT/s", "remedy": "Reseat them."}]
    folder = write_run(tmp_path_factory.mktemp("vendors"), samples, {"hosts": ["old", "new"]}, hosts)
    return report(folder, p99_limit="500us", prices={"old": 9000, "new": 14000}, thresholds=[{"min": 1}])


def test_the_page_has_the_answer_first_and_then_all_the_evidence(vendors):
    text = Page(vendors.files["report.html"].decode()).text
    expected = [
        "Buy new",
        "The machines",
        "Before you rely on it",
        "powersave",
        "Best throughput with p99 at most 500 µs",
        "Scaling with iodepth",
        "Latency against throughput",
        "Latency by percentile",
        "iops over time",
        "CPU node against memory node",
        "counted 50% of the time",
        "cache-misses: not supported",
        "The file fitted in a cache.",
        "Use a larger file.",
        "Reseat them.",
        "unknown (dmidecode is not installed)",
        "fio --iodepth=256 --runtime=30s",
    ]
    places = [text.index(item) for item in expected]
    assert places == sorted(places)


def test_the_page_fetches_nothing_and_its_links_lead_somewhere(vendors):
    html = vendors.files["report.html"].decode()
    page = Page(html)
    ids = [value for name, value in page.attributes if name == "id"]
    links = {value for name, value in page.attributes if name in ("href", "src", "xlink:href")}
    assert "://" not in html
    assert len(ids) == len(set(ids))
    assert links <= {f"#{name}" for name in ids}
    assert page.tags.count("svg") == page.tags.count("figure") == 12


def test_charts_hold_the_measured_values(vendors):
    charts, _ = choose_charts(vendors.analysis)
    scaling, heat = charts["fio randread_4k"][0], charts["memory triad"][0]
    assert [line.label for line in scaling.lines] == ["old", "new"]
    assert [mark.x for mark in scaling.lines[0].marks] == [1, 4, 16, 64, 256]
    assert scaling.lines[0].marks[0].y == pytest.approx(1 / 80e-6, rel=0.02)
    assert all(mark.interval[0] < mark.y < mark.interval[1] for mark in scaling.lines[0].marks)
    assert [[round(mark.y / 32e9) for mark in line.marks] for line in heat.lines] == [[3, 1], [1, 3]]


def test_every_case_gets_a_chart_before_any_gets_two(vendors, tmp_path):
    publication = report(vendors.folder, output=tmp_path, max_charts=3)
    assert [len(charts) for charts in choose_charts(publication.analysis)[0].values()] == [1, 1, 1]
    assert "raise report_max_charts" in (tmp_path / "report.html").read_text()


def test_the_files_follow_their_schemas(vendors):
    assert run_folder_violations(vendors.folder) == []
    variables = {"compare_baseline": vendors.folder, "compare_candidate": vendors.folder, "compare_max_charts": 0}
    document = json.loads(publish.compare(Variables(variables)).files["comparison.json"])
    assert violations("comparison", document) == []
    assert violations("summary", document)


def test_the_csv_has_every_sample_with_its_exact_value(vendors):
    rows = list(csv.DictReader((vendors.folder / "samples.csv").open()))
    lines = [json.loads(line) for line in (vendors.folder / "samples.jsonl").open()]
    assert len(rows) == len(lines)
    assert float(rows[0]["iops (1/s)"]) == lines[0]["metrics"]["iops"]["value"]
    assert (rows[3]["status"], rows[3]["params.iodepth"], rows[3]["bandwidth (B/s)"]) == ("invalid", "64", "")


def test_text_from_hosts_and_users_stays_text(tmp_path):
    rng = random.Random(1)
    names = {"suite": HOSTILE, "case": HOSTILE, "primary": HOSTILE, "variant": {HOSTILE: HOSTILE}}
    samples = [
        full_sample(rng, 1000, depth, host=host, repeat=n, params={"iodepth": depth, HOSTILE: HOSTILE}, **names)
        for host in (HOSTILE, "_b")
        for depth in (1, 2)
        for n in range(5)
    ]
    samples += [sample(host=HOSTILE, params={"x": x}, metrics={"iops": metric(-1, HOSTILE)}) for x in (HOSTILE, "@a")]
    samples[0].update(status="failed", reason=HOSTILE)
    record = {"hardware": {HOSTILE: HOSTILE}, "findings": [{"name": HOSTILE}], "settings": [{"name": HOSTILE}]}
    write_run(tmp_path, samples, {"run": HOSTILE, "lost": {HOSTILE: HOSTILE}}, [{"host": "_b", **record}])
    publication = report(tmp_path, gate=True)

    page = Page((tmp_path / "report.html").read_text())
    assert "svg" in page.tags
    assert not {"script", "img"} & set(page.tags)
    assert '<script>alert(1)</script><img src=x>"|[a](http://b) $\\frac{$ {{ 7*7 }}' in page.text
    ticket = Page(MarkdownIt("commonmark").enable("table").render((tmp_path / "summary.md").read_text()))
    assert not {"script", "img", "a", "em"} & set(ticket.tags)
    assert '<img src=x>"|[a](http://b)' in ticket.text
    assert ticket.tags.count("h1") == 1
    cells = [cell for row in csv.reader((tmp_path / "samples.csv").open(encoding="utf-8-sig")) for cell in row]
    assert {cell for cell in cells if cell.startswith(("=", "+", "-", "@"))} == {"-1.0"}
    assert "\x1b" not in terminal_summary(publication.analysis)


ANYTHING = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=3),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(
            st.sampled_from(["value", "values", "name", "status", "argv", "sut1", "version", "x"]), inner, max_size=3
        )
    ),
    max_leaves=6,
)
OPTIONAL = [
    "reason",
    "work",
    "cores",
    "checks",
    "limit",
    "counters",
    "series",
    "telemetry",
    "tool",
    "commands",
    "raw",
    "resolved",
    "details",
]
INFO = ["run", "state", "experiment", "plan", "versions", "hosts", "expected", "lost", "skipped", "notes", "timing"]


def junk(names):
    return st.fixed_dictionaries(dict.fromkeys(names, ANYTHING))


@settings(max_examples=25, deadline=None, derandomize=True)
@given(junk(OPTIONAL), junk(INFO), junk(["hardware", "software", "settings", "findings"]), ANYTHING)
def test_nonsense_in_optional_fields_never_stops_a_report(tmp_path_factory, optional, info, record, value):
    fields = {"status": "suspect", "params": {"x": value}, **optional}
    samples = repeats(100, 5, host="sut1", **fields) + repeats(200, 5, host="sut2", **fields)
    folder = write_run(
        tmp_path_factory.mktemp("junk"), samples, info, [{"host": "sut1", **record}, host_record("sut2")]
    )
    report(folder, gate=True)
    summary = json.loads((folder / "summary.json").read_text())
    assert [point["metrics"]["iops"]["n"] for point in summary["points"]] == [5, 5]


def test_the_page_shows_each_drives_share_and_where_threads_wait(tmp_path):
    waiting = {"name": "kworker/uN:N", "state": "D", "wait_channel": "folio_wait_bit", "threads": 1.5}
    evidence = {
        "limit": {"resource": "drive"},
        "details": {"member_share": {"nvme1n1": 0.9, "nvme2n1": 0.1, HOSTILE: "much"}},
        "telemetry": {"sut1": {"thread_states": [waiting, {"name": HOSTILE}]}},
    }
    report(write_run(tmp_path, [sample(host="sut1", **evidence)]))
    page = Page((tmp_path / "report.html").read_text())
    assert "nvme1n1 90%\nnvme2n1 10%" in page.text
    assert "1.5 kworker/uN:N blocked in folio_wait_bit" in page.text
    assert "script" not in page.tags


@pytest.mark.parametrize("samples", [[], [sample(status="failed", primary=None, metrics={})]])
def test_a_run_without_a_usable_sample_says_so(tmp_path, samples):
    report(write_run(tmp_path, samples))
    assert "No usable sample was recorded" in (tmp_path / "report.html").read_text()


@pytest.mark.parametrize("values", [(0, 0), (0, 5), (-3, -1), (1e-30, 1e30)])
def test_odd_values_can_be_charted(tmp_path, values):
    samples = [
        sample(
            repeat=n,
            params={"iodepth": depth},
            metrics={"iops": metric(value), "latency_p99": metric(value, "s", "lower")},
        )
        for depth in (0, 1000)
        for n, value in enumerate(values)
    ]
    assert b"<svg" in report(write_run(tmp_path, samples), p99_limit="1ms").files["report.html"]


def test_another_runs_report_is_never_overwritten(tmp_path):
    one, other = write_run(tmp_path / "one", [sample()]), write_run(tmp_path / "other", [sample()])
    with pytest.raises(LabError, match=r"compare_output: .* is a run folder"):
        publish.compare(Variables({"compare_baseline": one, "compare_candidate": other, "compare_output": other}))
    with pytest.raises(LabError, match=r"report_output: .* is a run folder"):
        report(one, output=other)


def test_a_link_in_a_received_folder_is_replaced_and_not_followed(tmp_path):
    folder, precious = write_run(tmp_path / "run", [sample()]), tmp_path / "precious"
    precious.write_text("mine")
    (folder / "report.html").symlink_to(precious)
    report(folder)
    assert precious.read_text() == "mine"


def test_a_folder_that_cannot_be_written_is_named(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(LabError, match=r"Cannot write to .*file.*report_output"):
        report(write_run(tmp_path / "run", [sample()]), output=tmp_path / "file")
