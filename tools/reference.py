"""Write the pages that are generated from the roles' specs, cases and experiments: `make docs`."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from plugins.plugin_utils.benchmark import catalogue
from plugins.plugin_utils.core import roledata

NOTICE = "<!-- Written by `make docs`. Edit the roles' argument specs, cases and experiments instead. -->"


def prose(description: str | list[str]) -> str:
    """Turn Ansible's documentation markup into Markdown."""
    text = " ".join([description] if isinstance(description, str) else description)
    return re.sub(r"\b[CVOMRIB]\(([^)]*)\)", r"`\1`", " ".join(text.split()))


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *([cell.replace("|", "\\|") for cell in row] for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def page(*blocks: str) -> str:
    return "\n\n".join([NOTICE, *filter(None, blocks)]) + "\n"


def code(value: Any) -> str:
    return "" if value is None else f"`{value if isinstance(value, str) else json.dumps(value)}`"


def spec(role: str) -> dict[str, Any]:
    main: dict[str, Any] = roledata.load(role, "meta/argument_specs.yml")["argument_specs"]["main"]
    return main


def role_page(role: str) -> str:
    main = spec(role)
    rows = [(code(name), code(it.get("default")), prose(it["description"])) for name, it in main["options"].items()]
    return page(
        f"# benchlab.poc.{role}",
        f"{main['short_description']}.",
        prose(main.get("description", "")),
        table(("Variable", "Default", "Meaning"), rows),
    )


def variables_page(roles: list[str]) -> str:
    return page(
        "# Variables",
        "Each role's page lists its variables with their defaults.",
        table(("Role", "Does"), ((f"[{it}](../roles/{it}/README.md)", spec(it)["short_description"]) for it in roles)),
        "## Forms",
        "Values are read as people type them, also as text from `-e` or an INI inventory.",
        table(
            ("Kind", "Forms"),
            [
                ("Size", "`4k`, `4K`, `4KB`, `4KiB`, `4096`. All are powers of 1024"),
                ("Duration", "`30`, `30s`, `5m`, `1h30m`, `250ms`"),
                ("Switch", "`true`, `on`, `yes`, `1` and their opposites"),
                ("List", "`[a, b]`, `a,b`, or one item alone"),
                ("Version", '`"8.0"` or `8.0`'),
                ("Serial number", "In quotes: YAML reads a bare `0012345` as 5349"),
            ],
        ),
    )


def suite_section(name: str) -> str:
    rows = ((code(case), it["label"], prose(it["description"])) for case, it in catalogue.cases(name).items())
    parameters = ", ".join(map(code, catalogue.suite(name).PARAMS))
    area, cases = f"A report calls it **{catalogue.folder(name).label}**.", table(("Case", "Label", "Measures"), rows)
    return "\n\n".join([f"## Suite `{name}`", area, cases, f"Parameters: {parameters}."])


def catalogue_page() -> str:
    rows = ((code(name), prose(catalogue.experiment(name)["question"])) for name in catalogue.experiment_names())
    return page(
        "# Cases and experiments",
        "[Benchmark plans](benchmarks.md) explains how to use them.",
        "## Experiments",
        table(("Name", "Question"), rows),
        *map(suite_section, catalogue.suite_names()),
    )


def pages() -> dict[Path, str]:
    roles = sorted(path.parents[1].name for path in roledata.ROLES.glob("*/meta/argument_specs.yml"))
    return {
        **{roledata.ROLES / role / "README.md": role_page(role) for role in roles},
        roledata.COLLECTION / "docs/variables.md": variables_page(roles),
        roledata.COLLECTION / "docs/catalogue.md": catalogue_page(),
    }


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
