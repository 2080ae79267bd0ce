"""Read a job file into its statements. fio never sees the file: it gets the options that pass, on its command line."""

from __future__ import annotations

import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from ...core.errors import LabError
from ...core.user_files import UserFile, read_text

SECTION = "["  # the key of a statement that starts one
ORDER = {"kb_base": -1, "filename": 1}  # in a section of a file, fio reads these first and last


class Statement(NamedTuple):
    """An option without a value has None. `where` names its place for a message."""

    where: str
    key: str
    value: str | None


@dataclass
class JobText:
    """`parts` are read one after another, each with global options of its own. `sections` are the only ones to run."""

    parts: list[list[Statement]] = field(default_factory=list)
    files: list[UserFile] = field(default_factory=list)
    variables: dict[str, str] = field(default_factory=dict)
    sections: list[str] = field(default_factory=list)


def read(path: str, files: list[UserFile]) -> list[Statement]:
    """The file and those that it includes are added to `files`."""
    sections: list[list[Statement]] = []
    for statement in _statements(path, files, ()):
        if statement.key == SECTION:
            sections.append([])
        elif not sections:
            raise LabError(f"{statement.where}: this stands outside any [section]. Put [global] above it.")
        sections[-1].append(statement)
    return [it for start, *rest in sections for it in (start, *sorted(rest, key=lambda it: ORDER.get(it.key, 0)))]


def _statements(path: str, files: list[UserFile], within: tuple[Path, ...]) -> list[Statement]:
    file, text = read_text("job_file", path)
    if file.path not in (it.path for it in files):
        files.append(replace(file, name=f"job_file_{len(files) + 1}") if files else file)
    found, within = [], (*within, Path(file.path).resolve())
    for number, typed in enumerate(text.split("\n"), 1):
        where, line = f"{path}, line {number}", re.split("[;#]", typed)[0].strip()
        key, equals, value = (part.strip() for part in line.partition("="))
        if line.startswith("["):
            if not re.fullmatch(r"\[.*\S.*\]", line):
                raise LabError(f"{where}: {line} is not a section. Write it like [name].")
            found.append(Statement(where, SECTION, line[1:-1].strip()))
        elif included := re.fullmatch(r"include\s+(.+)", line):
            found += _statements(_included(where, Path(path).parent / included[1], within), files, within)
        elif line:
            found.append(Statement(where, key, value if equals else None))
    return found


def _included(where: str, path: Path, within: tuple[Path, ...]) -> str:
    """It goes into the run folder, so a job file from elsewhere must not be able to name just any file."""
    real, folder = path.expanduser().resolve(), within[0].parent
    if not real.is_relative_to(folder) or not real.is_file():
        raise LabError(f"{where}: {path} is not a file under {folder}. Put what is included beside the job file.")
    if real in within:
        raise LabError(f"{where}: {path} includes itself. Remove the line.")
    return str(path)
