"""Prints a long remark once. Wherever the page would repeat it, a link to its note stands."""

from __future__ import annotations

import re
from collections import Counter

from markupsafe import Markup

_SHORTEST = 50  # a shorter remark is quicker to read than to look up
_PLACE = re.compile(r"<!--remark (\d+)-->")  # text is escaped, so only `remark` can have written this
_LIST = "<!--notes-->"


class Footnotes:
    """A template calls `remark` and `listing`, and `resolved` then completes the page that it gave."""

    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}

    def remark(self, text: str) -> str:
        if len(text) < _SHORTEST:
            return text
        return Markup("<!--remark {}-->").format(self._numbers.setdefault(text, len(self._numbers)))

    def listing(self) -> Markup:
        return Markup(_LIST)

    def resolved(self, page: str) -> str:
        texts = [Markup.escape(text) for text in self._numbers]
        uses = Counter(map(int, _PLACE.findall(page)))
        notes = {place: note for note, place in enumerate((place for place in uses if uses[place] > 1), start=1)}
        shown = {place: f'<a href="#note-{note}">see note {note}</a>' for place, note in notes.items()}
        items = "".join(f'<li id="note-{note}">{texts[place]}</li>' for place, note in notes.items())
        section = f'<section id="notes">\n<h2>Notes</h2>\n<ol>{items}</ol>\n</section>' if notes else ""
        return _PLACE.sub(lambda found: shown.get(int(found[1]), texts[int(found[1])]), page).replace(_LIST, section)
