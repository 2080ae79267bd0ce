"""Find the secrets from Ansible Vault that the collection's variables hold, or are made from."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from ansible import constants
from ansible._internal._datatag._tags import Origin  # nothing public tells which file a value came from
from ansible.errors import AnsibleError
from ansible.parsing.vault import EncryptedString, is_encrypted_file

from ..core import vault
from ..core.redaction import SECRET_NAME

EXPRESSION = re.compile(r"\{[{%].*?[}%]\}", re.DOTALL)
# In a file that is encrypted as a whole, these hold the collection's own words and no secret.
CHOICE = re.compile(r"suite|case|experiment|metric|primary|layout|filesystem|\w+_(profile|experiment|events|source)")
NEVER_FOLLOWED = ("hostvars", "vars", "groups")


class Secret(NamedTuple):
    variable: str
    text: str


def shared_folder() -> Path:
    """Only the user can enter Ansible's temporary folder, and it is removed when the playbook ends."""
    return Path(constants.DEFAULT_LOCAL_TMP) / "secrets"


def secrets_in(names: Iterable[str], variables: Mapping[str, Any], render: Callable[[str], Any]) -> list[Secret]:
    """`variables` are as the inventory has them, not yet templated. A secret that these `names` do not use is left."""

    def reached(name: str, seen: set[str]) -> Iterator[str]:
        if name in seen or name in NEVER_FOLLOWED or name not in variables:
            return
        seen.add(name)
        for key, leaf in _leaves(name, variables[name]):
            if text := _secret(name, key, leaf):
                yield text
            elif isinstance(leaf, str) and (code := " ".join(EXPRESSION.findall(leaf))):
                used = [it for word in re.findall(r"[^\W\d]\w*", code) for it in reached(word, seen)]
                yield from used
                yield from _derived(leaf, used, render) if used and "|" in code else ()

    return [Secret(name, text) for name in names for text in reached(name, set())]


def _leaves(key: str, value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(value, Mapping):
        for name, item in value.items():
            yield from _leaves(str(name), item)
    elif isinstance(value, (list, tuple)):
        for item in value:
            yield from _leaves(key, item)
    else:
        yield key, value


def _secret(variable: str, key: str, leaf: Any) -> str | None:
    if isinstance(leaf, EncryptedString):
        with suppress(AnsibleError):  # without its password, reading the variable fails and says so
            return str(leaf)
    origin = Origin.get_tag(leaf) if isinstance(leaf, str) else None
    if not (origin and origin.path and _is_encrypted(origin.path)) or EXPRESSION.search(leaf):
        return None
    named = variable.startswith("vault_") or SECRET_NAME.search(key)
    unusual = not CHOICE.fullmatch(key) and any(map(vault.is_distinctive, leaf.split()))
    return str(leaf) if named or unusual else None


@cache
def _is_encrypted(path: str) -> bool:
    with suppress(OSError), Path(path).open("rb") as stream:
        return bool(is_encrypted_file(stream))
    return False


def _derived(template: str, used: list[str], render: Callable[[str], Any]) -> list[str]:
    """A filter such as b64encode makes another secret out of one."""
    with suppress(AnsibleError):
        made = render(template)
        if isinstance(made, str) and not all(it.strip() in made for it in used):
            return [str(made)]
    return []
