from xml.etree import ElementTree

from hypothesis import example, given
from hypothesis import strategies as st

from plugins.plugin_utils.report.gate import Condition, Gate
from plugins.plugin_utils.report.junit import junit_xml
from tests.fixtures.report.points import reported
from tests.fixtures.report.synthetic import repeats

ANY_TEXT = st.text(st.characters(exclude_categories=()), max_size=8)


def cases(gate, name="run"):
    return ElementTree.fromstring(junit_xml(gate, name)).findall("testsuite/testcase")


def gate_at(centre):
    return reported(repeats(centre), thresholds=[{"min": 500}, {"max": 2000}]).gate


def test_each_condition_is_a_test_case_with_its_evidence():
    gate = gate_at(3000)
    met, missed = cases(gate)

    assert (met.find("failure"), met.findtext("system-out")) == (None, gate.conditions[0].detail)
    assert missed.find("failure").get("message") == missed.findtext("failure") == gate.conditions[1].detail
    for element in (root := ElementTree.fromstring(junit_xml(gate, "run")), root[0]):
        assert [element.get(key) for key in ("name", "tests", "failures", "errors")] == ["run", "2", "1", "0"]


def test_a_test_case_keeps_its_name_in_another_run_with_another_outcome():
    first, second = ([it.attrib for it in cases(gate_at(centre), f"run {centre}")] for centre in (100, 3000))

    assert first == second
    assert first[1]["name"] == first[0]["name"] + " (2)"


def test_markup_stays_text():
    text = "</testcase> ]]> &amp; \"'<!-- µ 東京"
    (case,) = cases(Gate([Condition(text, False, text)]), text)
    assert case.get("name") == case.findtext("failure") == text


@given(st.lists(ANY_TEXT, max_size=6), ANY_TEXT)
@example(["a", "a", "a (2)", "a (2)", "a\n", "a (3)"], "\x00\x1b\ud800\ufffe\uffff")
@example(["\x00", "\x01", "\uffff", "", " "], "")
def test_any_text_gives_well_formed_xml_with_distinct_names(subjects, text):
    found = cases(Gate([Condition(it, False, text) for it in subjects]), text)
    assert len({it.get("name") for it in found}) == len(subjects)
