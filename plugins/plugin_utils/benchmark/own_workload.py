"""Plan what a user's own commands need on a host: their packages and their files."""

from __future__ import annotations

from dataclasses import asdict

from ...module_utils.tools import placed
from ...module_utils.tools.model import BenchmarkWork
from ..core.host import Host, Tool
from ..core.plan import Plan, Setting, WorkloadNeeds

PACKAGES = "packages of commands"  # among a host's tools, so that a lock holds their versions


def files_to_observe(needs: WorkloadNeeds) -> list[str]:
    return [placed.NOTE, *(placed.record_of(file.content) for file in needs.files)]


def plan_needs(plan: Plan[BenchmarkWork], host: Host, needs: WorkloadNeeds) -> None:
    packages = needs.packages_on(host.distribution)
    for name in packages:
        installed = host.observed["packages"][name]
        plan.packages += [] if installed else [name]
        plan.settings.append(Setting.compared(f"package.{name}", "installed", "installed" if installed else None))
    if packages:
        plan.tools[PACKAGES] = Tool(packages, [])
    by_content = {file.content: file for file in needs.files}
    for content, file in by_content.items():
        if host.observed["files"][placed.record_of(content)] is None:
            plan.actions.append(f"send {file.path}")
            plan.apply.setdefault("user_files", []).append({"file": asdict(file), "keep": list(by_content)})


def plan_removal(plan: Plan[BenchmarkWork], host: Host) -> None:
    if host.observed["files"][placed.NOTE] is not None:
        plan.actions.append(f"remove the copies of the workload's files in {placed.FILES}")
        plan.apply["user_files"] = [{}]
