"""A mapping that a user typed, read field by field so that every error names its place."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar, overload

from . import forms
from .errors import LabError, each, malformed
from .forms import Form
from .spelling import advice

T = TypeVar("T")
D = TypeVar("D")
_left_out: ContextVar[frozenset[str]] = ContextVar("left_out", default=frozenset())


@contextmanager
def leaving_out(places: frozenset[str]) -> Iterator[None]:
    """Meanwhile, the fields at these places read as if they had not been typed."""
    before = _left_out.set(places)
    try:
        yield
    finally:
        _left_out.reset(before)


def read(form: Form[T], value: Any, where: str) -> T:
    """Read `value`, blaming `where` if it is malformed."""
    try:
        return form(value)
    except ValueError as error:
        raise LabError(malformed(where, f"{where}: {error}")) from error


class Fields:
    """`where` is the mapping's place, such as `storage_pools[0]`. With `known`, other keys are refused."""

    def __init__(self, data: Any, where: str = "", known: Iterable[str] | None = None) -> None:
        self.where = where
        self.data = read(forms.mapping, data, where)
        if left_out := _left_out.get():
            self.data = {key: value for key, value in self.data.items() if self.place(key) not in left_out}
        if known is not None:
            keys = list(known)
            if unknown := [self.unknown(key, advice(key, keys)) for key in self if key not in keys]:
                raise LabError(*unknown)

    def __iter__(self) -> Any:
        return iter(self.data)

    def __contains__(self, key: str) -> bool:
        return self.data.get(key) not in (None, "")

    def place(self, key: str) -> str:
        return f"{self.where}.{key}" if self.where else key

    def unknown(self, key: str, way_out: str) -> str:
        return malformed(self.place(key), f'{self.where}: "{key}" is not a known key. {way_out}')

    def error(self, key: str, problem: str) -> LabError:
        return LabError(f"{self.place(key)}: {problem}")

    @overload
    def get(self, key: str, form: Form[T]) -> T | None: ...
    @overload
    def get(self, key: str, form: Form[T], default: D) -> T | D: ...

    def get(self, key: str, form: Form[Any], default: Any = None) -> Any:
        return read(form, self.data[key], self.place(key)) if key in self else default

    def need(self, key: str, form: Form[T]) -> T:
        if key not in self:
            raise self.error(key, "this is required. Give it a value.")
        return read(form, self.data[key], self.place(key))

    def child(self, key: str, known: Iterable[str] | None = None) -> Fields:
        """The mapping under `key`; an empty one if there is none."""
        return Fields(self.get(key, forms.anything, {}), self.place(key), known)

    def children(self, key: str, known: Iterable[str] | None = None) -> list[Fields]:
        """The list of mappings under `key`."""
        keys = None if known is None else list(known)
        entries: list[Any] = self.get(key, forms.items, [])
        placed = {f"{self.place(key)}[{index}]": entry for index, entry in enumerate(entries)}
        return each((it for it in placed if it not in _left_out.get()), lambda it: Fields(placed[it], it, keys))
