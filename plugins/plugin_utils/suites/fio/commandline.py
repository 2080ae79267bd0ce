"""Read a pasted fio command into statements, as a shell and then fio would. No shell ever sees it."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterator
from pathlib import PurePosixPath

from ...core.errors import LabError
from . import jobfile, options, params
from .jobfile import SECTION, JobText, Statement

WHERE = "command_line"
PROMPT = r"^(\[[^\]]*\]|\S+@\S+)?[$#] +"
WRAPPERS = ("sudo", "-E", "time", "env", "nohup")
REDIRECTION = r"[12&]?>>?(&\d)?"
STRUCTURE = ("name", "section", "readonly", "stonewall", "new_group", "wait_for", "kb_base", "rwmixwrite")
NAMES = {
    *(*params.FIO_OPTIONS, *options.ALIASES, *options.WHY_SET_ASIDE, *options.WHY_REFUSED),
    *(*STRUCTURE, "directory", "filename_format"),
}


def read(command: str) -> JobText:
    source, words = JobText(), _words(command)
    while words and (words[0] in WRAPPERS or re.match(r"\w+=", words[0])):
        name, equals, value = words.pop(0).partition("=")
        source.variables.update({name.upper(): value} if equals else {})
    if words and PurePosixPath(words[0]).name.lower() in ("fio", "fio.exe"):
        del words[0]
    elif not words or not words[0].startswith("-"):
        raise LabError(f"{WHERE} must start with fio. Remove what stands before it; the parameter cores pins the jobs.")
    own, paths = [Statement(WHERE, SECTION, "global")], []
    for statement in statements(words):
        if not statement.key:
            paths.append(statement.value or "")
        elif statement.key == "section":
            source.sections.append(statement.value or "")
        else:
            own.append(statement._replace(key=SECTION) if statement.key == "name" else statement)
    first, *later = [_job_file(path, source) for path in paths] or [[]]
    source.parts = [own + first, *later]
    return source


def _words(command: str) -> list[str]:
    """Up to a pipe or a comment, and with `$NAME` as `${NAME}`."""
    text = re.sub(r"\$\(nproc\)|`nproc`", "$ncpus", re.sub(PROMPT, "", command))
    text = re.sub(r"\$(?!(?:ncpus|mb_memory|pagesize|jobname|jobnum|filenum|clientuid))(\w+)", r"${\1}", text)
    text = re.split(r"\s(?:#|\|(?!\|))", text)[0].rstrip("&;\\ ")
    if found := re.search(r"\$\(|`|&&|\|\||;", text):
        raise LabError(f'{WHERE}: "{found[0]}" runs another command, which is refused. Give one fio command an entry.')
    try:
        return shlex.split(text)
    except ValueError as error:
        raise LabError(f"{WHERE}: {str(error).lower()}. Paste the whole command.") from error


def statements(words: list[str]) -> Iterator[Statement]:
    """A word that is no option has no key."""
    while words:
        word = words.pop(0)
        if redirection := re.match(REDIRECTION, word):
            del words[: redirection[0] == word and not redirection[1]]
            yield Statement(f"{WHERE}, {word}", "output", word)
        elif word.startswith("-"):
            typed, equals, value = word.removeprefix("-").removeprefix("-").partition("=")
            key = _in_full(typed, word)
            wanted = r"[01]" if options.ALIASES.get(key, key) in options.BARE.split() else r"(?!--?[a-z]|[12&]?>).*"
            follows = not equals and words and re.fullmatch(wanted, words[0])
            yield Statement(f"{WHERE}, {word}", key, words.pop(0) if follows else value if equals else None)
        else:
            yield Statement(WHERE, "", word)


def _in_full(typed: str, word: str) -> str:
    """fio takes the start of a name, if only one option starts so."""
    found = sorted({options.ALIASES.get(name, name) for name in NAMES if name.startswith(typed)})
    if typed in NAMES or not found:
        return typed
    if len(found) > 1:
        raise LabError(f"{WHERE}, {word}: this could be {', '.join(found[:5])}. Write the name in full.")
    return found[0]


def _job_file(path: str, source: JobText) -> list[Statement]:
    try:
        return jobfile.read(path, source.files)
    except LabError as error:
        raise LabError(f'{WHERE}: "{path}" is no option, so fio takes it for a job file. {error}') from error
