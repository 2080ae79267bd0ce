"""Turn the output of `perf script` into folded stacks: `process;caller;callee COUNT`, a line for each stack."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, groupby, takewhile
from pathlib import PurePosixPath

KERNEL = "_[k]"  # after the name of a kernel's function, as flame graph tools expect it
NO_SYMBOL = "[kernel]" + KERNEL
RARE = "[rare stacks]"
IDLE_TASK = "swapper"
IDLE_LOOP = tuple(f"{name}{KERNEL}" for name in ("poll_idle", "cpu_idle_poll"))
FIRST_KERNEL_ADDRESS = 1 << 63
MOST_BYTES = 2 << 20
LONGEST_NAME = 160
_FRAME = re.compile(r"\t *([0-9a-f]+) (.*) \(([/\[].*|\w*)\)$")


def folded(lines: Iterable[str]) -> str:
    """The rarest stacks beyond MOST_BYTES become one line for each process, so the total stays right."""
    kept: Counter[str] = Counter()
    size = 0
    for stack, count in Counter(map(";".join, _stacks(lines))).most_common():
        size += len(stack)
        kept[stack if size <= MOST_BYTES else f"{stack.partition(';')[0]};{RARE}"] += count
    return "".join(f"{stack} {count}\n" for stack, count in sorted(kept.items()))


def _stacks(lines: Iterable[str]) -> Iterator[list[str]]:
    """A sample is its process's name, then a line for each frame from the innermost, then an empty line."""
    process, frames = "", []
    for line in chain(lines, ["\n"]):
        if found := _FRAME.match(line):
            frames.append(_frame(int(found[1], 16), found[2], found[3]))
        elif line.strip():
            process = _clean(re.sub(r"\d+", "N", line.strip()))
        elif process:
            if not (process == IDLE_TASK and set(frames[:2]).intersection(IDLE_LOOP)):
                yield [process, *_without_repeats(reversed(_possible(frames)))]
            process, frames = "", []


def _frame(address: int, symbol: str, file: str) -> str:
    """Without a symbol, a frame goes by its file. One in no file is what following a missing frame pointer gives."""
    if symbol != "[unknown]":
        return _clean(symbol) + KERNEL * (address >= FIRST_KERNEL_ADDRESS)
    if address >= FIRST_KERNEL_ADDRESS:
        return NO_SYMBOL
    return "" if file == "[unknown]" else f"[{_clean(PurePosixPath(file).name.strip('[]'))}]"


def _possible(frames: list[str]) -> list[str]:
    """The kernel calls no program. Such a caller is a number from the register that should hold the frame pointer."""
    inner = list(takewhile(lambda frame: frame.endswith(KERNEL), frames))
    return [*inner, *(frame for frame in frames[len(inner) :] if not frame.endswith(KERNEL))]


def _without_repeats(frames: Iterable[str]) -> Iterator[str]:
    for frame, run in groupby(filter(None, frames)):
        yield from [frame] if frame.startswith("[") else run


def _clean(name: str) -> str:
    return " ".join(name.replace(";", ":").split())[:LONGEST_NAME]
