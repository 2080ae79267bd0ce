"""The HTTP request of a point, for every suite that loads nginx.

A suite adds PARAMS to its own, calls `validate`, `user_files` and `secrets` from its methods of those names, and builds
its load from `request_of`. Its hook before the load passes the request's `probe` to `prove_request` of
module_utils.nginx.request, and its Load has the request's `secret_files`.
"""

from __future__ import annotations

import base64
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from ....module_utils.nginx import site
from ....module_utils.nginx.model import HttpRequest, RequestProbe
from ....module_utils.system.identifiers import SECRET_WORD
from ...contract.point import Point
from ...core import forms
from ...core.display import size_text
from ...core.errors import LabError
from ...core.forms import Form
from ...core.host import Service
from ...core.redaction import SECRET, Masked, clear, masked
from ...core.user_files import UserFile, read_data

FILE = "request.json"
SHORTEST_SECRET = 4  # anything shorter would be found in ordinary words
LARGEST_BODY = 16 * 1024**2  # it travels to each client with each sample
SENDING = ("POST", "PUT", "PATCH")
TOKEN = r"[\w!#$%&'*+.^`|~-]+"
SECRET_NAME = rf"(?:{SECRET_WORD}|\bauth\b|\bkey\b|session|signature|\bsig\b|jwt|[cx]srf)"
SECRET_FIELD = re.compile(
    rf"""((?:^|[?&"])[\w.-]*?{SECRET_NAME}[\w.-]*(?:=|"\s*:\s*"))((?<=")(?:[^"\\]|\\.){{4,}}|[^&"]{{4,}})""",
    re.IGNORECASE,
)
SET_BY_THE_LOAD = {
    "content-length": "It follows from the body. Remove it.",
    "transfer-encoding": "A body is sent with its length. Remove it.",
}


def _without_secret_fields(typed: str) -> str:
    """For a query, a form or JSON."""
    return masked(typed, SECRET_FIELD.sub(rf"\1{SECRET}", typed))


def path(value: Any) -> str:
    """A path with its query. What a browser would encode is encoded."""
    typed = forms.text(clear(value)).partition("#")[0]
    if url := re.match(r"https?://([^/?]*)([^?]*)", typed, re.IGNORECASE):
        raise ValueError(
            "this is a whole URL, and the load goes only to the lab's nginx. Write its path, such as "
            f"{url[2] or '/'}, and name the site with headers: {{Host: {url[1].rpartition('@')[2]}}}."
        )
    return _without_secret_fields(quote(typed if typed.startswith("/") else f"/{typed}", safe="%/?:@!$&'()*+,;=[]"))


def method(value: Any) -> str:
    return forms.matching(r"[A-Za-z]+(-[A-Za-z]+)*", "an HTTP method, such as GET or POST")(value).upper()


def headers(value: Any) -> dict[str, str]:
    """A mapping, or `Name: value` in a list or on lines. No message quotes a value, since it may be a secret."""
    found: dict[str, str] = {}
    for typed, item in _header_pairs(value):
        name = typed.strip().title()
        if not re.fullmatch(TOKEN, name, re.ASCII):
            raise ValueError("a header's name holds a space or another character that HTTP forbids there.")
        if isinstance(item, (Mapping, list)) or item is None or re.search(r"[\x00-\x1f\x7f]", str(item).strip()):
            raise ValueError(f"the value of {name} is not one line of text. Put quotes around it.")
        if name in found:
            raise ValueError(f"{name} is there twice. Join its values in one.")
        if name.lower() in SET_BY_THE_LOAD:
            raise ValueError(f"{name} cannot be set. {SET_BY_THE_LOAD[name.lower()]}")
        text = str(item).lower() if isinstance(item, bool) else str(clear(item)).strip()
        found[name] = masked(text, SECRET if re.search(SECRET_NAME, name, re.IGNORECASE) else text)
    return dict(sorted(found.items()))


def _header_pairs(value: Any) -> list[tuple[str, Any]]:
    if isinstance(value, str) and value.lstrip().startswith(("[", "{")):
        try:
            value = forms.items(value)
        except ValueError:
            raise ValueError("this starts like a list or mapping, but is not valid YAML or JSON.") from None
    if isinstance(value, Mapping):
        return [(str(name), item) for name, item in value.items()]
    if isinstance(value, (list, tuple)):
        return [pair for item in value for pair in _header_pairs(item)]
    lines = [line.partition(":") for line in str(value).splitlines() if line.strip()]
    if not all(colon for _name, colon, _text in lines):
        raise ValueError("a header has no colon. Write them like {Accept: application/json}.")
    return [(name, text) for name, _colon, text in lines]


def body(value: Any) -> str:
    """`memory`, a size, or the text to send. A mapping or a list is sent as JSON."""
    typed = json.dumps(value, ensure_ascii=False, default=str) if isinstance(value, (Mapping, list)) else clear(value)
    if str(typed).strip().lower() == "memory":
        return "memory"
    return forms.size_label(typed) if _is_size(typed) else _without_secret_fields(str(typed))


def _is_size(value: Any) -> bool:
    try:
        forms.size(value)
    except ValueError:
        return False
    return True


def status(value: Any) -> int | list[int]:
    """The status of a right answer, or several."""
    codes = sorted(set(forms.listing(forms.integer(200, 599))(value)))
    if not codes:
        raise ValueError("the list is empty. Write a status, such as 200.")
    return codes[0] if len(codes) == 1 else codes


PARAMS: Mapping[str, Form[Any]] = {
    "path": path,
    "method": method,
    "headers": headers,
    "body": body,
    "body_file": forms.text,
    "status": status,
}


