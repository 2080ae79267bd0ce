"""The syntax of MySQL's option files: groups, comments, quotes, escapes and includes."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from ..core.errors import LabError
from ..core.user_files import UserFile, read_text

VARIABLE = "mysql_config_file"
ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "s": " ", '"': '"', "'": "'", "\\": "\\"}
PASTED_QUOTES = str.maketrans("\u201c\u201d\u2018\u2019", "\"\"''")
BEFORE_COMMENT = re.compile(r"""(?:[^#"']|"(?:\\.|[^"])*"?|'(?:\\.|[^'])*'?)*""")
# In comments too, where the former password often stays.
SECRET = re.compile(
    r"(passw(?:or)?d\d?|passphrase|secret|(?<![a-z])(?:pass|pwd?|token|auth|credentials?|secret.id|(?:api|access).key)"
    r"|identified by|://[^\s:/]+(?=:.*@))[ \t]*[=: \t].*\S",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class OptionLine:
    """`value` is None for a name that stands alone, and `place` is the file's name with the line."""

    group: str
    name: str
    value: str | None = field(repr=False)
    place: str

    def error(self, problem: str) -> LabError:
        return _error(self.place, problem)


@dataclass
class OptionFile:
    """The options of all groups in the order in which MySQL meets them, and the includes that were `missing`."""

    options: list[OptionLine] = field(default_factory=list)
    files: list[UserFile] = field(default_factory=list)
    missing: list[OptionLine] = field(default_factory=list)

    @classmethod
    def read(cls, typed: str) -> OptionFile:
        found = cls()
        found._add((Path(typed).expanduser().absolute(),))
        return found

    def _add(self, chain: tuple[Path, ...]) -> None:
        """Read the last file of `chain`, which those before it include."""
        file, text = read_text(f"{VARIABLE}.{len(self.files)}" if self.files else VARIABLE, str(chain[-1]))
        self.files.append(_without_secrets(file, text))
        group = None
        for number, line in enumerate(map(str.strip, text.translate(PASTED_QUOTES).split("\n")), 1):
            place = f"{chain[-1].name}, line {number}"
            if not line or line[0] in "#;":
                continue
            if line[0] == "!":
                for path in self._included(line, place, chain):
                    self._add((*chain, path))
            elif line[0] == "[":
                if "]" not in line:
                    raise _error(place, "the name of the group lacks its ]. Add it.")
                group = line[1 : line.index("]")].rstrip().lower()
            elif group is None:
                raise _error(place, "this stands before any group. Put the line [mysqld] above it.")
            else:
                self.options.append(OptionLine(group, *assignment(line), place))

    def _included(self, line: str, place: str, chain: tuple[Path, ...]) -> list[Path]:
        """Like MySQL, this passes over a file that is not there, and stops at such a folder."""
        directive = re.fullmatch(r"!\s*(include|includedir)\s+(.+)", line)
        if not directive:
            return []
        reading = [it.resolve() for it in chain]
        places = [it for it in _candidates(Path(directive[2]), chain) if it.resolve() not in reading]
        if directive[1] == "include":
            files = [it for it in places if it.is_file()]
            if not files:
                self.missing.append(OptionLine("", directive[2], None, place))
            return files[:1]
        folder = next((it for it in places if it.is_dir()), None)
        if folder is None:
            raise _error(
                place,
                f"it includes {directive[2]}, which may hold more settings. Copy that folder from its server to "
                f"{chain[0].with_name(Path(directive[2]).name or 'conf.d')}, or remove the line.",
            )
        return sorted(it for it in folder.glob("*.cnf") if it.is_file() and it.resolve() not in reading)


def assignment(line: str) -> tuple[str, str | None]:
    """The name and the value on an option's line."""
    name, equals, value = (part.strip() for part in BEFORE_COMMENT.findall(line)[0].partition("="))
    if len(value) > 1 and value[0] == value[-1] and value[0] in "\"'":
        value = value[1:-1]
    return name, re.sub(r"\\(.)", lambda it: ESCAPES.get(it[1], it[0]), value) if equals else None


def _candidates(path: Path, chain: tuple[Path, ...]) -> Iterator[Path]:
    """A path is one on the server that the file came from, so its copy is looked for beside the file.

    The control node's own /etc would hold the settings of another MySQL.
    """
    if not path.is_absolute():
        yield from (chain[0].parent / path, chain[-1].parent / path)
        return
    if path.parts[1:2] != ("etc",) and path.exists():
        yield path
    yield from (chain[0].parent.joinpath(*path.parts[first:]) for first in range(1, len(path.parts)))


def _without_secrets(file: UserFile, text: str) -> UserFile:
    masked = SECRET.sub(r"\1 = (secret)", text)
    return file if masked == text else file.masked_as(masked)


def _error(place: str, problem: str) -> LabError:
    return LabError(f"{VARIABLE}: {place}: {problem}")
