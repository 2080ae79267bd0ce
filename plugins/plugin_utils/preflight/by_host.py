"""Say once what holds for several hosts."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping

from ..core.display import some


def merged(sentences: Mapping[str, Iterable[str]], unnamed: int) -> list[str]:
    """Each sentence with its hosts in front. One that at least `unnamed` hosts share stands alone."""
    hosts: dict[str, dict[str, None]] = defaultdict(dict)
    for host, own in sentences.items():
        for sentence in own:
            hosts[sentence][host] = None
    return [it if len(named) >= unnamed else f"{some(list(named))}: {it}" for it, named in hosts.items()]
