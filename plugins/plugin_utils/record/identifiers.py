"""What tells one host from another: network addresses in text, and the serial numbers in a host record."""

from __future__ import annotations

import ipaddress
import re
from collections.abc import Callable, Iterator
from typing import Any

CANDIDATE = re.compile(
    r"(?P<mac>(?<![\w:])(?:[0-9a-f]{2}:){5}[0-9a-f]{2}(?!\w|:\w))"
    r"|(?<![0-9a-z.])(?:\d{1,3}\.){3}\d{1,3}(?![0-9a-z]|\.\d)"
    r"|(?<![\w:])(?:[0-9a-f]{0,4}:){2,7}(?:[0-9a-f]{1,4}|(?<=::))(?!\w|\.\d)",
    re.IGNORECASE,
)
SERIAL_KEYS = ("serial", "wwid")
SHORTEST_IN_TEXT = 5  # a shorter one turns up in other text by chance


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
