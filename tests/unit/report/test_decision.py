import itertools
import json

import pytest

from plugins.plugin_utils.core.errors import LabError
from plugins.plugin_utils.report.decision_record import decision_record
from plugins.plugin_utils.report.exports import comparison_document, summary_document
from tests.fixtures.report.points import compared, compared_by_name, reported, run_of
from tests.fixtures.report.schemas import violations
from tests.fixtures.report.synthetic import host_record, repeats


def server(fio=100, wrk=100, sysbench=100, noise=0.005, **fields):
    levels = {"fio": fio, "wrk": wrk, "sysbench": sysbench}
    return [
        it for suite in levels if levels[suite] for it in repeats(levels[suite], noise=noise, suite=suite, **fields)
    ]


def decided(options=None, **servers):
    return decision_record(compared_by_name({name: [it] for name, it in servers.items()}, **(options or {})))


def ranks(decision):
    return {it["name"]: it["rank"] for it in decision["ranking"]}


def score(decision, name):
    return next(it["score"] for it in decision["ranking"] if it["name"] == name)


def test_the_score_is_the_geometric_mean_of_the_ratios():
    decision = decided(a=server(), b=server(200, 400, 100))
    assert (decision["winner"], score(decision, "a"), score(decision, "b")) == ("b", 1, pytest.approx(2))
    assert decision["recommendation"].startswith("Buy b: it performs best, +100.0% against a (+9")


def test_a_lower_latency_is_a_gain():
    decision = decided(a=repeats(4, better="lower"), b=repeats(2, better="lower"))
    assert (decision["winner"], score(decision, "b")) == ("b", pytest.approx(2))


def test_the_candidates_are_compared_with_each_other_and_equals_share_a_rank():
    decision = decided(a=server(), b=server(130, 130, 130), c=server(131, 131, 131), d=server(80, 80, 80))
    assert (decision["winner"], ranks(decision)) == (None, {"c": 1, "b": 1, "a": 3, "d": 4})
    assert [(it["name"], it["against"], it["verdict"]) for it in decision["pairs"][:2]] == [
        ("c", "b", "equivalent"),
        ("c", "a", "better"),
    ]
    assert len(decision["pairs"]) == 6
    assert "c and b cannot be told apart" in decision["recommendation"]


def test_a_lead_that_the_noise_could_explain_is_none():
    assert ranks(decided(a=server(noise=0.3), b=server(112, 112, 112, noise=0.3))) == {"b": 1, "a": 1}


def test_the_ranking_does_not_depend_on_the_baseline():
    servers = {"a": server(), "b": server(150, 90, 93), "c": server(70, 130, 113, noise=0.04), "d": server(60)}
    found = [decided(**{name: servers[name] for name in order}) for order in itertools.permutations(servers)]
    assert len({(str(ranks(it)), it["recommendation"]) for it in found}) == 1
    assert len(set(ranks(found[0]).values())) > 1


def test_the_length_of_a_sweep_does_not_move_the_score():
    def sweep(level):
        return [it for depth in range(20) for it in repeats(level, params={"iodepth": depth})]

    short = decided(a=server(), b=server(80, 130, 130))
    long = decided(a=server() + sweep(100), b=server(80, 130, 130) + sweep(80))
    assert (long["winner"], score(long, "b")) == ("b", pytest.approx(score(short, "b")))


def test_weights_go_to_suites_and_to_cases_within_their_suite():
    a, b = (server(it) + repeats(commit, case="commit_4k") for it, commit in ((100, 100), (200, 50)))
    decision = decided({"weights": {"sysbench": 5, "fio": 3, "wrk": 2, "fio.commit_4k": 4}}, a=a, b=b)
    shares = {it["area"]: it["share"] for it in decision["areas"]}
    assert [shares[it] for it in ("sysbench", "fio", "fio.commit_4k")] == pytest.approx([0.5, 0.3, 0.24])
    assert score(decision, "b") == pytest.approx(2**0.06 * 0.5**0.24)


