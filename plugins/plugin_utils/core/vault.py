"""Put a fingerprint in place of each secret from Ansible Vault, in whatever is printed or stored.

Planning and measuring work on the clear text. What is written goes through `hidden`, and what a resumed run or a
rehearsal reads back through `revealed`. Equal secrets have equal fingerprints, on any control node.
"""

from __future__ import annotations

import hashlib
import json
import re
import shlex
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast
from urllib.parse import quote

from ...module_utils.system.files import write_atomically
from ...module_utils.system.identifiers import replace_addresses

T = TypeVar("T")
FINGERPRINT = re.compile(r"vault-(?:ip-)?[0-9a-f]{8}")
OF_AN_ADDRESS = re.compile(r"vault-ip-[0-9a-f]{8}")  # addresses differ from lab to lab, and are not compared
SHORTEST = 4  # anything shorter would be found in ordinary words
LONG = 8  # a shorter secret is looked for only as a whole word, and not in what the formats themselves say
FORMATS_OWN = frozenset({"suite", "status", "state", "primary", "unit", "better", "role", "origin", "group", "id"})

_known: dict[str, str] = {}  # each spelling of each secret, by its fingerprint


def can_hide(secret: str) -> bool:
    """A number would be found among the measurements, and is read into other spellings."""
    return len(secret.strip()) >= SHORTEST and not re.fullmatch(r"\d+([.,]\d+)?", secret.strip())


def is_distinctive(word: str) -> bool:
    """Whether a word is unlike those of a configuration's own language."""
    mixed = re.search(r"\d", word) and re.search(r"[^\W\d]", word) and not re.fullmatch(r"[\d.]+\D{,7}", word)
    return can_hide(word) and len(word) >= (6 if mixed else 12)


def learn(secrets: Iterable[str], shared: Path | None = None) -> None:
    """Each task is a fork, so the tasks of a playbook tell each other their secrets through the folder `shared`."""
    spellings = {_fingerprint(it): it for secret in secrets if can_hide(secret) for it in _spellings(secret.strip())}
    if shared and shared.is_dir():
        for file in shared.glob("*.json"):
            if file.stem not in _known:
                _known.update(json.loads(file.read_text(encoding="utf-8")))
    if new := {name: it for name, it in spellings.items() if name not in _known}:
        _known.update(new)
        if shared:
            write_atomically(shared / f"{min(new)}.json", json.dumps(new), mode=0o600)


def forget() -> None:
    _known.clear()


def hidden(value: T) -> T:
    """`value` with a fingerprint wherever a secret stands in its text."""
    if not _known:
        return value
    long, every = _patterns(frozenset(_known.values()))

    def hide(text: str, field: str | None) -> str:
        is_formats_own = text.isidentifier() if field is None else field in FORMATS_OWN
        pattern = long if is_formats_own else every
        return pattern.sub(lambda found: found["kept"] or _fingerprint(found[0]), text)

    return cast(T, _with_texts(value, hide))


def revealed(value: T) -> T:
    """The reverse, for the secrets that this playbook has."""

    def reveal(text: str, _field: str | None) -> str:
        return FINGERPRINT.sub(lambda found: _known.get(found[0], found[0]), text)

    return cast(T, _with_texts(value, reveal)) if _known else value


def _fingerprint(secret: str) -> str:
    kind = "ip-" if replace_addresses(secret, lambda _address: "") == "" else ""
    return f"vault-{kind}{hashlib.sha256(secret.encode(errors='replace')).hexdigest()[:8]}"


def _spellings(secret: str) -> set[str]:
    """As it is quoted in JSON, a message, a command or a URL, and its parts once it is read as a list or a command."""
    parts = (it for marks in (r"\n", r"[\s,]+", r"""[\s,;=:"'\\]+""") for it in re.split(marks, secret))
    plain = {secret, *(it.strip() for it in parts if is_distinctive(it.strip()))}
    found = {*plain, *(it.lower() for it in plain), *(it.upper() for it in plain)}
    for text in plain:
        found |= {json.dumps(text)[1:-1], json.dumps(text, ensure_ascii=False)[1:-1], repr(text)[1:-1]}
        found |= {shlex.quote(f" {text}")[2:-1], quote(text, safe="")}
    return found


@cache
def _patterns(spellings: frozenset[str]) -> tuple[re.Pattern[str], re.Pattern[str]]:
    """One for the long secrets, and one for all. Both pass over a fingerprint that is there already."""
    ordered = sorted(spellings, key=len, reverse=True)
    long = [f"(?P<kept>{FINGERPRINT.pattern})", *(re.escape(it) for it in ordered if len(it) >= LONG)]
    short = [rf"(?<![^\W_]){re.escape(it)}(?![^\W_])" for it in ordered if len(it) < LONG]
    return re.compile("|".join(long)), re.compile("|".join([*long, *short]))


def _with_texts(value: Any, change: Callable[[str, str | None], str], field: str | None = "") -> Any:
    """`change` gets each text with the key that it stands under, or with None if it is a key."""
    if isinstance(value, str):
        changed = change(value, field)
        return value if changed == value else changed
    if isinstance(value, dict):
        return {_with_texts(key, change, None): _with_texts(it, change, str(key)) for key, it in value.items()}
    if isinstance(value, list):
        return [_with_texts(it, change, field) for it in value]
    return tuple(_with_texts(it, change, field) for it in value) if isinstance(value, tuple) else value
