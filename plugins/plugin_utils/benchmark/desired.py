"""What the benchmark role wants of a host between runs: its tools, its suites' ports, and no variant left behind."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ...module_utils.tools.model import BenchmarkWork, BuildRecord, ToolState
from ...module_utils.tools.observe import LINKS, PORTS_NOTE
from ..contract.point import Point
from ..core import roledata
from ..core.errors import LabError
from ..core.host import Host, Tool
from ..core.plan import Desired, Lab, Plan, Request, Setting, WorkloadNeeds
from ..core.variables import Variables
from ..record.software import OWN_BUILDS
from ..services.access import plan_firewall
from ..services.common import unreachable
from ..supply.archives import Archive
from ..supply.manifest import Bundle
from ..supply.packages import declared_bundle
from . import catalogue, own_workload
from .expansion import needs_of_plan, suites_in_plan
from .perf import plan_ubuntus_perf
from .tools import ToolBuild, ToolDeclaration, read_archives, read_builds
from .unpackaged import plan_from_archive

FIREWALLD_PRIORITY = -15000  # marks the rules for the suites' own servers
NOT_BUILT = ToolState(built=None, linked=False, foreign=False)


def services_needed(suites: Collection[str]) -> frozenset[str]:
    return frozenset(service for name in suites if (service := catalogue.suite(name).SERVICE))


def suite_folders(suites: Collection[str]) -> frozenset[str]:
    """Those of the shipped suites, and of these. The folder of any other counts as somebody else's data."""
    return frozenset(name for name in (*catalogue.suite_names(), *suites) if catalogue.suite(name).POOL)


def load_of(points: Collection[Point]) -> dict[str, Any]:
    """The fields of `Lab` for a client that brings the load of these points."""
    needs = (catalogue.suite(point.suite).needs(point, False, True) for point in points)
    return {"load_suites": frozenset(point.suite for point in points), "load_needs": WorkloadNeeds.together(needs)}


def commands_on_server(name: str, driven: bool) -> set[str]:
    suite = catalogue.suite(name)
    serving = suite.SERVER.argv[:1] if suite.SERVER else ()
    return {"perf", *suite.SERVER_TOOLS, *serving, *(() if suite.FROM_CLIENTS and driven else suite.TOOLS)}


def _build_label(build: BuildRecord) -> str:
    return f"{build['version']} from source {build['sha256'][:12]}"


def _missing_parts(host: Host, found: str | None, names: list[str]) -> list[str]:
    """A packaged tool needs all its packages, as gcc does the C library's headers. A user's own build needs none."""
    installed = host.observed["packages"]
    packaged = found and not found.startswith(OWN_BUILDS) and names[1:] and installed.get(names[0])
    return [name for name in names if name in installed and not installed[name]] if packaged else []


