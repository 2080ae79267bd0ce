"""What an action prints, with what the collection's stdout callback needs to show less of it."""

from __future__ import annotations

from typing import NamedTuple


class Position(NamedTuple):
    host: str
    done: int
    total: int
    seconds_left: float


NO_PROGRESS = Position("", 0, 0, 0)


class Message(str):
    """Any callback prints the whole text. The collection's own prints `brief` in its place, and nothing if it is empty.

    remark    is added to `brief` the first time that its `subject` comes up.
    progress  moves the progress bar. Without a host it is the start, and NO_PROGRESS takes the bar away.
    closing   holds the message back until after the recap, so that it stays on the screen.
    """

    brief: str
    subject: str
    remark: str
    progress: Position | None
    closing: bool


def message(
    text: str,
    brief: str | None = None,
    *,
    subject: str = "",
    remark: str = "",
    progress: Position | None = None,
    closing: bool = False,
) -> Message:
    made = Message(text)
    made.brief, made.subject, made.remark = text if brief is None else brief, subject, remark
    made.progress, made.closing = progress, closing
    return made


def prefixed(prefix: str, text: str) -> str:
    if not isinstance(text, Message):
        return prefix + text
    return message(prefix + text, **{**vars(text), "brief": text.brief and prefix + text.brief})
