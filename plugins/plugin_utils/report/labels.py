"""What a report calls suites, cases and entries: as the runs say, else as this release ships them, else by name."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable

from ..benchmark import catalogue
from ..results.model import Record, StoredRun, WorkloadKey, mapping, mappings
from ..results.sample import identity
from .words import one_line


class WorkloadLabels:
    """Where the runs disagree, the first that has a label gives it.

    Suites that would share a label, and cases of one suite that would, have their names added to it.
    """

    def __init__(self, runs: list[StoredRun]) -> None:
        self._stored: dict[tuple[str, ...], str] = {}
        for item in (item for run in runs for item in mappings(run.info.get("labels"))):
            if isinstance(item.get("label"), str) and (label := one_line(item["label"])):
                self._stored.setdefault(_subject(item), label)
        self._entries: defaultdict[str, defaultdict[str, set[str | None]]] = defaultdict(lambda: defaultdict(set))
        for workload in {sample.workload for run in runs for sample in run.samples}:
            self._entries[workload.suite][workload.case].add(self.entry(workload))

    def suite(self, name: str) -> str:
        return _distinct(name, self._entries, self._suite)

    def case(self, suite: str, case: str) -> str:
        """The entry's label if all the measured points of the case share one, else the case's own."""
        return _distinct(case, self._entries.get(suite, ()), lambda name: self._case(suite, name))

    def entry(self, workload: WorkloadKey) -> str | None:
        """The label of the plan's entry that the point came from."""
        return self._stored.get(workload.key)

    def _suite(self, name: str) -> str:
        shipped = catalogue.folder(name).label if name in catalogue.suite_names() else ""
        return self._stored.get((name,)) or shipped or name

    def _case(self, suite: str, case: str) -> str:
        entries = self._entries.get(suite, dict[str, set[str | None]]()).get(case, set())
        shared = next(iter(entries)) if len(entries) == 1 else None
        shipped = catalogue.cases(suite).get(case, {}) if suite in catalogue.suite_names() else {}
        return shared or self._stored.get((suite, case)) or shipped.get("label") or case


def _subject(item: Record) -> tuple[str, ...]:
    """A suite, a case, or a point as its `WorkloadKey` has it."""
    names = tuple(str(item[key]) for key in ("suite", "case") if key in item)
    if "params" not in item:
        return names
    return (*names, identity(mapping(item["params"])), identity(mapping(item.get("variant"))))


def _distinct(name: str, among: Iterable[str], label: Callable[[str], str]) -> str:
    own = label(name)
    shared = own != name and any(other != name and label(other).casefold() == own.casefold() for other in among)
    return f"{own} ({name})" if shared else own
