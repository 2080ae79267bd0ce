"""Read a user's site file on the control node, with the files that it includes."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath

from ...module_utils.system.identifiers import SECRET_WORD
from ..core.errors import LabError
from ..core.redaction import SECRET
from ..core.user_files import UserFile, read_text
from . import syntax
from .syntax import Directive

VARIABLE = "nginx_site_file"
ON_EVERY_HOST = ("mime.types", "fastcgi_params", "fastcgi.conf", "scgi_params", "uwsgi_params")
PROXY_PARAMS = {  # the headers that Debian's file of this name sets; the RHEL family has none
    "Host": "$http_host",
    "X-Real-IP": "$remote_addr",
    "X-Forwarded-For": "$proxy_add_x_forwarded_for",
    "X-Forwarded-Proto": "$scheme",
}
CERTIFICATE_SNIPPETS = ("options-ssl-nginx.conf", "snakeoil.conf")  # of Certbot, and of Debian
SITE_FOLDERS = ("sites-available", "sites-enabled", "conf.d")
DUMPED = re.compile(r"^# configuration file (/.+):$", re.MULTILINE)  # as `nginx -T` heads each file
SECRET_NAME = re.compile(rf"{SECRET_WORD}|(?<![a-z])(auth|key|session|jwt)(?![a-z])", re.IGNORECASE)
SETS_A_VALUE = re.compile(r"set|if|add_header|\w+_set_header|\w+_param")
SECRET_COMMENT = re.compile(rf"(#[^\n]*?{SECRET_WORD}[\"']?[ \t=:]+)[^\n]+", re.IGNORECASE)


class Notes:
    """What was set aside or mapped: one line for each kind of change, with the places."""

    def __init__(self) -> None:
        self._places: dict[str, list[Directive]] = defaultdict(list)

    def add(self, directive: Directive, text: str) -> None:
        """`{}` in the text stands for the directives' names."""
        self._places[text].append(directive)

    def set_aside(self, directive: Directive, reason: str) -> None:
        self.add(directive, f"set aside {{}}: {reason}")

    def lines(self) -> list[str]:
        found = []
        for text, places in self._places.items():
            origins = list(dict.fromkeys(it.origin for it in places))
            where = ", ".join(origins[:3]) + (f" and {len(origins) - 3} more" if len(origins) > 3 else "")
            found.append(f"{text.replace('{}', ', '.join(dict.fromkeys(it.name for it in places)))} ({where})")
        return found


@dataclass
class SiteSource:
    """`directives` have each included file in the place of its `include`, except nginx's own."""

    path: Path
    notes: Notes = field(default_factory=Notes)
    files: dict[Path, UserFile] = field(default_factory=dict)
    directives: list[Directive] = field(default_factory=list)
    dumped: dict[str, list[Directive]] = field(default_factory=dict)

    @classmethod
    def read(cls, typed: str) -> SiteSource:
        site = cls(Path(os.path.normpath(Path(typed).expanduser().absolute())))
        site.directives = list(site._included(site._parse(VARIABLE, site.path), (str(site.path),)))
        return site

    @property
    def _base(self) -> Path:
        """The folder that stands for /etc/nginx."""
        return self.path.parent.parent if self.path.parent.name in SITE_FOLDERS else self.path.parent

    def _parse(self, name: str, path: Path) -> list[Directive]:
        file, text = read_text(name, str(path))
        label, heads = re.sub(r"\s", " ", path.name), list(DUMPED.finditer(text))
        ends = [*(it.start() for it in heads[1:]), len(text)]
        parts = {it[1]: syntax.parse(text, label, it.end(), end) for it, end in zip(heads, ends)}
        self.dumped |= parts
        found = list(parts.values()) or [syntax.parse(text, label)]
        shown = _masked(text, [it for part in found for it in part])
        self.files.setdefault(path, file if shown == text else file.masked_as(shown))
        return found[0]

    def _included(self, directives: Iterable[Directive], within: tuple[str, ...]) -> Iterator[Directive]:
        for it in directives:
            if it.name != "include" or it.block is not None:
                yield it if it.block is None else it.with_block(self._included(it.block, within))
                continue
            if len(it.args) != 1:
                raise LabError(f"{it.origin}: include takes one file. Is a semicolon missing?")
            found = self._find(it.first)
            for name, inner in found.items():
                if name in within:
                    raise LabError(f"{it.origin}: {it.first} includes itself, by way of this line.")
                yield from self._included(inner, (*within, name))
            if not found:
                yield from self._in_place_of(it)

    def _find(self, pattern: str) -> dict[str, list[Directive]]:
        """The customer's path is looked for beside the site file, by ever shorter ends of it."""
        if self.dumped:
            whole = str(PurePosixPath(next(iter(self.dumped))).parent / pattern)
            return {name: it for name, it in self.dumped.items() if fnmatchcase(name, whole)}
        parts = [it for it in PurePosixPath(pattern).parts if it != "/"]
        shortest = 2 if _is_glob(pattern) and len(parts) > 1 else 1  # a bare *.conf would take in every file here
        for start in range(len(parts) - shortest + 1):
            for folder in dict.fromkeys((self._base, self.path.parent)):
                paths = sorted(it for it in folder.glob("/".join(parts[start:])) if it.is_file())
                paths = [it for it in paths if not (_is_glob(pattern) and it.name.startswith("."))]
                if paths:
                    return {str(it): self._parse(self._name(it), it) for it in map(_normal, paths)}
        return {}

    def _name(self, path: Path) -> str:
        return f"{VARIABLE}/{os.path.relpath(path, self._base).replace('../', '')}"

    def _in_place_of(self, include: Directive) -> list[Directive]:
        name = PurePosixPath(include.first).name
        if name in ON_EVERY_HOST:
            self.notes.add(include, f"{name} is the server's own, from /etc/nginx")
            return [include.with_args(f"/etc/nginx/{name}")]
        if name == "proxy_params":
            self.notes.add(include, f"proxy_params sets {', '.join(PROXY_PARAMS)}, as Debian's does")
            return [Directive("proxy_set_header", it, origin=include.origin) for it in PROXY_PARAMS.items()]
        if name in CERTIFICATE_SNIPPETS or _is_glob(include.first):
            self.notes.set_aside(include, f"nothing beside the site file matches {include.first}")
            return []
        raise LabError(
            f"{include.origin}: the included file {include.first} is missing. Put it in {self._base}, remove the "
            "line, or ask for the output of `nginx -T`, which holds every file."
        )


def _normal(path: Path) -> Path:
    return Path(os.path.normpath(path))


def _is_glob(pattern: str) -> bool:
    return any(it in pattern for it in "*?[")


def _masked(text: str, directives: list[Directive]) -> str:
    pieces, position = [], 0
    for start, end in sorted(span for it in syntax.walk(directives) for span in _secret_spans(it)):
        pieces += [text[position:start], SECRET]
        position = end
    return SECRET_COMMENT.sub(rf"\1{SECRET}", "".join(pieces) + text[position:])


def _secret_spans(it: Directive) -> list[tuple[int, int]]:
    """The literal values beside a name such as Authorization."""
    if it.name in ("secure_link_secret", "secure_link_md5"):
        return list(it.spans[1:])
    if it.name == "map" and SECRET_NAME.search(it.first):
        return [entry.spans[0] for entry in it.block or () if entry.name not in ("default", "include", "")]
    if not (SETS_A_VALUE.fullmatch(it.name) and SECRET_NAME.search(it.first)):
        return []
    values = zip(it.args[1:], it.spans[2:])
    return [span for value, span in values if not re.fullmatch(r"\$\w+\)?|[!=~*)]*|always", value)]
