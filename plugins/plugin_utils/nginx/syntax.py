"""nginx's configuration language: from text to directives, and back."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from ..core.errors import LabError

# As in nginx, a quote, `#` and `}` are special only at the start of a word. Curly quotes come from pasting.
TOKEN = re.compile(
    r"""(?P<blank>\s+|\#[^\n]*)
    |(?P<mark>[;{}])
    |(?P<quoted>"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\u201c[^\u201d\n]*\u201d|\u2018[^\u2019\n]*\u2019)
    |(?P<word>(?!["'])(?:\\.|\$\{|[^\s;{\\])+)""",
    re.VERBOSE | re.DOTALL,
)
ESCAPES = {"t": "\t", "r": "\r", "n": "\n", '"': '"', "'": "'", "\\": "\\"}
PLAIN = re.compile(r"[\w$/.,:=~^*+@!?&%|()\[\]-]+", re.ASCII)


@dataclass(frozen=True)
class Directive:
    """`block` is None for one that ends in a semicolon. `spans` are where its arguments stand in their file."""

    name: str
    args: tuple[str, ...] = ()
    block: tuple[Directive, ...] | None = None
    origin: str = field(default="", compare=False)  # FILE:LINE
    spans: tuple[tuple[int, int], ...] = field(default=(), compare=False)  # the name's first

    @property
    def first(self) -> str:
        return self.args[0] if self.args else ""

    def with_args(self, *args: str) -> Directive:
        return replace(self, args=args)

    def with_block(self, block: Iterable[Directive]) -> Directive:
        return replace(self, block=tuple(block))

    def inner(self, name: str) -> list[Directive]:
        return [it for it in self.block or () if it.name == name]


def walk(directives: Iterable[Directive]) -> Iterator[Directive]:
    for directive in directives:
        yield directive
        yield from walk(directive.block or ())


def parse(text: str, file: str, start: int = 0, end: int | None = None) -> list[Directive]:
    """Read `text`, or the part from `start` to `end`."""
    blocks: list[list[Directive]] = [[]]
    for words, mark, line in _statements(text, file, start, len(text) if end is None else end):
        if words and mark in ("}", ""):
            raise LabError(f"{file}:{line}: a semicolon is missing.")
        if words:
            name, *args = map(_value, words)
            if name.endswith("_by_lua_block"):  # what follows is Lua, which this cannot read
                raise LabError(f"{file}:{line}: {name} runs code inside nginx, which needs a module. Remove it.")
            blocks[-1].append(Directive(name, tuple(args), None, f"{file}:{line}", tuple(it.span() for it in words)))
            blocks += [[]] if mark == "{" else []
        elif mark == "}" and len(blocks) > 1:
            inner = blocks.pop()
            blocks[-1][-1] = blocks[-1][-1].with_block(inner)
        elif mark:
            raise LabError(f"{file}:{line}: this {mark} belongs to no directive.")
    if len(blocks) > 1:
        raise LabError(f"{blocks[-2][-1].origin}: this {blocks[-2][-1].name} block is not closed. Add a }}.")
    return blocks[0]


def _statements(text: str, file: str, position: int, end: int) -> Iterator[tuple[list[re.Match[str]], str, int]]:
    """The words up to each mark, the mark, and the line on which they start. The end of the text is an empty mark."""
    words: list[re.Match[str]] = []
    line = first_line = 1 + text.count("\n", 0, position)
    while position < end:
        token = TOKEN.match(text, position, end)
        if not token:
            raise LabError(f"{file}:{line}: a quote is not closed.")
        first_line = first_line if words else line
        if token["mark"]:
            yield words, token[0], first_line
            words = []
        elif not token["blank"]:
            words.append(token)
        position, line = token.end(), line + token[0].count("\n")
    yield words, "", first_line


def _value(token: re.Match[str]) -> str:
    typed = token[0][1:-1] if token["quoted"] else token[0]
    return re.sub(r"\\(.)", lambda found: ESCAPES.get(found[1], found[0]), typed, flags=re.DOTALL)


def render(directives: Iterable[Directive], indent: str = "") -> str:
    """One directive a line, with its origin. Each word is quoted anew, so nginx reads just the words that are here."""
    text = ""
    for it in directives:
        words, origin = " ".join(map(_quoted, (it.name, *it.args))), f"  # {it.origin}" if it.origin else ""
        if it.block is None:
            text += f"{indent}{words};{origin}\n"
        else:
            text += f"{indent}{words} {{{origin}\n{render(it.block, indent + '    ')}{indent}}}\n"
    return text


def _quoted(word: str) -> str:
    if PLAIN.fullmatch(word):
        return word
    return '"' + word.translate({ord(it): f"\\{letter}" for letter, it in ESCAPES.items() if it != "'"}) + '"'
