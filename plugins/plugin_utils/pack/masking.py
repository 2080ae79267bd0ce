"""Replace a run's host names, addresses and serials, the same way in every file."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from ...module_utils.system.identifiers import SERIAL_KEYS, SHORTEST_IN_TEXT, replace_addresses, serials, whole_words
from ..benchmark import catalogue
from ..contract.point import digest
from ..core import roledata
from ..core.vault import hidden
from ..results.model import StoredRun, mapping, mappings, sequence
from ..results.reader import full_records
from ..run.folder import file_name

# A version such as 2.14.0.1 reads like an address.
VERSION_KEYS = ("software", "installed", "firmware", "versions", "version")
# A host with such a name gives nothing away, and replacing the word would change what the files mean.
COMMON_WORDS = {
    *("server", "client", "host", "local", "localhost", "data", "load", "raw", "node", "perf", "name", "samples"),
    *("valid", "suspect", "invalid", "failed", "value", "unit", "better", "higher", "lower", "reason", "json"),
    *("pilot", "pilots", "peak", "plateau", "link", "tool", "remote", "method", "parameter", "ended"),
    *("profile", "profiles", "stacks", "event", "watts", "source", "cpu", "memory"),
}
NAMED_BY_SSH = re.compile(r"(?:connect to host|resolve hostname|Connection to) ([\w.-]*\w)")


class Masks:
    """`hosts` gives the stand-in of each host and `run` that of the run. `kept` are left, as they are common words."""

    def __init__(self, run: StoredRun, words: Iterable[str] = ()) -> None:
        self._stand_ins: dict[str, str] = {}  # by the original in lower case
        self._counts: Counter[str] = Counter()
        self._common = _vocabulary(run)
        self.hosts: dict[str, str] = {}
        self.kept: list[str] = []
        names = _host_names(run)
        self._taken = {name.lower() for name in names}
        for name in names:
            self._add_host(name, mapping(run.records.get(name)))
        for reason in mapping(run.info.get("lost")).values():
            for name in NAMED_BY_SSH.findall(str(reason)):
                self._add_alias(name, "name")
        for serial in serials(list(run.records.values())):
            if len(serial) >= SHORTEST_IN_TEXT:  # the storage role writes _ for what a token cannot hold
                self._stand_ins[re.sub(r"[^\w.:/+-]+", "_", serial).lower()] = self._stand_in(serial, "serial")
        self.run = f"run-{digest([run.name, run.info.get('started'), run.info.get('seed')])[:8]}"
        for name in (it for it in (run.name, run.folder.name) if not self._is_common(it)):
            self._stand_ins.setdefault(name.lower(), self.run)
        for word in words:
            if self._is_common(word):
                self.kept.append(word)
            else:
                self._stand_in(word, "word")
        self._known = whole_words(self._stand_ins)

    def text(self, text: str, addresses: bool = True) -> str:
        text = hidden(text)  # an earlier release stored secrets
        if addresses:
            text = replace_addresses(text, lambda address: self._stand_in(address, "address"))
        return self._known.sub(lambda match: self._stand_ins.get(match[0].lower(), "masked"), text)

    def data(self, value: Any, addresses: bool = True) -> Any:
        """Mask the text in JSON data. Numbers are never touched."""
        if isinstance(value, dict):
            return {self.text(key, addresses): self._field(key, item, addresses) for key, item in value.items()}
        if isinstance(value, list):
            return [self.data(item, addresses) for item in value]
        return self.text(value, addresses) if isinstance(value, str) else value

    def document(self, text: str, indent: int | None = None) -> str:
        """Mask one JSON document, or as plain text one that was cut short."""
        try:
            return json.dumps(self.data(json.loads(text)), indent=indent) + "\n"
        except ValueError:
            return self.text(text)

    def _field(self, key: str, value: Any, addresses: bool) -> Any:
        if key == "run" and isinstance(value, str):
            return self.run
        if key in SERIAL_KEYS and isinstance(value, str):
            return self._stand_in(value, "serial")
        return self.data(value, addresses and key not in VERSION_KEYS)

    def _add_host(self, name: str, record: dict[str, Any]) -> None:
        if self._is_common(name):
            self.kept.append(name)
        else:
            self.hosts[name] = self._stand_in(name, "client" if record.get("group") == "client" else "server")
            self._stand_ins[file_name(name).lower()] = self.hosts[name]
        for alias in (name, *sequence(record.get("aliases"))):
            self._add_alias(str(alias), "name")

    def _add_alias(self, name: str, kind: str) -> None:
        """Of db1.example.com, mask the whole, the first label and the domain."""
        if replace_addresses(name, lambda _address: "") != name:
            return
        for part in (name, *name.split(".", 1)):
            if not self._is_common(part):
                self._stand_in(part, kind)

    def _is_common(self, word: str) -> bool:
        return word.lower() in self._common or word.isdecimal() or (len(word) < 3 and word.isalpha())

    def _stand_in(self, original: str, kind: str) -> str:
        while original.lower() not in self._stand_ins:
            self._counts[kind] += 1
            if (candidate := f"{kind}{self._counts[kind]}") not in self._taken:
                self._stand_ins[original.lower()] = candidate
        return self._stand_ins[original.lower()]


def _host_names(run: StoredRun) -> list[str]:
    named = [*sequence(run.info.get("hosts")), *mapping(run.info.get("lost")), *run.records]
    return sorted({str(name) for name in named} | {sample.host for sample in run.samples})


def _vocabulary(run: StoredRun) -> set[str]:
    """The words that the files' own structure uses."""
    words = {*COMMON_WORDS, *run.info, *catalogue.suite_names()}
    words.update(name.partition("_")[0] for name in roledata.defaults())
    for record in run.records.values():
        words.update(_keys({key: item for key, item in record.items() if key != "installed"}))
        words.update(str(setting.get("status")) for setting in mappings(record.get("settings")))
    with full_records(run) as fetch:
        for sample in {it.workload: it for it in run.samples}.values():
            words.update((*sample.workload.key[:2], *sample.workload.params, *sample.metrics, *fetch(sample)))
    return {word.lower() for word in words}


def _keys(value: Any) -> Iterator[str]:
    for key, item in mapping(value).items():
        yield key
        yield from _keys(item)
