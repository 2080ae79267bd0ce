"""Read the output of benchmark tools that somebody sent into a run folder."""

from __future__ import annotations

from typing import Any, ClassVar

from ..plugin_utils.actions.base import LabAction
from ..plugin_utils.core.errors import LabError
from ..plugin_utils.core.fields import Fields
from ..plugin_utils.core.other_variables import misspelt
from ..plugin_utils.core.roledata import check_libraries


class ActionModule(LabAction):
    OPTIONS: ClassVar[dict[str, dict[str, Any]]] = {name: {"type": "raw"} for name in ("path", "output", "host")}
    NAMES_HOST = False
    SECRET_CARRIERS = ("import_path", "import_output", "import_host")

    def perform(self, options: dict[str, Any]) -> dict[str, Any]:
        variables = Fields({f"import_{name}": value for name, value in options.items()})
        absent = [name for name in variables if name not in variables]
        others = [name for name in self.task_vars if name not in variables.data]
        if typos := misspelt(others, absent, self.other_variables):
            raise LabError(*typos)
        check_libraries()
        # Ansible imports an action plugin in its main process, where all this would weigh on every later fork.
        from ..plugin_utils.importing.job import import_results

        try:
            imported = import_results(variables, dry_run=self._task.check_mode)
        except OSError as error:
            raise LabError(f"{error.filename or 'The run folder'}: {error.strerror or error}.") from error
        self.say("\n".join(["", *imported.lines, ""]))
        return imported.result