def test_what_weighs_nothing_is_not_missed():
    decision = decided({"weights": {"fio": 0, "wrk": 0}}, a=server(), b=server(None, None, 120))
    assert (decision["winner"], decision["left_out_share"]) == ("b", 0)


@pytest.mark.parametrize(
    ("weights", "message"),
    [({"fiio": 2}, 'Did you mean "fio"'), ({"fio.randread_4kk": 2}, "fio.randread_4k"), ({"fio": 0}, "the weight 0")],
)
def test_weights_that_cannot_be_meant_become_a_note(weights, message):
    analysis = reported(repeats(1, host="a") + repeats(2, host="b"), weights=weights)
    assert (message in analysis.caveats[0], analysis.decision.ranking.winner) == (True, "b")


def test_a_weight_on_what_nobody_measured_is_left_out():
    decision = decided({"weights": {"tpcc": 7}}, a=server(), b=server(200))
    assert (decision["winner"], decision["left_out_share"]) == (None, pytest.approx(0.7))


def test_the_weights_that_a_run_began_with_count_and_others_are_pointed_out():
    runs = run_of(server(), "a", {"weights": {"fio": 9}}), run_of(server(150, 70, 70), "b")
    assert decision_record(compared(*runs))["winner"] == "b"
    changed = decision_record(compared(*runs, weights={"wrk": 2}))
    assert changed["winner"] == "a"
    assert changed["caveats"][0] == "These are not the weights that were fixed before the results (fio=9)."


HELD = {"work": {"load": "remote"}, "limit": {"resource": "link", "evidence": "full"}}


@pytest.mark.parametrize(
    ("storage", "cause"),
    [
        ([], "not measured"),
        (repeats(900, n=3), "fewer than 5 repeats"),
        (repeats(900, status="invalid"), "too many rejected samples"),
        (repeats(900, work={"method": 2}), "measured by different methods"),
        (repeats(900, work={"engine": "psync"}), "unlike work"),
        (repeats(900, unit="B/s"), "unlike metrics"),
        (repeats(900, **HELD), "held by the link"),
        (repeats(0), "a value of zero or less"),
    ],
)
def test_a_point_counts_only_if_it_is_comparable_on_all_sides(storage, cause):
    a, b = server(work={"engine": "libaio"}), server(500, 110, 110)
    decision = decided(a=a, b=b, c=server(None, 130, 130) + storage)
    assert (decision["winner"], score(decision, "b")) == ("c", pytest.approx(1.1))
    assert [(it["cause"], it["share"]) for it in decision["left_out"]] == [(cause, pytest.approx(1 / 3))]
    assert decision["caveats"][0].startswith(f"Left out of the score: {cause}")
    assert "(33% of the weight)" in decision["caveats"][0]


def test_with_too_much_left_out_there_is_no_winner():
    decision = decided(a=server(), b=server(None, None, 200))
    assert (decision["winner"], ranks(decision)) == (None, {"b": 1, "a": 2})
    assert decision["recommendation"] == "No winner: 67% of the weight is not comparable on all servers."


def test_a_quick_run_says_why_it_ranks_nothing():
    decision = decided(a=server(n=3), b=server(200, n=3))
    assert (decision["winner"], decision["ranking"]) == (None, [])
    assert "fewer than 5 repeats" in decision["recommendation"]


def test_hosts_that_did_different_work_are_no_rivals():
    assert reported(repeats(1, host="db") + repeats(1, host="web", suite="wrk")).decision is None
    assert reported(server()).decision is None


@pytest.mark.parametrize("order", ["abc", "cab"])
def test_a_missed_threshold_rules_a_server_out_also_the_baseline(order):
    servers = {"a": server(), "b": server(120, 120, 120), "c": server(50, 400, 400)}
    decision = decided({"thresholds": [{"suite": "fio", "min": 90}]}, **{name: servers[name] for name in order})
    assert (decision["winner"], ranks(decision)) == ("b", {"b": 1, "a": 2, "c": None})
    assert decision["caveats"][0].startswith("c is ruled out by fio randread_4k (iops is 49.8 to 50.2/s")


