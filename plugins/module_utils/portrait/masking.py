"""Replace a portrait's names, addresses and serials, each the same way everywhere, so that it still rehearses."""

from __future__ import annotations

import ipaddress
import re
from collections import Counter
from collections.abc import Collection, Iterator
from typing import Any, cast

from ..system.identifiers import SHORTEST_IN_TEXT, replace_addresses, serials, whole_words
from .model import WITHHELD, PortraitFile
from .storage import nameless

NETWORKS = {4: ipaddress.ip_address("198.18.0.0"), 6: ipaddress.ip_address("2001:db8::")}  # routed nowhere
NO_MAC = "00:00:00:00:00:00"
# A version such as 2.14.0.1 reads like an address, and a host may be named like its distribution.
SOFTWARE_KEYS = ("commands", "packages", "os")
VERSION_KEYS = ("arch", "firmware", "kernel", "microcode", "version")
# A host with such a name gives nothing away, and replacing the word would change what the portrait means.
COMMON_WORDS = {
    *("localhost", "localdomain", "local", "server", "client", "host", "lab", "data", "benchlab", "benchmark", "node"),
    *("nvme", "sata", "raid0", "raid1", "raid5", "raid6", "raid10", "single", "linux", "none", "default", "unknown"),
}


def masked(seen: PortraitFile, names: Collection[str] = ()) -> PortraitFile:
    """`names` are numbered first, so that portraits masked with the same list agree on them."""
    links = {link: drive for link, drive in seen["links"].items() if link.startswith("/dev/disk/by-path/")}
    result = cast(PortraitFile, StandIns(seen, names).data({**seen, "links": links, "masked": True}))
    result["system"]["identity"] = result["record"]["hostname"] = WITHHELD
    result["commands"] = {folder: it for folder, it in seen["commands"].items() if not folder.startswith("/home/")}
    if "error" not in result["storage"]:
        for directory in result["storage"]["directories"].values():
            directory["entries"] = directory["entries"] and nameless(directory["entries"])
        for strangers in result["storage"]["strangers"].values():
            strangers["names"] = nameless(strangers["names"])
    for found in result["mysql"]["directories"].values():
        found["foreign_schemas"] = nameless(found["foreign_schemas"])
    return result


class StandIns:
    def __init__(self, seen: PortraitFile, names: Collection[str]) -> None:
        self._words: dict[str, str] = {}  # by the original in lower case
        self._addresses: dict[str, str] = {}
        self._counts: Counter[str] = Counter()
        self._common = {*COMMON_WORDS, *_vocabulary(seen)}
        hostname = seen["record"]["hostname"]
        for name in (*names, *seen["addresses"], *([hostname] if isinstance(hostname, str) else [])):
            self._add_name(name)
        for nic in seen["network"]["nics"].values():
            if nic["mac"].count(":") > 5:  # InfiniBand's, which is too long to be known by its shape
                self._words[nic["mac"]] = self._address(nic["mac"])
            if re.fullmatch(r"\w\wx[0-9a-f]{12}", nic["name"]):  # udev has named it after its MAC address
                self._words[nic["name"]] = nic["name"][:3] + self._address(nic["mac"]).replace(":", "")
        self._add_serials(seen)
        self._known = whole_words(word for word in self._words if len(word) >= 3)

    def data(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {self._text(key): self._field(key, item) for key, item in value.items()}
        if isinstance(value, list):
            return [self.data(item) for item in value]
        return self._text(value) if isinstance(value, str) else value

    def _field(self, key: str, value: Any) -> Any:
        return value if key in SOFTWARE_KEYS or (key in VERSION_KEYS and isinstance(value, str)) else self.data(value)

    def _text(self, text: str) -> str:
        if text.lower() in self._words:
            return self._words[text.lower()]
        parts = self._known.split(text)  # the words that were found are at the odd places
        return "".join(
            self._words.get(part.lower(), WITHHELD) if place % 2 else replace_addresses(part, self._address)
            for place, part in enumerate(parts)
        )

    def _number(self, kind: str) -> int:
        self._counts[kind] += 1
        return self._counts[kind]

    def _address(self, typed: str) -> str:
        """A stand-in is an address of the same kind."""
        try:
            ip = ipaddress.ip_address(typed)
        except ValueError:
            mac = typed.lower()
            if mac not in self._addresses:
                number = self._number("mac")
                self._addresses[mac] = mac if mac == NO_MAC else f"02:00:00:00:{number >> 8:02x}:{number & 255:02x}"
            return self._addresses[mac]
        if str(ip) not in self._addresses:
            self._addresses[str(ip)] = str(NETWORKS[ip.version] + self._number(f"ipv{ip.version}"))
        return self._addresses[str(ip)]

    def _add_name(self, name: str) -> None:
        """Of db1.example.com, mask the whole, the first label and the domain."""
        if re.fullmatch(r"[\d.]+|.*:.*", name):
            replace_addresses(name, self._address)
            return
        for part in map(str.lower, (name, *name.split(".", 1))):
            if part not in self._words and part not in self._common and not part.isdecimal() and len(part) > 2:
                self._words[part] = f"name{self._number('name')}"

    def _add_serials(self, seen: PortraitFile) -> None:
        """Pools take drives in the order of their serials, so the stand-ins keep that order."""
        found = {*serials(cast("dict[str, Any]", seen)), *_members(seen)}
        for serial in sorted(found, key=_as_identity):
            telling = len(set(serial)) > 1 and (len(serial) >= SHORTEST_IN_TEXT or not serial.isdecimal())
            if telling and serial.lower() not in self._common and serial.lower() not in self._words:
                stand_in = f"serial{self._number('serial'):04}"
                self._words.update((spelling.lower(), stand_in) for spelling in _spellings(serial))


def _as_identity(serial: str) -> str:
    return re.sub(r"[^\w.:/+-]+", "_", serial)


def _spellings(serial: str) -> list[str]:
    """As sysfs, the storage role, a udev rule and dm-multipath write it."""
    digits = re.fullmatch(r"(?:naa|eui)\.(\w+)", serial)
    multipath = [kind + digits[1] for kind in ("", "2", "3")] if digits else []
    return [serial, _as_identity(serial), re.sub(r"[^A-Za-z0-9 .:_-]", "?", serial), *multipath]


def _members(seen: PortraitFile) -> Iterator[str]:
    """A pool's marks also name those of its drives that are gone."""
    for device in [] if "error" in seen["storage"] else seen["storage"]["devices"]:
        mark = (device["contents"] or {}).get("mark")
        yield from (re.sub(r"/\d+$", "", member) for member in (mark["members"] if mark else ()))


def _vocabulary(seen: PortraitFile) -> set[str]:
    """The words of the portrait's own structure, of its sysctls and of the directories that pools may be in."""
    places = [] if "error" in seen["storage"] else [it for it in seen["storage"]["directories"] if it.count("/") == 1]
    sections = [
        it
        for key, it in seen.items()
        if isinstance(it, dict) and key not in ("addresses", "links", "files", *SOFTWARE_KEYS)
    ]
    keys = [*seen, *places, *seen["system"]["device_nodes"], *(key for section in sections for key in section)]
    return {word for key in keys for word in re.split(r"[^a-z0-9]+", key.lower())}
