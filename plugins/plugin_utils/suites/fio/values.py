"""Read numbers as fio does: its units, its variables and its arithmetic."""

from __future__ import annotations

import ast
import operator
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from ...core import forms

VARIABLE = r"\$\{(\w+)\}"
OPERATORS: dict[type, Callable[[int, int], int]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: lambda base, power: int(base ** min(abs(power), 64)),
}
USUAL_BLOCK = 4096


def with_variables(text: str, variables: Mapping[str, Any]) -> str:
    """`${depth}` is the parameter DEPTH, or else `depth`. One that has no value stays as it is."""

    def value(match: re.Match[str]) -> str:
        found = variables.get(match[1].upper(), variables.get(match[1].lower(), match[0]))
        return str(int(found) if isinstance(found, bool) else found)

    return re.sub(VARIABLE, value, text)


def in_powers_of_1024(text: str, kb_base: int) -> str:
    """Write out what fio counts in thousands: 4KiB by default, and 4k with kb_base=1000."""

    def amount(match: re.Match[str]) -> str:
        if bool(match[3]) != (kb_base == 1024):
            return match[0]
        return str(int(float(match[1]) * 1000 ** forms.SIZE_UNITS.index(match[2].lower())))

    return re.sub(r"(?i)(?<![\w.])(\d+(?:\.\d+)?)([kmgtp])(?:(ib)|i|b)?(?!\w)", amount, text)


def calculated(text: str, keywords: Mapping[str, int]) -> str:
    """Work out `$ncpus*2` and `(4k*3)`."""
    filled = text
    for word, number in keywords.items():
        filled = filled.replace(f"${word}", str(number))
    if not filled.startswith("(") and (filled == text or not re.search(r"[-+*/]", filled)):
        return filled
    plain = re.sub(r"(?i)\d+[kmgtp]i?b?", lambda match: str(forms.size(match[0])), filled).replace("^", "**")
    try:
        return str(_value(ast.parse(plain, mode="eval").body))
    except (SyntaxError, ArithmeticError, ValueError):
        raise ValueError(f'"{text}" cannot be worked out. Write the number itself.') from None


def _value(node: ast.expr) -> int:
    if isinstance(node, ast.Constant) and isinstance(node.value, int):
        return node.value
    if isinstance(node, ast.BinOp) and type(node.op) in OPERATORS:
        found = OPERATORS[type(node.op)](_value(node.left), _value(node.right))
        if abs(found) < 2**64:
            return found
    raise ValueError(node)


def per_direction(value: Any) -> dict[str, int]:
    """Read one of fio's sizes or rates: `4k` for reads and writes, or `4k,64k`. What is 0 or unreadable is left out."""
    parts, found = str(value).split(","), {}
    for way, part in zip(("read", "write"), [*parts, parts[-1]]):
        with suppress(ValueError):
            found[way] = forms.size(part)
    return {way: amount for way, amount in found.items() if amount}


def over_directions(inherited: Any, value: Any) -> Any:
    """In `bs=,64k` the reads keep the size that they had."""
    parts = str(value).split(",")
    if inherited is None or all(parts):
        return value
    before = str(inherited).split(",")
    return ",".join(part or before[min(index, len(before) - 1)] for index, part in enumerate(parts))


def bounds(value: Any) -> list[str]:
    """The ends of a range, `4k-1M` or `4k:1M`, or the one value."""
    return re.split("[-:]", str(value))


def block_sizes(job: Mapping[str, Any]) -> list[int]:
    """Every size of block that a job names."""
    typed = re.sub(r"/\d*", "", str(job["bssplit"])) if "bssplit" in job else str(job.get("bsrange", job["bs"]))
    found = (size for part in re.split("[-:,/]", typed) for size in per_direction(part).values())
    return sorted(set(found)) or [USUAL_BLOCK]
