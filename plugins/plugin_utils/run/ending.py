"""What a user is told when a run is over, however it ended: its folder, and the command that carries on."""

from __future__ import annotations

import re
import shlex
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from ..core.display import counted
from ..core.redaction import SECRET_TEXT
from ..results.model import STATUSES
from .options import CARRYING_ON

EXTRA = ("-e", "--extra-vars")
OF_THE_LAST_RUN = re.compile(rf"(?:^|\s+)(?:{'|'.join(CARRYING_ON)}|benchmark_run_name)=(?:\"[^\"]*\"|'[^']*'|\S*)")


def ending(
    record: Mapping[str, Any], statuses: Collection[str], folder: Path, typed: Sequence[str], reported: bool
) -> str:
    """`typed` is the playbook's command line."""
    counts, expected = Counter(statuses), record["expected"]
    tally = ", ".join(f"{counts[status]:,} {status}" for status in STATUSES if counts[status])
    unfinished = len(statuses) < expected or record["state"] == "running"
    held = f"{len(statuses):,} of {counted(expected, 'sample')}" if unfinished else counted(len(statuses), "sample")
    lines = [f"Run folder: {folder} ({held}{tally and ': '}{tally})"]
    if unfinished:
        lines.append(f"To carry on: {command(typed, 'benchmark_resume', folder)}")
    elif reported:
        lines.append(f"To add points or repeats: {command(typed, 'benchmark_extend', folder)}")
    if statuses and not reported:
        lines.append(f"To write the report: {report_command(typed, folder)}")
    return "\n".join(lines)


def command(typed: Sequence[str], variable: str, folder: Path) -> str:
    """The same command line for a stored run."""
    words = list(_arguments(typed))
    cleared = [it for it in CARRYING_ON if it != variable and any(it in word for word in words)]  # it is in JSON
    return _joined([*words, "-e", " ".join([_assignment(variable, folder), *(f"{it}=" for it in cleared)])])


def report_command(typed: Sequence[str], folder: Path) -> str:
    """With the inventory and the variables, which hold the report's options."""
    kept, words = [], iter(_arguments(typed))
    for word in words:
        if word in (*EXTRA, "-i", "--inventory", "--vault-id", "--vault-password-file", "--vault-pass-file"):
            kept += [word, next(words, "")]
        elif word.startswith(("-i", "--inventory=", "--vault-", "--ask-vault-pass", "-J")):
            kept.append(word)
    return _joined(["benchlab.poc.report", *kept, "-e", _assignment("report_run", folder)])


def _arguments(typed: Sequence[str]) -> Iterator[str]:
    words = iter(typed[1:])
    for word in words:
        if word in EXTRA or word.startswith(("-e", "--extra-vars=")):
            value = next(words, "") if word in EXTRA else word.removeprefix("--extra-vars=").removeprefix("-e")
            value = value if value.startswith(("{", "@")) else OF_THE_LAST_RUN.sub("", value).strip()
            yield from ("-e", SECRET_TEXT.sub(r"\1...", value)) if value else ()
        else:
            yield word


def _assignment(variable: str, folder: Path) -> str:
    """Ansible splits -e at spaces, after the shell has."""
    path = folder.relative_to(Path.cwd()) if folder.is_relative_to(Path.cwd()) else folder
    return f'{variable}="{path}"' if re.search(r"[\s']", str(path)) else f"{variable}={path}"


def _joined(words: Sequence[str]) -> str:
    return shlex.join(["ansible-playbook", *words])
