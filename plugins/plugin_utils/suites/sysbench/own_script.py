"""A user's own Lua script: its options, and the files that it needs on the hosts."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...core import forms
from ...core.errors import LabError
from ...core.user_files import UserFile, read_text

ENTRY, LOGIN = "benchlab.lua", "login.cnf"
PARAMETERS = {  # sysbench's options that the suite sets, each with the parameter to use
    "(num_)?threads": "threads",
    "(max_)?time|events|max_requests|forced_shutdown": "time",
    "(tx_)?rate": "rate",
    "warmup_time": "warmup",
    "tables": "tables",
    "table_size": "table_size",
    "rand_type": "rand_type",
}
RESERVED = (
    r"mysql_(host|port|socket|user|password|db|ssl.*|dry_run)|pgsql_(host|port|user|password|db)|db_driver|config_file"
    r"|report_(interval|checkpoints)|histogram|percentile|verbosity|start_after|help|version|test"
)
# What sysbench and LuaJIT bring along.
INSTALLED = re.compile(
    r"oltp_(common|delete|insert|point_select|read_only|read_write|update_(non_)?index|write_only)|bulk_insert"
    r"|select_random_(points|ranges)|ffi|bit|io|os|math|debug|coroutine|package|(jit|string|table)(\.\w+)?"
)
COMMENT_OR_STRING = re.compile(
    r"""--\[(=*)\[[\s\S]*?\]\1\]|--.*|\[(=*)\[[\s\S]*?\]\2\]|(?P<quoted>"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')"""
)
REQUIRED = re.compile(r"""\brequire\s*\(?\s*["']([\w./-]+)["'](?!\s*\.\.)""")
RUN_FILE = re.compile(r"""\b(?:dofile|loadfile)\b[^\n]*?["']/?([\w./-]+\.lua)["']""")


def is_own(script: str) -> bool:
    return script.lower().endswith(".lua") or "/" in script


def script_options(value: Any) -> dict[str, str]:
    """The form: a mapping, or the options as they stand on a command line."""
    pasted = isinstance(value, str) and value.lstrip().startswith("--")
    options = {}
    for typed, given in (_pasted(value) if pasted else forms.mapping(value)).items():
        name = typed.strip().removeprefix("--").replace("-", "_")
        if not re.fullmatch(r"[A-Za-z]\w*", name, re.ASCII):
            raise ValueError("an option's name has only letters, digits, _ and -. Write it like --range-size=10.")
        for pattern, parameter in PARAMETERS.items():
            if re.fullmatch(pattern, name):
                raise ValueError(f"{name} is set by the parameter {parameter}. Use that.")
        if re.fullmatch(RESERVED, name):
            raise ValueError(f"the suite sets {name}, to reach the lab's MySQL and read the results. Remove it.")
        options[name] = _option_value(given)
    return dict(sorted(options.items()))


def _pasted(line: str) -> dict[str, Any]:
    words = shlex.split(line.replace("\\\n", " ").translate(str.maketrans("\u201c\u201d\u2018\u2019", "\"\"''")))
    if not all(word.startswith("--") for word in words):
        raise ValueError("sysbench's options are written --name=value. Leave out all other words.")
    return {name: given if equals else True for name, equals, given in (word.partition("=") for word in words)}


def _option_value(value: Any) -> str:
    if value is None or isinstance(value, bool):
        return "off" if value is False else "on"
    return ",".join(map(forms.text, value)) if isinstance(value, list) else forms.text(value)


def script_files(value: Any) -> list[str]:
    return list(forms.listing(forms.text)(value))


@dataclass(frozen=True)
class OwnScript:
    """`texts` has every file by its path from the script's folder, with the script first."""

    texts: Mapping[str, str]
    files: tuple[UserFile, ...]

    @classmethod
    def read(cls, options: Mapping[str, Any]) -> OwnScript:
        main, *more = (_path(it) for it in (options["script"], *options.get("script_files", ())))
        waiting = {_placed(path, main.parent): path for path in (main, *more)}
        texts: dict[str, str] = {}
        files = []
        while waiting:
            name = next(iter(waiting))
            file, texts[name] = read_text(f"script_files.{name}" if texts else "script", str(waiting.pop(name)))
            files.append(file)
            if name in (ENTRY, LOGIN):
                raise LabError(f"script: the suite has a file of its own named {name}. Rename yours.")
            if len(texts) == 1 or name.endswith(".lua"):
                needed = _needed(name, texts[name], main.parent, {*texts, *waiting})
                waiting |= {it: main.parent / it for it in needed}
        return cls(texts, tuple(files))

    @property
    def entry(self) -> str:
        """Lua that runs the script. Its name is spelt in numbers, so that no character of it means anything."""
        name = "".join(f"\\{byte}" for byte in f"./{next(iter(self.texts))}".encode())
        return f'dofile("{name}")\n'

    @property
    def builds_on_oltp(self) -> bool:
        return any(it.startswith("oltp_") for text in self.texts.values() for it in REQUIRED.findall(_code(text)))


def _path(typed: str) -> Path:
    return Path(os.path.normpath(Path(typed).expanduser().absolute()))


def _placed(path: Path, folder: Path) -> str:
    """A file from outside the script's folder lands beside the script."""
    return path.relative_to(folder).as_posix() if path.is_relative_to(folder) else path.name


def _code(text: str) -> str:
    return COMMENT_OR_STRING.sub(lambda found: found["quoted"] or " ", text)


def _needed(name: str, text: str, folder: Path, known: set[str]) -> Iterator[str]:
    """The files in `folder` that a script names, and that are not `known` yet."""
    code = _code(text)
    for module in REQUIRED.findall(code):
        places = [os.path.normpath(f"./{module.replace('.', '/')}{end}") for end in (".lua", "/init.lua")]
        found = [it for it in places if it in known or (folder / it).is_file()]
        if not found and not INSTALLED.fullmatch(module):
            raise LabError(
                f'script: {name} requires "{module}", and there is no {folder / places[0]}. '
                "Put it there, or name it in script_files."
            )
        yield from (it for it in found[:1] if it not in known)
    for path in map(os.path.normpath, RUN_FILE.findall(code)):
        if path not in known and not path.startswith("..") and (folder / path).is_file():
            yield path
