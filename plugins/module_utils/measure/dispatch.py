"""Call a suite's hooks: its functions that run on a target, to prepare, to probe, to gauge or to clean up."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from ..system.errors import HostError, SampleError
from .model import HookCall

Hook = Callable[[Any], Mapping[str, Any]]


class Hooks:
    def __init__(self, hooks: Iterable[Hook]) -> None:
        self._by_name = {hook.__name__: hook for hook in hooks}

    def call(self, request: HookCall | None) -> Mapping[str, Any]:
        if request is None:
            return {}
        name = request["hook"]
        if name not in self._by_name:
            raise SampleError(f'The module that the suite names in MODULE has no hook "{name}".')
        try:
            return self._by_name[name](request["arguments"])
        except HostError as error:
            raise SampleError(str(error)) from error
        except OSError as error:
            raise SampleError(f"{name}: {error}") from error