@pytest.mark.parametrize(
    ("least", "winner", "sentence"),
    [(150, "b", "the only server that meets"), (500, None, "no server was shown to meet")],
)
def test_requirements_that_few_or_none_meet(least, winner, sentence):
    decision = decided({"thresholds": [{"suite": "fio", "min": least}]}, a=server(100, 900), b=server(200))
    assert (decision["winner"], sentence in decision["recommendation"]) == (winner, True)


def test_a_requirement_that_selects_nothing_is_pointed_out():
    decision = decided({"thresholds": [{"suite": "tpcc", "min": 1}]}, a=server(), b=server(200))
    assert decision["caveats"][0].startswith("A requirement was not tested")


def test_at_each_tipping_point_the_rival_draws_level():
    servers = {
        "a": server() + repeats(100, case="commit_4k"),
        "b": server(300, 90, 120) + repeats(40, case="commit_4k"),
        "c": server(70, 130, 80) + repeats(90, case="commit_4k"),
    }
    weights = {"sysbench": 2, "fio.randread_4k": 3}
    found = decided({"weights": weights}, **servers)["tipping_points"]
    assert {it["area"] for it in found} == {"wrk", "fio.commit_4k", "fio.randread_4k"}
    for it in found:
        moved = decided({"weights": {**weights, it["area"]: it["needed"]}}, **servers)
        assert score(moved, it["rival"]) == pytest.approx(score(moved, "b"))
        assert max(entry["score"] for entry in moved["ranking"]) == pytest.approx(score(moved, "b"))


def test_a_server_that_wins_everywhere_has_no_tipping_point():
    assert decided(a=server(), b=server(110, 120, 130))["tipping_points"] == []


def test_a_lead_that_rests_on_suspect_samples_says_so_first():
    decision = decided(a=server(), b=repeats(300, status="suspect") + server(None, 90, 90))
    assert (decision["winner"], decision["suspect_share"]) == ("b", pytest.approx(1 / 3))
    assert decision["caveats"][0] == "Without the points that have suspect samples, first place goes to a."


@pytest.mark.parametrize(("change", "share"), [({}, 0), ({"fio": "3.41"}, 1 / 3), ({"governor": "powersave"}, 1)])
def test_an_accidental_difference_counts_for_the_points_that_it_can_move(change, share):
    records = host_record("sut1"), host_record("sut1", 64, **change)
    runs = [run_of(server(level), name, hosts=[it]) for name, level, it in zip("ab", (100, 200), records)]
    decision = decision_record(compared(*runs))
    assert decision["accidental_share"] == pytest.approx(share)
    assert decision["caveats"][0].startswith("More than the hardware differed") == bool(change)


def test_without_host_records_accidental_differences_are_unknown():
    assert decided(a=server(), b=server(200))["accidental_share"] is None


MONEY = {"prices": {"a": "10,000", "b": "20k"}, "watts": {"a": "1 kW", "b": 250}, "energy_price": "0,20", "years": 4}


def test_money():
    decision = decided(MONEY, a=server(), b=server(150, 150, 150))
    b, a = decision["ranking"]
    assert (a["energy"], a["energy_cost"], a["total_cost"]) == pytest.approx((35064, 7012.8, 17012.8))
    values = [b[f"per_{measure}"] for measure in ("price", "energy", "total_cost")]
    assert [it["score"] for it in values] == pytest.approx([0.75, 6, 1.5 * 17012.8 / 21753.2])
    assert [it["rank"] for it in values] == [2, 1, 1]
    assert values[0]["interval"] == pytest.approx([end / 2 for end in b["interval"]])
    assert decision["recommendation"].endswith("and gives most for its total cost.")


