"""Undoes what terminals and mail programs do to a tool's output, and finds the commands that were pasted with it."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterator, Sequence
from typing import NamedTuple

NUMBER = r"\d+(?:\.\d+)?"
_TYPOGRAPHY = str.maketrans(
    {
        **dict.fromkeys("\xa0\u2002\u2003\u2007\u2009\u202f\u3000\t\0", " "),
        **dict.fromkeys("\u200b\ufeff\xad"),
        **dict.fromkeys("\u2018\u2019", "'"),
        **dict.fromkeys("\u201c\u201d", '"'),
        **dict.fromkeys("\u2010\u2011", "-"),
    }
)
_COLOURS = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]|\x1b\][^\x07\n]*\x07")
_MARGIN = re.compile(r"^(?: *>(?!=))* *", re.MULTILINE)


class Section(NamedTuple):
    """The output of one run, and the text between it and the output before it."""

    position: int
    text: str
    above: str


def cleaned(text: str) -> str:
    """The same lines without quotation marks, indentation, colours and typographic characters."""
    text = re.sub(r"\r+\n", "\n", text)
    text = text.replace("\r", " " if text.count("\n") > 1 else "\n")  # fio redraws its line of progress
    text = _COLOURS.sub("", text).translate(_TYPOGRAPHY)
    return _MARGIN.sub("", re.sub(r"(?<=\s)[\u2013\u2014](?=\w)", "--", text))


def line_of(text: str, position: int) -> int:
    return text.count("\n", 0, position) + 1


def phrase(pattern: str) -> re.Pattern[str]:
    """A pattern in which a space also stands for a line break, since mail programs wrap long lines."""
    return re.compile(pattern.replace(" ?", r"\s*").replace(" ", r"\s+"), re.MULTILINE)


def first(pattern: str, text: str) -> str | None:
    found = phrase(pattern).search(text)
    return found[1] if found else None


def figure(pattern: str, text: str) -> float | None:
    """The number at `#` in the pattern. One that the end of the text may have cut is none."""
    found = first(pattern.replace("#", rf"({NUMBER})(?=[^\d.,]|, )"), text)
    return None if found is None else float(found)


def sections(text: str, landmarks: Sequence[str]) -> Iterator[Section]:
    """Cut a text into runs. A tool prints its `landmarks` in this order, though a sender may have left some out."""
    marks = sorted(
        (found.start(), found.end(), rank)
        for rank, landmark in enumerate(landmarks)
        for found in phrase(landmark).finditer(text)
    )
    starts = [index for index, mark in enumerate(marks) if not index or mark[2] <= marks[index - 1][2]]
    for index, following in zip(starts, [*starts[1:], None]):
        start, end = marks[index][0], marks[following][0] if following else len(text)
        yield Section(start, text[start:end], text[marks[index - 1][1] if index else 0 : start])


def commands(tool: str, text: str) -> list[list[str]]:
    """The arguments of each command for `tool`, the last one first. No shell ever sees them."""
    joined = re.sub(r"\\ *\n+|(?<=\S) *\n+(?=--?[a-z]|https?://)", " ", text)
    pattern = rf"(?:^|[\s/`$#]){tool}(?:\.exe)?((?: +[^\s|;`]+)+)"
    return [_arguments(found[1]) for found in re.finditer(pattern, joined)][::-1]


def the_one(candidates: Sequence[list[str]]) -> list[str]:
    """The command that printed an output. Where several can have, as in a list of them, a guess would mislead."""
    return candidates[0] if candidates and all(it == candidates[0] for it in candidates) else []


def _arguments(line: str) -> list[str]:
    line = re.split(r"\s(?:#|&|[12]?>)", line)[0]
    try:
        return shlex.split(line)
    except ValueError:
        return line.split()
