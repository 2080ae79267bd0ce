"""Reads a run folder, forgiving what a trip through Windows or a killed run does to it."""

from __future__ import annotations

import io
import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, Callable, TypeVar

from ..core.documents import decode, encoding_of
from ..core.errors import LabError
from ..core.vault import hidden
from .model import Record, Sample, StoredRun, mapping, sequence
from .sample import SampleParser, check_format

T = TypeVar("T")

SAMPLES = "samples.jsonl"
PILOTS = "pilots.jsonl"
PROFILES = "profiles.jsonl"
LOGS = (SAMPLES, PILOTS, PROFILES)
_PADDING = b" \t\r\n\0\x1a"  # a power cut leaves NULs, and `copy a+b` on Windows a Ctrl-Z


def read_run(path: Path) -> StoredRun:
    """Read a run folder, given the folder or its samples.jsonl."""
    folder = path.parent if path.name == SAMPLES else path
    try:
        info = _read_json(folder / "run.json") if (folder / "run.json").is_file() else {}
        if not info and not (folder / SAMPLES).is_file():
            raise LabError(_not_a_run(folder))
        records = {}
        for file in sorted(folder.glob("hosts/[!.]*.json")):  # macOS adds ._NAME.json to archives
            record = _read_json(file)
            records[str(record.get("host") or file.stem)] = record
        run = StoredRun(folder, info, records, samples=[], warnings=[])
        parser = SampleParser()
        run.samples = _read_lines(folder / SAMPLES, parser.parse, run.warnings)
        run.pilots = _read_lines(folder / PILOTS, parser.parse_pilot, run.warnings)
        run.profiles = _read_lines(folder / PROFILES, parser.parse_profile, run.warnings)
        run.warnings += _strangers(run)
    except OSError as error:
        raise LabError(f"Cannot read {error.filename or folder}: {error.strerror}.") from error
    return run


@contextmanager
def full_records(run: StoredRun) -> Iterator[Callable[[Sample], Record]]:
    """Give a function that fetches everything a sample's line holds, series and counters included."""
    with _open(run.folder / SAMPLES) if run.samples else io.BytesIO() as stream:

        def fetch(sample: Sample) -> Record:
            stream.seek(sample.offset)
            return mapping(hidden(json.loads(_text(stream.readline()))))

        yield fetch


def _strangers(run: StoredRun) -> list[str]:
    """A host's name that was edited by hand makes a second host."""
    listed = [str(host) for host in sequence(run.info.get("hosts"))]
    others = sorted({sample.host for sample in run.samples}.difference(listed)) if listed else []
    return [f'{SAMPLES} has samples of "{it}", which run.json does not list. It counts as a host.' for it in others]


def _not_a_run(folder: Path) -> str:
    if not folder.exists():
        return f"{folder} does not exist. Name a run folder: one that holds {SAMPLES}."
    if not folder.is_dir():
        return f"{folder} is a file. Name a run folder: one that holds {SAMPLES}."
    runs = sorted(str(file.parent) for file in folder.glob(f"*/{SAMPLES}"))
    hint = f" Run folders inside it: {', '.join(runs[-5:])}." if runs else ""
    return f"{folder} is not a run folder: it holds no {SAMPLES}.{hint}"


def _open(file: Path) -> BinaryIO:
    """The file as UTF-8 bytes. PowerShell's `>` writes UTF-16."""
    with file.open("rb") as stream:
        if encoding_of(stream.read(4)) == "utf-16":
            return io.BytesIO(decode(file.read_bytes(), "replace").encode())
    return file.open("rb")


def _text(data: bytes) -> str:
    return decode(data.strip(_PADDING))


def _read_json(file: Path) -> Record:
    data = file.read_bytes()
    try:
        return check_format(hidden(json.loads(decode(data))))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise LabError(f"{file}, line {line}: {_cause(error)}.") from error
    except json.JSONDecodeError as error:
        raise LabError(f"{file}, line {error.lineno}: {_cause(error)}.") from error
    except (ValueError, RecursionError) as error:
        raise LabError(f"{file}: {_cause(error)}.") from error


def _read_lines(file: Path, parse: Callable[[Any, int, int], T], warnings: list[str]) -> list[T]:
    """Parse each line of a file that may be absent, and add to `warnings` what was left out."""
    if not file.is_file():
        return []
    parsed = []
    first_seen: dict[int, int] = {}
    copies: list[str] = []
    end = 0
    with _open(file) as stream:
        for line, data in enumerate(stream, start=1):
            offset, end = end, end + len(data)
            try:
                text = _text(data)
                if not text:
                    continue
                if first_seen.setdefault(hash(text), line) == line:
                    parsed.append(parse(hidden(json.loads(text)), line, offset))
                else:
                    copies.append(f"line {line} is a copy of line {first_seen[hash(text)]}")
            except (ValueError, RecursionError) as error:
                if not _cut_short(data, error) or stream.read().strip(_PADDING):
                    raise LabError(f"{file}, line {line}: {_cause(error)}. Mend or remove that line.") from error
                warnings.append(f"{file.name} ends in a half-written line ({line}), which was left out.")
    if copies:
        more = f", and {len(copies) - 1} more lines are copies" if len(copies) > 1 else ""
        warnings.append(f"{file.name}: {copies[0]}{more}. Each sample was counted once.")
    return parsed


def _cut_short(data: bytes, error: Exception) -> bool:
    """Whether a line is the start of a sample whose writer was stopped."""
    if isinstance(error, UnicodeDecodeError):
        return error.reason == "unexpected end of data"
    if not isinstance(error, json.JSONDecodeError) or not error.doc.startswith("{") or error.msg == "Extra data":
        return False
    rest = error.doc[error.pos :]
    return error.msg.startswith("Unterminated string") or not any(mark in rest for mark in ',:"}]')


def _cause(error: Exception) -> str:
    if isinstance(error, UnicodeDecodeError):
        return "not UTF-8 text. Save the file as UTF-8"
    if isinstance(error, json.JSONDecodeError):
        return f"not valid JSON at column {error.colno} ({error.msg.removesuffix(' at').lower()})"
    return "nested too deeply" if isinstance(error, RecursionError) else str(error)
