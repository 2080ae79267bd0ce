"""The gate as JUnit XML, in the form that the schema junit-10.xsd of Jenkins's xUnit plugin describes."""

from __future__ import annotations

import re
from collections import Counter
from xml.etree import ElementTree

from .gate import Gate
from .words import one_line

CLASS_NAME = "benchlab.gate"  # a CI server follows a test from build to build by this and its name
_NO_CHARACTERS = re.compile("[\ufffe\uffff]")  # XML forbids them, as it does control characters


def junit_xml(gate: Gate, name: str) -> bytes:
    """One test suite called `name`, with a test case for each condition. It holds no time, so it never varies."""
    counts = {"tests": str(len(gate.conditions)), "failures": str(len(gate.failures)), "errors": "0"}
    root = ElementTree.Element("testsuites", {"name": _text(name), **counts})
    suite = ElementTree.SubElement(root, "testsuite", {"name": _text(name), **counts, "skipped": "0"})
    for condition, unique in zip(gate.conditions, _unique([_text(it.subject) for it in gate.conditions])):
        case, detail = (
            ElementTree.SubElement(suite, "testcase", classname=CLASS_NAME, name=unique),
            _text(condition.detail),
        )
        if condition.passed:
            ElementTree.SubElement(case, "system-out").text = detail
        else:
            ElementTree.SubElement(case, "failure", message=detail, type="not met").text = detail
    ElementTree.indent(root)
    return bytes(ElementTree.tostring(root, encoding="utf-8", xml_declaration=True)) + b"\n"


def _text(text: str) -> str:
    return _NO_CHARACTERS.sub("\ufffd", one_line(text))


def _unique(subjects: list[str]) -> list[str]:
    """Number the later conditions of a subject. Neither an outcome nor a figure is part of a name."""
    taken, last, names = set(subjects), Counter[str](), []
    for subject in subjects:
        last[subject] += 1
        while last[subject] > 1 and f"{subject} ({last[subject]})" in taken:
            last[subject] += 1
        names.append(f"{subject} ({last[subject]})" if last[subject] > 1 else subject)
    return names
