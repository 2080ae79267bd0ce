"""What must not be shared: secrets and network addresses in text, and the serial numbers in a host record."""

from __future__ import annotations

import ipaddress
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

CANDIDATE = re.compile(
    r"(?P<mac>(?<![\w:])(?:[0-9a-f]{2}:){5}[0-9a-f]{2}(?!\w|:\w))"
    r"|(?<![0-9a-z.])(?:\d{1,3}\.){3}\d{1,3}(?![0-9a-z]|\.\d)"
    r"|(?<![\w:])(?:[0-9a-f]{0,4}:){2,7}(?:[0-9a-f]{1,4}|(?<=::))(?!\w|\.\d)",
    re.IGNORECASE,
)
SERIAL_KEYS = ("serial", "wwid")
SHORTEST_IN_TEXT = 5  # a shorter one turns up in other text by chance
SECRET_WORD = r"(?:passw(?:or)?d|_pwd|secret|token|credentials?|authorization|cookie|api.?key|identified\s+by)"
URL = re.compile(r"\b[a-z][a-z0-9+.-]*://[^\s\"';]+", re.IGNORECASE)


def replace_addresses(text: str, substitute: Callable[[str], str]) -> str:
    """Replace every IP and MAC address, except those that are the same on every host, such as loopback."""

    def replaced(match: re.Match[str]) -> str:
        return substitute(match[0]) if match["mac"] or _tells_a_host(match[0]) else match[0]

    return CANDIDATE.sub(replaced, text)


def _tells_a_host(candidate: str) -> bool:
    try:
        address = ipaddress.ip_address(candidate)
    except ValueError:
        return False
    return not (address.is_loopback or address.is_unspecified)


def serials(value: Any) -> Iterator[str]:
    for key, item in value.items() if isinstance(value, dict) else enumerate(value if isinstance(value, list) else []):
        if key in SERIAL_KEYS and isinstance(item, str) and item:
            yield item
        else:
            yield from serials(item)


def whole_words(words: Iterable[str]) -> re.Pattern[str]:
    """Finds any of the words in any case, the longest first, but not within a longer one."""
    choices = "|".join(map(re.escape, sorted(words, key=len, reverse=True))) or "(?!)"
    return re.compile(rf"(?:(?<![a-z0-9])|(?<=\\[nt]))({choices})(?![a-z0-9])", re.IGNORECASE)
