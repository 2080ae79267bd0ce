"""The menu in a generated grub.cfg."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

LINUX_LINE = re.compile(r"^(\s*linux(?:efi|16)?\s+\S+)(.*)$")


@dataclass
class MenuEntry:
    """A menu entry with its `lines`, or a submenu with its `entries`."""

    names: list[str]
    lines: list[str] = field(default_factory=list)
    entries: list[MenuEntry] = field(default_factory=list)


def default_entry(config: str, environment: Mapping[str, str]) -> MenuEntry | None:
    """The entry of an ordinary boot. The default is a path of positions, titles or ids: `1>2`."""
    chosen = [it for it in re.findall(r'^\s*set default="(.*)"', config, re.MULTILINE) if it != "${next_entry}"]
    path = (chosen[-1] if chosen else "").replace("${saved_entry}", environment.get("saved_entry", ""))
    menu = _block(iter(config.splitlines()), [])
    entry = menu
    for step in path.split(">"):
        matches = [it for position, it in enumerate(entry.entries) if step in (str(position), *it.names)]
        if not matches:
            return next(iter(menu.entries), None)  # as GRUB does
        entry = matches[0]
    return entry


def arguments(entry: MenuEntry) -> str | None:
    return next((found[2] for found in map(LINUX_LINE.match, entry.lines) if found), None)


def _block(lines: Iterator[str], names: list[str]) -> MenuEntry:
    entry = MenuEntry(names)
    for line in lines:
        text = line.strip()
        if text == "}":
            break
        if re.match(r"(menuentry|submenu)\s.*\{$", text):
            entry.entries.append(_block(lines, _names(text)))
        elif re.match(r"function\s.*\{$", text):
            _block(lines, [])
        else:
            entry.lines.append(line)
    return entry


def _names(head: str) -> list[str]:
    words = shlex.split(head)
    return [words[1], *(after for word, after in zip(words, words[1:]) if word in ("--id", "$menuentry_id_option"))]
