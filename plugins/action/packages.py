"""Install packages at locked versions, or from a bundle."""

from __future__ import annotations

import tarfile
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any, ClassVar

from ..plugin_utils.actions.base import LabAction
from ..plugin_utils.core.errors import each
from ..plugin_utils.supply.manifest import APT_INDEX, Bundle


class ActionModule(LabAction):
    OPTIONS: ClassVar[dict[str, dict[str, Any]]] = {
        "names": {"type": "list", "elements": "str", "required": True},
        "versions": {"type": "dict", "default": {}},
        "repository": {"type": "path"},
    }

    def perform(self, options: dict[str, Any]) -> dict[str, Any]:
        wanted = {"names": options["names"], "versions": options["versions"]}
        if not options["repository"]:
            return self.call("packages", **wanted)
        folder = Path(options["repository"]).absolute()
        bundle, platform = Bundle.read(folder.parent), folder.name
        files, index = bundle.under(platform), f"{platform}/{APT_INDEX}"
        if index in files:
            simulated = self.simulate(wanted, self.send_files(bundle, [index]))
            if self._task.check_mode:
                return simulated
            files = [index, *bundle.package_files(platform, simulated["brought"])]
        return self.call("packages", **wanted, repository=self.send_files(bundle, files))

    def simulate(self, wanted: dict[str, Any], repository: str) -> dict[str, Any]:
        checking, self._task.check_mode = self._task.check_mode, True
        try:
            return self.call("packages", **wanted, repository=repository)
        finally:
            self._task.check_mode = checking

    def send_files(self, bundle: Bundle, files: Iterable[str]) -> str:
        names = list(files)
        paths = each(names, bundle.checked)
        with tempfile.NamedTemporaryFile(suffix=".tar") as packed:
            with tarfile.open(packed.name, "w", dereference=True) as archive:
                for name, path in zip(names, paths):
                    archive.add(path, name.partition("/")[2])
            return self.send(Path(packed.name))
