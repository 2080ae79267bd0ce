"""Fetch from the RHEL family's repositories with the control node's DNF."""

from __future__ import annotations

import shutil
import tempfile
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

from ...module_utils.packages.common import SupplyError, run
from ...module_utils.packages.dnf import QUERY, Dnf
from ..core import forms
from .manifest import Package
from .platforms import Platform

OWN_REPOSITORIES = Path("/etc/yum.repos.d")
OWN_VARIABLES = "/etc/dnf/vars"


def repository_file(value: Any) -> str:
    path = Path(forms.text(value)).expanduser().absolute()
    if path.suffix != ".repo" or not path.is_file():
        raise ValueError(f"{forms.shown(value)} is not the path of a .repo file on the control node.")
    return str(path)


def own_repositories(target: Platform) -> list[str]:
    same = Platform.control_node()[0].distribution == target.distribution
    return [str(path) for path in sorted(OWN_REPOSITORIES.glob("*.repo"))] if same else []


def gather(
    target: Platform,
    repositories: Sequence[str],
    requests: Sequence[tuple[Collection[str], Mapping[str, str]]],
    to: Path,
) -> list[Package]:
    """Fetch all that each request, of names and locked versions, needs on an empty system. Write their index."""
    missing = [program for program in ("dnf", "rpm", "createrepo_c") if not shutil.which(program)]
    if missing:
        raise SupplyError(
            f"The control node lacks {', '.join(missing)}. Install dnf, dnf-plugins-core and createrepo_c."
        )
    with tempfile.TemporaryDirectory(prefix="benchlab-dnf-") as scratch:
        Path(scratch, "repos").mkdir()
        for number, file in enumerate(repositories):
            shutil.copy(file, Path(scratch, "repos", f"{number}.repo"))
        options = [
            *(f"--installroot={scratch}/root", f"--releasever={target.release}", f"--forcearch={target.architecture}"),
            *(f"--setopt=reposdir={scratch}/repos", f"--setopt=varsdir={OWN_VARIABLES}"),
            *(f"--setopt=module_platform_id=platform:el{target.release}", "--setopt=*.skip_if_unavailable=False"),
        ]
        dnf = Dnf(options, f"the repositories of {target}")
        for names, versions in requests:
            wanted = dnf.specs(names, versions)
            dnf(
                "download", "--resolve", "--alldeps", f"--arch={target.architecture},noarch", f"--destdir={to}", *wanted
            )
    run(["createrepo_c", "--quiet", "--no-database", to])
    files = sorted(to.glob("*.rpm"))
    rows = run(["rpm", "--query", "--nosignature", f"--queryformat={QUERY}", "--package", *files]).splitlines()
    return [{"name": row.split()[0], "version": row.split()[1], "file": file.name} for row, file in zip(rows, files)]