@dataclass(frozen=True)
class PointRequest:
    """`url`, `path` and `headers` may be shown. What is sent is in `sent`, which goes only into secret files.

    status   those of a right answer.
    length   of the right answer, if it is one of the role's own.
    """

    server: str
    method: str
    path: str
    headers: Mapping[str, str]
    body: bytes
    status: tuple[int, ...]
    length: int | None

    @property
    def url(self) -> str:
        return self.server + self.path

    @property
    def private(self) -> bool:
        """Whether it has a secret or a body, and so does not fit on a command line."""
        return bool(self.body) or self.sent != self._shown

    @property
    def sent(self) -> HttpRequest:
        return {
            **self._shown,
            "path": clear(self.path),
            "headers": {name: clear(value) for name, value in self.headers.items()},
            "body": base64.b64encode(self.body).decode(),
        }

    @property
    def probe(self) -> RequestProbe:
        return {"shown": self._shown, "file": FILE if self.private else None}

    @property
    def secret_files(self) -> dict[str, str]:
        """What the probe reads in the sample's directory."""
        return {FILE: json.dumps(self.sent)} if self.private else {}

    @property
    def _shown(self) -> HttpRequest:
        return {
            "server": self.server,
            "method": self.method,
            "path": str(self.path),
            "headers": {name: str(value) for name, value in self.headers.items()},
            "body": "",
            "status": list(self.status),
            "length": self.length,
        }


def is_own(point: Point) -> bool:
    """Whether the user says what to request. Otherwise `body` names one of the role's answers."""
    return "path" in point.options or "script" in point.options


def served_size(point: Point) -> int | None:
    """The size of the role's file that must be there for the point, if it needs one."""
    return None if is_own(point) or point.options["body"] == "memory" else forms.size(point.options["body"])


def validate(point: Point) -> None:
    options, verb, typed = point.options, point.options.get("method", "GET"), point.declared.get("body")
    if typed is not None and typed != "memory" and not _is_size(typed) and not is_own(point):
        raise LabError(
            f"body: {forms.shown(typed)} is neither memory nor a size such as 0, 1k or 100k. "
            "To send it as the request's body, set path and method."
        )
    if not is_own(point):
        for name in ("method", "body_file", "status"):
            if options.get(name) not in (None, "GET", 200):
                raise LabError(f"{name} is for a request of your own. Set path too.")
        return
    if typed is not None and "body_file" in options:
        raise LabError("body and body_file are both set. Keep one of the two.")
    if typed == "memory" or (_is_size(typed) and verb not in SENDING):
        raise LabError(
            f"body: {typed} names one of the role's answers, and the request is your own. Remove body, "
            "or set method: POST to send so many bytes."
        )
    if (typed is not None or "body_file" in options) and "method" not in options:
        raise LabError("The request has a body and no method. Add method: POST, or the one that you mean.")
    _body_of(point)


def user_files(point: Point) -> list[UserFile]:
    if "body_file" not in point.options:
        return []
    file, text = read_data("body_file", point.options["body_file"]), _body_of(point).decode("utf-8", "replace")
    shown = _without_secret_fields(text)
    return [file.masked_as(str(shown)) if isinstance(shown, Masked) else file]


def secrets(point: Point) -> list[str]:
    """The secrets among the options, in each spelling that the inventory or a tool's output may have."""
    found = {it.clear for it in point.options.get("headers", {}).values() if isinstance(it, Masked)}
    for name in ("path", "body"):
        fields = [it[2] for it in SECRET_FIELD.finditer(clear(point.options.get(name, "")))]
        found |= {*fields, *map(unquote, fields), *(re.sub(r"\\(.)", r"\1", it) for it in fields)}
    return sorted(it for it in found if len(it) >= SHORTEST_SECRET)


def request_of(point: Point, nginx: Service) -> PointRequest:
    """Reads the options `protocol` and `certificate` too. The suite itself adds what closes a connection."""
    options, own, size = point.options, is_own(point), served_size(point)
    given, expected, data = dict(options.get("headers", {})), options.get("status", 200), _body_of(point)
    if users_site := nginx.details.get("site"):
        host = users_site["hosts"][options["protocol"]] if own else site.OWN_HOST
        given = {"Host": host, **given} if host else given
    if _is_json(data):
        given.setdefault("Content-Type", "application/json")
    return PointRequest(
        server=nginx.details["urls"]["http" if options["protocol"] == "http" else options["certificate"]],
        method=options.get("method", "GET"),
        path=options.get("path", "/") if own else site.url_path(size),
        headers=given,
        body=data,
        status=tuple(expected) if isinstance(expected, list) else (expected,),
        length=None if own or "headers" in options else site.body_length(size),
    )


def passes(point: Point, nginx: Service) -> int:
    """How often nginx may count one request: a site can pass it on to other server blocks of its own."""
    return 1 + int(nginx.details["site"]["inner_servers"] if is_own(point) and nginx.details.get("site") else 0)


def _body_of(point: Point) -> bytes:
    if "body_file" in point.options:
        file = Path(read_data("body_file", point.options["body_file"]).path)
        if file.is_dir():
            raise LabError(f"body_file: {point.options['body_file']} is a folder. Name a file.")
        _refuse_large("body_file", file.stat().st_size)
        return file.read_bytes()
    if not is_own(point) or "body" not in point.declared:
        return b""
    typed = point.options["body"]
    if not _is_size(typed):
        return clear(typed).encode()
    _refuse_large("body", forms.size(typed))
    return b"x" * forms.size(typed)


def _refuse_large(name: str, size: int) -> None:
    if size > LARGEST_BODY:
        raise LabError(f"{name}: {size_text(size)} is more than the {size_text(LARGEST_BODY)} that a request may send.")


def _is_json(data: bytes) -> bool:
    try:
        return isinstance(json.loads(data), (dict, list))
    except ValueError:
        return False
