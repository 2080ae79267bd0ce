"""Tells the runs of fio in a text apart: one may print its report in two formats, and many times while it runs."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping

from ...core.display import counted
from ..model import Found, Omission
from ..text import phrase
from . import asked, from_json, from_text, results
from .model import Printout

FRAGMENT = phrase(r"^(?:read|write) ?: (?:IOPS|io)=")
TRACE = phrase(r"^(?:READ|WRITE): (?:bw|io)=|^\d;fio-\d|: \(g=\d+\): rw=")
BETWEEN_REPORTS = 1.0  # seconds; the last report may follow an interim one at once


def read(text: str, job_files: Mapping[str, str]) -> Iterator[Found]:
    """`job_files` are the other texts that came with it, by their names."""
    found = [*from_json.printouts(text), *from_text.printouts(text)]
    damaged = [it for it in found if isinstance(it, Omission)]
    yield from damaged
    runs: list[tuple[asked.Preamble, list[Printout]]] = []
    end = 0
    for printout in sorted((it for it in found if isinstance(it, Printout)), key=lambda it: it.start):
        above = text[end : printout.start]
        yield from _without_report(above, end, damaged, followed=True)
        fresh = asked.BANNER.search(above) or asked.fio_commands(above, job_files)
        if runs and not fresh and _same_run(*runs[-1], printout):
            runs[-1][0].interrupted |= "terminating on signal" in above
            runs[-1][1].append(printout)
        else:
            runs.append((asked.preamble(above, [it.name for it in printout.entries], job_files), [printout]))
        end = printout.end
    yield from _without_report(text[end:], end, damaged, followed=False)
    for preamble, printouts in runs:
        yield from _of_run(preamble, printouts)
    if not (found or asked.STARTED.search(text) or FRAGMENT.search(text)) and (trace := TRACE.search(text)):
        yield Omission(
            trace.start(), "this is fio's terse format, or a few lines of its text. Ask for JSON or all of it"
        )


def _without_report(text: str, offset: int, damaged: list[Omission], followed: bool) -> Iterator[Omission]:
    """Runs that start in a text between reports. The last one has its report if the text is `followed` by one."""
    if fragment := FRAGMENT.search(text):
        yield Omission(
            offset + fragment.start(), "these lines of fio lack their job's heading. Ask for all of its text"
        )
    starts = [it.start() for it in asked.STARTED.finditer(text)]
    for start, end in zip(starts[:-1] if followed else starts, [*starts[1:], len(text)]):
        if not any(start < it.position - offset < end for it in damaged):
            complaint = re.search(r"^fio: (.+)", text[start:end], re.MULTILINE)
            reason = f"fio failed: {complaint[1]}" if complaint else "fio's output is cut short before its report"
            yield Omission(offset + start, reason)


def _same_run(preamble: asked.Preamble, earlier: list[Printout], later: Printout) -> bool:
    """Whether it is the run's last report in the other format, or a further one of --status-interval."""
    if earlier[-1].is_json != later.is_json and _outline(earlier[-1]) == _outline(later):
        return True
    before = next((it for it in reversed(earlier) if it.is_json == later.is_json), None)
    if not (before and before.entries and later.entries and before.time and later.time):
        return False
    one, other, waited = before.entries[0], later.entries[0], later.time - before.time
    if (one.name, one.options, one.process) != (other.name, other.options, other.process) or waited < 0:
        return False
    if later.is_json:
        grown = (later.elapsed or 0) - (before.elapsed or 0)
        return abs(grown - waited) < BETWEEN_REPORTS + (0.5 if grown else 0)
    return bool(preamble.banners) or abs(other.seconds - one.seconds - waited) <= from_text.ONE_REPORT


def _outline(printout: Printout) -> list[tuple[str, int, float]]:
    return [(entry.name, entry.group, entry.seconds) for entry in printout.entries[:1]]


def _of_run(preamble: asked.Preamble, printouts: list[Printout]) -> Iterator[Found]:
    """The last report counts. Its JSON has the exact figures, and its text the exact number of jobs."""
    alike = [it for it in printouts if it.is_json] or printouts
    last = alike[-1]
    if last is not printouts[-1] and len(last.entries) == len(printouts[-1].entries):
        for entry, twin in zip(last.entries, printouts[-1].entries):
            entry.jobs = twin.jobs
    if len(alike) > 1:
        reason = f"{counted(len(alike) - 1, 'interim report')} of fio, left out for the last one"
        yield Omission(alike[0].start, reason, lost=False)
    if not last.entries:
        yield Omission(last.start, "fio's report lists no job")
    yield from results.of_printout(last, preamble)
