"""What ships beside the code: the roles' defaults, profiles, package names and templates, and the requirements."""

from __future__ import annotations

import shlex
import sys
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import jinja2
import yaml

from .errors import LabError

COLLECTION = Path(__file__).resolve().parents[3]
ROLES = COLLECTION / "roles"
SEPARATE_ROLE = "import"  # inventories have an import_path or import_hosts of their own, so only this role reads them
LIBRARIES = ("matplotlib", "numpy", "scipy")


def shipped_yaml(path: Path) -> Any:
    return yaml.load(path.read_bytes(), Loader=getattr(yaml, "CSafeLoader", yaml.SafeLoader))


@cache
def load(role: str, path: str) -> Any:
    """Read a role's YAML file, such as `data/profiles.yml`. The result is shared: do not change it."""
    return shipped_yaml(ROLES / role / path)


@cache
def defaults() -> dict[str, Any]:
    """Every variable that the roles share, with its default."""
    roles = sorted(path.parents[1].name for path in ROLES.glob("*/defaults/main.yml"))
    roles.remove(SEPARATE_ROLE)
    return {name: value for role in roles for name, value in (load(role, "defaults/main.yml") or {}).items()}


def render(role: str, template: str, **values: Any) -> str:
    """Fill in one of a role's templates. Values are inserted as they are, never evaluated."""
    return _templates(role).get_template(template).render(values)


@cache
def _templates(role: str) -> jinja2.Environment:
    return jinja2.Environment(
        loader=jinja2.FileSystemLoader(ROLES / role / "templates"),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )


def check_libraries() -> None:
    """Reporting needs them. They are looked for before a run, not found missing after it."""
    missing = [name for name in LIBRARIES if find_spec(name) is None]
    if missing:
        command = shlex.join([sys.executable, "-m", "pip", "install", "-r", str(COLLECTION / "requirements.txt")])
        raise LabError(f"The control node's Python lacks {', '.join(missing)}. Install it: {command}")
