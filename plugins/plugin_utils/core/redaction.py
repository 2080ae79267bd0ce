"""Keep secrets, addresses and serials out of files that are passed around."""

from __future__ import annotations

import re
from collections.abc import Collection
from typing import Any

from ...module_utils.system.identifiers import SECRET_WORD, URL, replace_addresses
from .vault import FINGERPRINT, OF_AN_ADDRESS, hidden

SECRET = "(secret)"
NO_SECRETS: tuple[Any, ...] = (None, True, False, "", "none", [])
SECRET_NAME = re.compile(rf"{SECRET_WORD}$", re.IGNORECASE)
SECRET_TEXT = re.compile(rf"({SECRET_WORD}[\"']?[\s=:]+).+", re.IGNORECASE)
MASKED = re.compile(r"\b(address|serial)\d+\b")  # as `pack` leaves them, so that a masked run compares alike


class Masked(str):
    """Text with a placeholder for its secrets, which is all that labels, results and locks get. `clear` is sent."""

    clear: str


def clear(value: str) -> str:
    return value.clear if isinstance(value, Masked) else value


def masked(typed: str, shown: str = SECRET) -> str:
    if shown == typed:
        return typed
    text = Masked(shown)
    text.clear = typed
    return text


def redacted(value: Any, name: str = "", serials: Collection[str] = ()) -> Any:
    """`value` with a placeholder for all that must not be shared. `name` is what the value is called."""
    if SECRET_NAME.search(name) and value not in NO_SECRETS:
        return _placeholder(str(hidden(value)))
    if isinstance(value, dict):
        return {redacted(key, "", serials): redacted(item, str(key), serials) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [redacted(item, "", serials) for item in value]
    if not isinstance(value, str):
        return value
    for serial in sorted(serials, key=len, reverse=True):
        value = value.replace(serial, "(serial)")
    value = URL.sub("(url)", MASKED.sub(r"(\1)", OF_AN_ADDRESS.sub("(address)", hidden(value))))
    value = SECRET_TEXT.sub(lambda found: found[1] + _placeholder(found[0]), value)
    return replace_addresses(value, lambda _address: "(address)")


def _placeholder(dropped: str) -> str:
    """The fingerprints of secrets from Vault stay, so that these still compare as equal or different."""
    return " ".join([SECRET, *FINGERPRINT.findall(dropped)])


def alike(one: str, other: str) -> bool:
    """Equal, but for fingerprints that only one side has, as against the lock or the run of an earlier release."""
    bare = [re.sub(rf"(?<=\(secret\))( {FINGERPRINT.pattern})+", "", it) for it in (one, other)]
    return one == other or one == bare[1] or other == bare[0]


def without(secrets: Collection[str], value: Any) -> Any:
    """`value` with a placeholder wherever one of the secrets stands in its text."""
    if not secrets:
        return value
    if isinstance(value, dict):
        return {key: without(secrets, item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [without(secrets, item) for item in value]
    for secret in sorted(secrets, key=len, reverse=True) if isinstance(value, str) else ():
        value = value.replace(secret, SECRET)
    return value
