"""Gathers the texts in a file, a folder or a saved mail, and keeps the sender's passwords out of them."""

from __future__ import annotations

import email.policy
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from email.message import EmailMessage
from html.parser import HTMLParser
from pathlib import Path
from typing import NamedTuple

from ...module_utils.system.identifiers import SECRET_WORD
from ..core.documents import decode
from ..core.redaction import SECRET
from ..results.reader import SAMPLES

LARGEST = 256 * 2**20
MAIL = re.compile(rb"(From .*\n)?([\w-]+:.*\n([ \t].*\n)*)*?(?i:mime-version|content-type|message-id):")
HTML = re.compile(r"\s*<(!doctype html|html|head|body|meta|div|pre)\b", re.IGNORECASE)
BINARY = {
    (b"PK\x03\x04", b"\x1f\x8b", b"\xfd7zXZ", b"7z\xbc\xaf", b"Rar!", b"BZh9"): (
        "it is an archive or an office file. Unpack it, or save it as plain text"
    ),
    (b"%PDF", b"{\\rtf"): "it is a document. Save it as plain text",
    (b"\xd0\xcf\x11\xe0",): "it is an Outlook or office file. Save it as .eml, or as plain text",
}
SECRET_NAME = rf"(?:{SECRET_WORD}|[_-]pass\b|s3_key)"
SECRETS = (
    r"(?P<kept>(?:authorization|cookie)[ \t]*:[ \t]*)[^\"'\u2019\u201d\r\n]+",
    rf"(?P<kept>{SECRET_NAME}[\w-]*[\"']?[ \t\xa0]*[=:][ \t\xa0]*(?P<quote>[\"']))[^\r\n]*?(?=(?P=quote))",
    rf"(?P<kept>{SECRET_NAME}[\w-]*[ \t\xa0]*[=:][ \t\xa0]*|--[\w-]*{SECRET_NAME}[ \xa0]+)(?![\"']|--|\(secret\))"
    r"\S*[^\s\"']",
    r"(?P<kept>://[^\s/:@]+:)[^\s/@]+(?=@)",
    r"(?P<kept>\b(?:mysql|mariadb)\w*\b[^\r\n]{0,200}? (?-i:-p))\S+",
)


class Received(NamedTuple):
    """`name` is the file's path within what was imported, followed by that of an attachment."""

    name: str
    text: str


@dataclass
class Delivery:
    """`unread` says, for each file that holds no text, what to do about it."""

    texts: list[Received] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)

    def add(self, name: str, content: bytes) -> None:
        if reason := next((reason for starts, reason in BINARY.items() if content.startswith(starts)), None):
            self.unread.append(f"{name} was not read: {reason}.")
        elif MAIL.match(content[:65536].removeprefix(b"\xef\xbb\xbf")):
            mail = email.message_from_bytes(content.removeprefix(b"\xef\xbb\xbf"), policy=email.policy.default)
            self._add_part(name, mail)
        else:
            self._add_text(name, _decoded(content))

    def _add_text(self, name: str, text: str) -> None:
        if "\0" in text[:4096].rstrip("\0"):
            self.unread.append(f"{name} was not read: it is not text.")
        else:
            self.texts.append(Received(name, without_secrets(_plain(text) if HTML.match(text) else text)))

    def _add_part(self, name: str, part: EmailMessage) -> None:
        if part.is_multipart():
            inner = [it for it in part.get_payload() if isinstance(it, EmailMessage)]
            plain = [it for it in inner if it.get_content_type() == "text/plain"]
            for each in plain if plain and part.get_content_subtype() == "alternative" else inner:
                self._add_part(name, each)
            return
        content = part.get_payload(decode=True)
        if not isinstance(content, bytes) or (part.get_content_maintype() == "image" and not part.is_attachment()):
            return
        if part.get_filename():
            self.add(f"{name}/{part.get_filename()}", content)
        else:
            text = _decoded(content, part.get_content_charset())
            text = re.sub(r"(?<= )\r?\n>* ?", "", text) if part.get_param("format") == "flowed" else text
            self._add_text(name, _plain(text) if part.get_content_subtype() == "html" else text)


def delivery(path: Path) -> Delivery:
    found = Delivery()
    for file in _files(path) if path.is_dir() else [path]:
        name = str(file.relative_to(path)) if path.is_dir() else file.name
        name = name.encode(errors="replace").decode()
        if file.stat().st_size > LARGEST:
            found.unread.append(f"{name} was not read: it has more than {LARGEST >> 20} MiB.")
        else:
            found.add(name, file.read_bytes())
    return found


def _files(folder: Path) -> Iterator[Path]:
    """Without hidden files, what macOS adds to archives, and run folders. A link may lead out of what was sent."""
    for path in sorted(folder.iterdir()):
        if path.name.startswith((".", "__MACOSX")) or path.is_symlink():
            continue
        if path.is_file():
            yield path
        elif path.is_dir() and not (path / SAMPLES).exists():
            yield from _files(path)


def _decoded(content: bytes, charset: str | None = None) -> str:
    """What is neither Unicode nor as a mail declares it was saved on Windows."""
    try:
        return content.decode(charset) if charset else decode(content)
    except (UnicodeError, LookupError):
        return decode(content, "replace") if b"\0" in content[:4] else content.decode("cp1252", "replace")


class _Text(HTMLParser):
    BREAKS = ("br", "p", "div", "pre", "tr", "li")

    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[str] = []
        self.preformatted = False

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self.preformatted |= tag == "pre"
        self.pieces += ["\n"] * (tag in self.BREAKS)

    def handle_endtag(self, tag: str) -> None:
        self.preformatted &= tag != "pre"
        self.pieces += ["\n"] * (tag in ("pre", "div"))

    def handle_data(self, data: str) -> None:
        self.pieces.append(data if self.preformatted else re.sub(r"[\r\n]+", " ", data))


def _plain(html: str) -> str:
    parser = _Text()
    parser.feed(html)
    parser.close()
    return "".join(parser.pieces)


def without_secrets(text: str) -> str:
    """A command that is pasted above its output often has a password or a token in it."""
    for pattern in SECRETS:
        text = re.sub(pattern, rf"\g<kept>{SECRET}", text, flags=re.IGNORECASE)
    return text
