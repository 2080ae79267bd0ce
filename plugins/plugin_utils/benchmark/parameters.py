"""The parameters of a plan's entry or of a case, as people type them."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import Any

from ..contract.peak import plan_forms
from ..contract.suite import Suite
from ..core import forms, roledata
from ..core.errors import LabError, each, malformed
from ..core.fields import Fields
from ..core.spelling import advice


def respelt(typed: Fields, suite: Suite) -> Fields:
    """The tools write `--table-size` for the parameter `table_size`."""
    data: dict[str, Any] = {}
    for key, value in typed.data.items():
        plain = key.lstrip("-").replace("-", "_")
        name = plain if plain != key and plain in plan_forms(suite, [plain]) else key
        if name in data:
            raise typed.error(key, f"{name} is given twice. Keep one.")
        data[name] = value
    return Fields(data, typed.where)


def checked(typed: Fields, suite: Suite) -> Fields:
    """Refuse what is no parameter of the suite."""
    fields = respelt(typed, suite)
    known = plan_forms(suite, fields)
    if unknown := [fields.unknown(key, _way_out(key, known)) for key in fields if key not in known]:
        raise LabError(*unknown)
    return fields


def _way_out(key: str, known: Collection[str]) -> str:
    if key.partition(".")[0] in roledata.defaults() or key.startswith("pool."):
        return "It is a setting of the lab, and those go under vary."
    return advice(key, known)


def read_params(fields: Fields, suite: Suite) -> dict[str, Any]:
    known = plan_forms(suite, fields)

    def one(name: str) -> Any:
        try:
            return fields.need(name, known[name])
        except LabError as error:
            if not _is_sweep(fields.data[name], known[name]):
                raise
            problem = f"{fields.place(name)}: this takes one value. To try several, move it under sweep."
            raise LabError(malformed(fields.place(name), problem)) from error

    return dict(zip(fields, each(fields, one)))


def _is_sweep(value: Any, form: forms.Form[Any]) -> bool:
    """Whether each item would do by itself, for a parameter that takes no list."""
    with suppress(ValueError, LabError):
        form(list(forms.listing(forms.anything)(value))[:1])
        return False
    with suppress(ValueError, LabError):
        return len(forms.listing(form)(value)) > (0 if isinstance(value, list) else 1)
    return False


def shortened(options: Mapping[str, Any], limits: Mapping[str, Any]) -> dict[str, Any]:
    """Those of the `limits` that the `options` exceed. A size that depends on the host, such as 50%, always does."""
    return {name: limit for name, limit in limits.items() if name in options and not _within(options[name], limit)}


def _within(value: Any, limit: Any) -> bool:
    amount = forms.seconds if str(limit).endswith("s") else forms.size
    with suppress(ValueError):
        return amount(value) <= amount(limit)
    return False
