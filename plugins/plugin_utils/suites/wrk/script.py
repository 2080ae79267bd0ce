"""The Lua that makes wrk send a user's own request, and run their script."""

from __future__ import annotations

import base64
import re
import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ...contract.point import Point
from ...core import forms
from ...core.errors import LabError, each
from ...core.forms import Form
from ...core.redaction import SECRET
from ...core.user_files import UserFile, read_text
from . import request
from .request import SECRET_NAME, PointRequest

REPORT, OWN, PLAN, USERS = "wrk_report.lua", "wrk_own.lua", "wrk_request.lua", "script.lua"
SECRETS = [
    # wrk.headers["Cookie"] = "...", and token = "..."
    re.compile(rf"""({SECRET_NAME}[\w-]*\\?["']?\]?\s*[=:]\s*(?:\\?["']|\[\[))[^\n]+?(?=\\?["']|\]\])""", re.I),
    # within a text: a header's line, a field of a form, and what follows a scheme of authorization
    re.compile(rf"""({SECRET_NAME}[\w-]*(?:: |=(?!=)))[^"'\\&\n]+""", re.I),
    re.compile(r"""(\b(?:Bearer|Basic) )[^"'\\\s]+"""),
]


def _arguments(value: Any) -> list[str]:
    """A list, or the words as they would follow `--` on wrk's command line."""
    is_line = isinstance(value, str) and not value.lstrip().startswith("[")
    return shlex.split(value) if is_line else [forms.text(item) for item in forms.items(value)]


PARAMS: Mapping[str, Form[Any]] = {
    "script": forms.text,
    "script_args": _arguments,
    "script_files": lambda value: list(forms.listing(forms.text)(value)),
}


def validate(point: Point) -> None:
    options = point.options
    for name in ("script_args", "script_files"):
        if name in options and "script" not in options:
            raise LabError(f"{name} is for a Lua script. Set script too.")
    if options.get("method") == "HEAD":
        raise LabError("method: wrk waits for a body after the answer to HEAD, and would count nothing. Use GET.")
    connection = options.get("headers", {}).get("Connection")
    if connection is not None and ("close" in connection.lower()) == options["keepalive"]:
        raise LabError(
            "headers: Connection contradicts keepalive. Remove the header, and choose the case that you mean."
        )
    _read(point)


def user_files(point: Point) -> list[UserFile]:
    return [_masked(file, text) for file, text in _read(point).values()]


def _read(point: Point) -> dict[str, tuple[UserFile, str]]:
    """The script and its files, by their names in the sample's directory."""
    if "script" not in point.options:
        return {}
    found = {USERS: read_text("script", point.options["script"])}

    def add(typed: str) -> None:
        name = Path(typed).name
        if name in (*found, REPORT, OWN, PLAN, request.FILE):
            raise LabError(f"script_files: each is put beside the script, where {name} is taken. Rename {typed}.")
        found[name] = read_text(f"script_files/{name}", typed)

    each(point.options.get("script_files", ()), add)
    return found


def _masked(file: UserFile, text: str) -> UserFile:
    shown = f"{SECRET}\n" if re.search(SECRET_NAME, file.name, re.IGNORECASE) else text
    for pattern in SECRETS:
        shown = pattern.sub(rf"\1{SECRET}", shown)
    return file if shown == text else file.masked_as(shown)


def is_needed(point: Point, wanted: PointRequest) -> bool:
    """Whether wrk's command line cannot say it all."""
    return "script" in point.options or wanted.private or wanted.method != "GET" or mixes_classes(wanted)


def mixes_classes(wanted: PointRequest) -> bool:
    """wrk itself only counts the answers from 400 up."""
    return min(wanted.status) < 400 <= max(wanted.status)


def files(point: Point, wanted: PointRequest) -> dict[str, str]:
    names = (REPORT, OWN) if is_needed(point, wanted) else (REPORT,)
    return {name: Path(__file__).with_name(name).read_text(encoding="utf-8") for name in names}


def secret_files(point: Point, wanted: PointRequest) -> dict[str, str]:
    if not is_needed(point, wanted):
        return {}
    sent, closes = wanted.sent, not point.options["keepalive"]
    plan = {
        "method": sent["method"],
        "path": sent["path"],
        "headers": {**sent["headers"], **({"Connection": "close"} if closes else {})},
        # Without a length, some servers refuse a POST.
        "body": base64.b64decode(sent["body"]) or (b"" if sent["method"] in request.SENDING else None),
        "closes": closes,
        "counts": mixes_classes(wanted),
        "script": USERS if "script" in point.options else None,
        "arguments": point.options.get("script_args", []),
    }
    return {PLAN: f"return {lua(plan)}\n", **{name: text for name, (_file, text) in _read(point).items()}}


def lua(value: Any) -> str:
    """Data as a Lua expression, in which text stays text."""
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"[{lua(key)}] = {lua(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "{" + ", ".join(map(lua, value)) + "}"
    if isinstance(value, (str, bytes)):
        data = value.encode() if isinstance(value, str) else value
        return '"' + re.sub(rb'[^ -~]|["\\]', lambda found: b"\\%03d" % found[0][0], data).decode() + '"'
    return "nil" if value is None else str(value).lower()