@dataclass(frozen=True)
class BenchmarkTools(Desired):
    """`ports` is None unless some suite of the plan has a server process."""

    role = "benchmark"
    tools: Mapping[str, ToolDeclaration]
    ports: tuple[int, ...] | None
    measuring: bool
    to_build: frozenset[str]
    builds: Mapping[str, ToolBuild]
    bundle: Bundle | None
    archives: Mapping[str, Mapping[str, Archive]] = field(default_factory=dict)
    needs: WorkloadNeeds = field(default_factory=WorkloadNeeds)
    helpers: tuple[str, ...] = ()

    @classmethod
    def resolve(cls, variables: Variables, lab: Lab) -> BenchmarkTools:
        planned = suites_in_plan(variables) if lab.server else frozenset()
        planned = frozenset(name for name in planned if lab.driven or not catalogue.suite(name).NEEDS_CLIENTS)
        commands = {tool for name in lab.load_suites for tool in catalogue.suite(name).TOOLS}
        commands.update(tool for name in planned for tool in commands_on_server(name, lab.driven))
        needs = lab.load_needs
        if lab.server:
            with suppress(LabError):  # expanding the plan names its mistakes, and they must not stop a teardown
                needs = WorkloadNeeds.together([needs, needs_of_plan(variables, lab.driven)])
        suites = [catalogue.suite(name) for name in planned]
        listening = {*needs.ports, *(port for it in suites for port in (it.SERVER.ports if it.SERVER else it.PORTS))}
        ports = tuple(sorted(listening)) if listening or any(it.SERVER for it in suites) else None
        known = catalogue.tools(planned | lab.load_suites)
        tools = {name: known.get(name, ToolDeclaration(name)) for name in sorted(commands)}
        builds, archives = read_builds(variables, known), read_archives(variables, known)
        helpers = tuple(sorted({it for name in planned | lab.load_suites for it in catalogue.suite(name).HELPERS}))
        return cls(tools, ports, lab.under_variant, *builds, declared_bundle(variables), archives, needs, helpers)

    def request(self) -> Request:
        builds = [build for name, build in self.builds.items() if name in self.tools]
        by_distribution = [*(it.needs for it in builds), *(it.packages for it in self.tools.values())]
        by_distribution += self.needs.packages
        watched = [*(it.name for it in builds), *(["perf"] if "perf" in self.tools else [])]
        watched += [name for name, tool in self.tools.items() if tool.archives is not None]
        return Request(
            commands=[*self.tools, *self.helpers, *self.needs.programs],
            files=[PORTS_NOTE, *own_workload.files_to_observe(self.needs)],
            packages=[name for data in by_distribution for names in data.values() for name in names if "{" not in name],
            sections={"tools": {"names": watched}, "ports": {"wanted": self.ports is not None}},
            versions={name: tool.version_option for name, tool in self.tools.items()},
        )

    def plan(self, host: Host) -> Plan[BenchmarkWork]:
        plan = Plan[BenchmarkWork](apply={"tools": [], "close_journal": False})
        for name, tool in self.tools.items():
            found, packages = host.observed["commands"][name], tool.packages_on(host.distribution)
            own = host.observed["tools"].get(name, NOT_BUILT)
            lacking = not packages and name in self.builds and (not found or own["linked"])
            if name in self.to_build or lacking:
                self._plan_build(plan, host, self.builds[name], own)
            elif tool.archives is not None and (name in self.archives or not packages):
                plan_from_archive(plan, host, tool, self.archives.get(name, {}), self.bundle)
            elif "perf" in own:
                plan_ubuntus_perf(plan, host, own["perf"], self.bundle)
            else:
                self._plan_package(plan, host, name, packages, own)
            plan.tools[name] = Tool(packages, list(tool.libraries))
        names = host.for_distribution(roledata.load(self.role, "data/packages.yml"))
        plan.packages += host.packages_for({it: names.get(it, it) for it in self.helpers})
        own_workload.plan_needs(plan, host, self.needs)
        _plan_ports(plan, host, self.ports)
        journal = host.observed["variant"]
        if journal and not self.measuring:
            reason = f'run "{journal["run"]}" switched to it and has not switched back; provision undoes it'
            plan.settings.append(Setting("variant", {}, journal["variant"], "drifted", reason))
            plan.actions.append("close the journal of the variant, now that it is undone")
            plan.apply["close_journal"] = True
        return plan

    def undo(self, host: Host) -> Plan[BenchmarkWork]:
        """The tools stay: they may have been there before, and hold no data."""
        plan = Plan[BenchmarkWork]()
        own_workload.plan_removal(plan, host)
        _plan_ports(plan, host, None)
        return plan

    def _plan_package(
        self, plan: Plan[BenchmarkWork], host: Host, command: str, names: list[str], own: ToolState
    ) -> None:
        found = host.observed["commands"][command]
        observed, missing = "installed" if found else None, _missing_parts(host, found, names)
        if own["linked"]:
            observed = _build_label(own["built"]) if own["built"] else None
            plan.actions.append(f"remove the {command} that was built from source")
            plan.apply["tools"].append({"name": command})
        elif missing:
            observed = f"installed without {', '.join(missing)}"
            plan.packages += missing
        elif not observed and names:
            plan.packages += [name.format(kernel=host.system["kernel"]) for name in names]
        elif not observed:
            plan.refusals.append(f"{host.system['os']['name']} has no package of {command}. Put it on root's PATH.")
        plan.settings.append(Setting.compared(f"tool.{command}", "installed", observed))

    def _plan_build(self, plan: Plan[BenchmarkWork], host: Host, build: ToolBuild, own: ToolState) -> None:
        name, link, found = build.name, f"{LINKS}/{build.name}", host.observed["commands"][build.name]
        built = own["built"] if own["linked"] and found == link else None
        wanted, observed = _build_label(build.recipe), _build_label(built) if built else found and "installed"
        plan.settings.append(Setting.compared(f"tool.{name}", wanted, observed))
        if observed == wanted:
            return
        if own["foreign"] or found == f"/usr/local/sbin/{name}":
            plan.refusals.append(
                f"{link if own['foreign'] else found} is not the collection's, and stands in the way of the {name} "
                f"that it would build. Move it away, or take {name} out of benchmark_build."
            )
            return
        build, pinned = build.within(self.bundle) if self.bundle else build, self.tools[name].build
        if self.bundle and not build.archive.path and build.archive.url in (None, pinned and pinned.archive.url):
            plan.refusals.append(
                f"The bundle {self.bundle.folder} lacks the source of {name} {build.version}. "
                "Run the bundle playbook with this inventory."
            )
        if build.archive.path and not Path(build.archive.path).is_file():
            plan.refusals.append(f"{build.archive.place}: the control node has no file {build.archive.path}.")
        plan.packages += [it for it in host.distribution.pick(build.needs, []) if not host.observed["packages"][it]]
        plan.actions.append(f"build {name} {build.version} from source")
        plan.apply["tools"].append(build.work())


def _plan_ports(plan: Plan[BenchmarkWork], host: Host, ports: tuple[int, ...] | None) -> None:
    """Open the ports of the suites' own servers to the clients, and close those that the plan no longer needs."""
    seen = host.observed["ports"]
    if seen is None:
        return
    plan.refusals += [] if ports is None else unreachable("A suite's server", host, seen)
    work = plan_firewall(plan, host, "benchmark", FIREWALLD_PRIORITY, ports or (), seen)
    note = '{"format": 1}\n' if ports and host.clients else None
    if plan.want_file(host, PORTS_NOTE, note):
        work["files"] = {**work.get("files", {}), PORTS_NOTE: note}
    if work:
        plan.apply["access"] = work