@pytest.mark.parametrize(
    ("level", "noise", "prices", "sentence"),
    [
        (
            150,
            0,
            {"a": 1, "b": 2},
            "Buy b for performance, +50.0% against a (+50.0% to +50.0%); or a for value, +33.3%",
        ),
        (150, 0, {"a": 2, "b": 3}, "and none gives clearly more for its price."),
        (150, 0, {"a": 1}, "Buy b: it performs best, +50.0% against a (+50.0% to +50.0%)."),
        (102, 0, {"a": 1, "b": 2}, "Buy a for its lower price: b and a cannot be told apart in performance."),
        (102, 0, {"a": 2, "b": 2}, "b and a cost the same."),
        (130, 0.5, {"a": 99, "b": 100}, "too uncertain to let the price decide."),
    ],
)
def test_the_recommendation_with_prices(level, noise, prices, sentence):
    decision = decided({"prices": prices}, a=server(noise=noise), b=server(level, level, level, noise=noise))
    assert sentence in decision["recommendation"]


def test_prices_may_name_servers_that_are_measured_elsewhere():
    assert reported(server(), prices={"sut1": 5, "vendor_b": 7}).costs["sut1"].price == 5
    analysis = compared_by_name({"a": [server()], "b": [server()]}, watts={"a": 1, "bb": 2})
    assert "compare_watts names bb, which was not measured." in analysis.caveats


def days(*levels, **fields):
    return [server(level, level, level, **fields) for level in levels]


def test_the_interval_includes_the_variation_between_runs():
    steady = compared_by_name({"a": days(100, 100, 100), "b": days(110, 110, 110)})
    drifting = compared_by_name({"a": days(90, 100, 111), "b": days(99, 110, 122)})
    assert (steady.decision.ranking.winner, drifting.decision.ranking.winner) == ("b", None)
    assert {it.verdict for it in steady.contests[0].comparisons} == {"better"}
    assert {it.reason for it in drifting.contests[0].comparisons} == {
        "the interval crosses the 5% margin; more runs would narrow it"
    }
    assert steady.caveats == []
    assert [system.label for system in steady.systems[:2]] == ["a (a1)", "a (a2)"]


def test_a_side_with_one_run_is_taken_to_vary_like_the_others():
    analysis = compared_by_name({"a": days(90, 100, 111), "b": days(130), "c": days(100)})
    assert analysis.decision.ranking.ratio("b", "c").interval[0] < 1
    assert analysis.caveats == ["b, c: one run only, so it is taken to vary from day to day as the others do."]


def test_runs_of_different_points_add_up_and_do_not_pass_for_two_days():
    analysis = compared_by_name({"a": [server()], "b": [server(200, None, None), server(None, 200, 200)]})
    assert (analysis.decision.ranking.winner, analysis.decision.ranking.left_out) == ("b", [])
    assert "leave out day-to-day variation" in analysis.caveats[0]


def test_a_spoilt_run_is_left_out_of_its_server():
    analysis = compared_by_name({"a": days(100, 100), "b": [*days(200, 200), *days(1, status="invalid")]})
    assert analysis.decision.ranking.ratio("b", "a").centre == pytest.approx(2)


def test_a_requirement_must_hold_in_every_run():
    analysis = compared_by_name({"a": days(100, 100), "b": days(300, 80)}, thresholds=[{"min": 90}])
    assert {it.subject.partition(":")[0] for it in analysis.decision.unmet["b"]} == {"b (b2)"}


def test_a_copy_of_a_run_is_not_a_second_day():
    with pytest.raises(LabError, match="One run must not count as two"):
        compared_by_name({"a": days(100, 100, started="2030-01-01T00:00:00Z"), "b": days(100)})


def test_the_documents_follow_their_schemas():
    options = {**MONEY, "thresholds": [{"min": 90}]}
    several = compared_by_name({"a": days(100, 101), "b": days(150), "c": [server(50, None)]}, **options)
    assert violations("comparison", json.loads(json.dumps(comparison_document(several)))) == []
    variants = [it for level in (1, 2, 3) for host in "ab" for it in repeats(level, host=host, variant={"x": level})]
    assert violations("summary", json.loads(json.dumps(summary_document(reported(variants))))) == []
