"""Make a bundle, or add a platform to one."""

from __future__ import annotations

import shutil
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from ...module_utils.packages.common import SupplyError
from ...module_utils.system.files import sha256
from ..core import forms
from ..core.errors import LabError
from ..core.variables import Variables
from ..supply import debian, redhat
from ..supply.manifest import ARCHIVES, STAGING, Bundle
from ..supply.platforms import Platform, package_name
from . import control
from .contents import BundleContents


def _repositories(variables: Variables, target: Platform) -> list[str]:
    apt = target.family == "debian"
    one = debian.repository_line if apt else redhat.repository_file

    def form(value: object) -> tuple[str, ...]:
        # A line of sources.list may hold commas of its own.
        return (one(value),) if apt and str(value).startswith("deb ") else forms.listing(one)(value)

    own = debian.own_repositories if apt else redhat.own_repositories
    main = variables.get("bundle_repositories", form) or own(target)
    if not main:
        kind = "lines of sources.list" if apt else "paths of .repo files"
        raise variables.error("bundle_repositories", f"the control node has no mirror for {target}. Give {kind}.")
    return [*main, *variables.get("bundle_extra_repositories", form, ())]


@dataclass(frozen=True)
class Order:
    target: Platform
    bundle: Bundle
    repositories: list[str]
    extra: tuple[str, ...]
    control_node: bool

    @classmethod
    def read(cls, variables: Variables, inventories: Iterable[str]) -> Order:
        target = Platform.declared(variables)
        folder = Path(variables.need("bundle_output", forms.text)).expanduser().absolute()
        for inventory in map(Path, inventories):
            if inventory.is_dir() and folder.resolve().is_relative_to(inventory.resolve()):
                raise variables.error(
                    "bundle_output",
                    f"{folder} is inside the inventory {inventory}, where Ansible would read it as hosts. "
                    "Choose a folder outside it.",
                )
        return cls(
            target,
            Bundle.to_extend(folder),
            _repositories(variables, target),
            variables.get("bundle_packages", forms.listing(package_name), ()),
            variables.need("bundle_control_node", forms.boolean),
        )

    def fill(self, contents: BundleContents) -> Bundle:
        """Gather beside the bundle, which changes only once everything is there."""
        try:
            self.bundle.folder.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(prefix=STAGING, dir=self.bundle.folder) as scratch:
                return self._fill(contents, Path(scratch))
        except SupplyError as error:
            raise LabError(*error.args, "The bundle was not changed.") from error
        except OSError as error:
            raise LabError(f"bundle_output: {error}") from error

    def _fill(self, contents: BundleContents, stage: Path) -> Bundle:
        name = str(self.target)
        for part in (ARCHIVES, name):
            (stage / part).mkdir()
        for archive in contents.archives:
            kept = self.bundle.archive(archive.sha256)
            intact = kept and kept.is_file() and sha256(kept) == archive.sha256
            if not intact:
                shutil.copyfile(archive.fetch(), stage / ARCHIVES / (kept.name if kept else archive.file_name))
        gather = debian.gather if self.target.family == "debian" else redhat.gather
        packages = gather(self.target, self.repositories, contents.requests, stage / name)
        if self.control_node:
            control.gather(stage / "control")
        return self.bundle.absorb(stage, {name: packages})
