"""The desired state of the mysql role."""

from __future__ import annotations

from dataclasses import dataclass, replace

from ...module_utils.mysql import layout
from ...module_utils.mysql.datadir import objection
from ...module_utils.mysql.model import (
    InstanceJob,
    MysqlBuild,
    MysqlDeployment,
    MysqlInstanceState,
    MysqlRemoval,
    MysqlRequest,
    MysqlSection,
    MysqlWork,
)
from ..core import forms
from ..core.host import Host, Service
from ..core.placement import Placement, placement, service_cpus
from ..core.plan import Desired, Lab, Plan, Request, Setting
from ..core.variables import Variables
from ..services import common
from ..services.access import Needs, plan_access
from ..services.common import Home
from .config_file import ConfigFile
from .instance import RECORDED, TRAITS, Instance, lay_out, traits
from .options import SHOWN_AS
from .source import REPOSITORY_FILES, MysqlSource
from .tuning import Tuning

ORIGIN_VARIABLES = ("mysql_source", "mysql_archives", "mysql_repository_url")
ABSENT = MysqlInstanceState(unit=None, enabled=False, config=None, loaded=None, process=None)


@dataclass(frozen=True)
class Mysql(Desired):
    role = "mysql"

    wanted: bool
    lab: str
    source: MysqlSource
    tuning: Tuning
    cpus: Placement | None
    per_node: bool
    first_port: int
    data: Home
    redo: Home
    homes: list[str]

    @classmethod
    def resolve(cls, variables: Variables, lab: Lab) -> Mysql:
        wanted, source = common.is_wanted(cls.role, variables, lab, ORIGIN_VARIABLES), MysqlSource.read(variables)
        if wanted and not lab.undoing and source.named == "archive" and not source.archives:
            raise variables.error(
                "mysql_archives",
                f'mysql_source is archive, but there is none for the series "{source.series}". Add one.',
            )
        data = Home.read(variables, "mysql_pool", cls.role)
        typed = variables.get("mysql_config_file", forms.text) if wanted and not lab.undoing else None
        return cls(
            wanted=wanted,
            lab=lab.name,
            source=source,
            tuning=Tuning.read(variables, ConfigFile.read(typed, source.series) if typed else None),
            cpus=variables.get("mysql_cpus", placement),
            per_node=variables.need("mysql_instances", forms.choice("single", "per_node")) == "per_node",
            first_port=variables.need("mysql_first_port", forms.integer(1024, 65000)),
            data=data,
            redo=Home.read(variables, "mysql_redo_pool", cls.role) if "mysql_redo_pool" in variables else data,
            homes=common.possible_homes(variables, cls.role),
        )

    def request(self) -> Request:
        theirs = (SHOWN_AS.get(name, name) for name in self.tuning.file.options)
        section: MysqlRequest = {
            "wanted": self.wanted,
            "homes": self.homes,
            "leftovers": REPOSITORY_FILES,
            "programs": self.source.candidates() if self.wanted else {},
            "variables": sorted({*RECORDED, *TRAITS, "table_open_cache", *self.tuning.settings, *theirs}),
        }
        request = self.source.request() if self.wanted else Request(files=REPOSITORY_FILES)
        return replace(request, commands=[*request.commands, "semanage"], sections={"mysql": section})

    def plan(self, host: Host) -> Plan[MysqlWork]:
        seen = host.observed["mysql"] if self.wanted else None
        if seen is None:
            return Plan()
        cpus, homes = service_cpus(self.cpus, host), (self.data, self.redo)
        instances = lay_out(host, cpus, self.per_node, self.source.series, self.tuning, homes, self.first_port)
        plan = Plan[MysqlWork](blockers=[blocker for home in homes for blocker in home.blockers(host)])
        build = self.source.plan(plan, host, seen)
        first_stage = replace(plan, actions=list(plan.actions), apply=plan.apply.copy())

        plan.refusals += common.obstacles(self.role, host, seen, [instance.port for instance in instances])
        paths = [path for instance in instances for path in (instance.datadir, instance.redo) if path]
        plan.refusals += filter(None, (objection(path, seen["directories"].get(path), self.lab) for path in paths))
        plan.services[self.role] = self._service(host, seen, cpus, instances)
        plan_access(plan, host, self.role, seen, self._needs(host, instances))
        self._plan_instances(plan, host, seen, instances, build)
        if build is None:  # the rest is planned again once the programs can be seen
            later = [f"afterwards, start {instance.name}.service on {instance.datadir}" for instance in instances]
            return replace(plan, actions=first_stage.actions + later, apply=first_stage.apply)
        return plan

    def undo(self, host: Host) -> Plan[MysqlWork]:
        plan, seen = Plan[MysqlWork](), host.observed["mysql"]
        if not seen:
            return plan
        ours = {path: it for path, it in seen["directories"].items() if it["lab"] == self.lab}
        plan.refusals = [
            f'{path} holds the schema "{schema}", which the collection did not make. Move it elsewhere and drop it.'
            for path, found in ours.items()
            for schema in found["foreign_schemas"]
        ]
        plan_access(plan, host, self.role, seen, Needs())
        files = [*seen["files"], *(path for path in REPOSITORY_FILES if host.observed["files"][path] is not None)]
        builds = [f"{layout.BUILDS}/{name}" for name in seen["unpacked"]]
        units = [f"{name}.service" for name in seen["instances"]]
        plan.actions += [f"remove {it}" for it in (*units, *ours, *builds, *files)]
        remove: MysqlRemoval = {"directories": list(ours), "builds": builds, "files": files}
        plan.apply |= {"lab": self.lab, "retire": list(seen["instances"]), "remove": remove}
        return plan

    def _plan_instances(
        self, plan: Plan[MysqlWork], host: Host, seen: MysqlSection, instances: list[Instance], build: MysqlBuild | None
    ) -> None:
        mysqld, client = self.source.programs(host)
        hosts = sorted(set(host.clients.values())) or [host.address]
        retire = [name for name in seen["instances"] if name not in {instance.name for instance in instances}]
        actions = [f"stop and remove {name}.service, keeping its data" for name in retire]
        jobs: list[InstanceJob] = []
        for instance in instances:
            live = seen["instances"].get(instance.name, ABSENT)
            unit, config = instance.files(host, mysqld)
            path = layout.config_path(instance.name)
            differs = common.instance_differs(plan, live, instance.name, unit, path, config)
            derived = self.tuning.derived(len(instance.cpus))
            settings = [*self._identity(live, build), *instance.settings(host, live, derived)]
            drifted = [it for it in settings if it.status == "drifted"]
            fresh = instance.datadir not in seen["directories"] or seen["directories"][instance.datadir]["empty"]
            restart = bool(differs or drifted or fresh or "selinux" in plan.apply.get("access", {}))
            actions += [f"initialise {instance.datadir}"] if fresh else []
            actions += [f"start {instance.name}.service anew{'' if differs else _because(drifted)}"] if restart else []
            accounts = _accounts(live, hosts)
            if any(it.status == "drifted" for it in accounts):
                actions.append(f"set up the accounts of {instance.name}")
            settings += [
                *accounts,
                Setting.compared("configuration", "as declared", "other" if differs else "as declared"),
            ]
            prefix = instance.name.removeprefix(layout.NAME).lstrip("-")
            plan.settings += [_of_node(prefix, it) if prefix else it for it in settings]
            jobs.append(instance.job(restart, unit, config))
        plan.settings += [*self._overall(host, seen, instances), *self._rules(plan.settings)]
        plan.settings += [it.setting for it in self.tuning.file.set_aside]
        plan.actions += actions
        if actions:
            deploy: MysqlDeployment = {"mysqld": mysqld, "client": client, "instances": jobs, "hosts": hosts}
            plan.apply |= {"lab": self.lab, "retire": retire, "deploy": deploy}

    def _identity(self, live: MysqlInstanceState, build: MysqlBuild | None) -> list[Setting]:
        """The running server must be the installed one, which a package upgrade replaces beneath it."""
        running = live.get("variables", {}).get("version", "")
        current = build and running.partition("-")[0] == build["version"]
        return [
            Setting.compared("series", self.source.series, self.source.series if current else running or None),
            Setting.compared("root_login", "auth_socket", live["accounts"]["root"] if "accounts" in live else None),
        ]

    def _rules(self, settings: list[Setting]) -> list[Setting]:
        """What a lock compares in place of the values that follow the hardware."""

        def named(*names: str) -> list[Setting]:
            return [setting for setting in settings if setting.name.rpartition(".")[2] in names]

        rules = [common.placement_rule(self.cpus, named("cpus"))]
        for name, (declared, variable) in self.tuning.rules().items():
            if any(result.origin == "derived" for result in named(variable)):
                rules.append(common.rule(name, declared, named(variable)))
        if self.per_node:
            chosen = {**self.tuning.from_file(), **self.tuning.declared()}
            rules += [common.rule(f"each.{name}", it, named(name)) for name, it in chosen.items()]
        return rules

    def _overall(self, host: Host, seen: MysqlSection, instances: list[Instance]) -> list[Setting]:
        live = seen["instances"]
        running = {name for name in live if live[name]["process"]}
        mode = "per_node" if self.per_node else "single"
        place = self.data.label + ("" if instances[0].redo is None else f", redo on {self.redo.label}")
        first = live.get(instances[0].name, ABSENT)
        in_place = f'"{instances[0].datadir}"' in (first["loaded"] or "")
        ports = common.listening(host, seen, [instance.port for instance in instances])
        return [
            Setting.compared("instances", mode, mode if running == {it.name for it in instances} else len(running)),
            Setting.compared("location", place, place if in_place else None),
            replace(ports, origin="derived") if self.per_node else ports,
            *traits(first),
        ]

    def _service(self, host: Host, seen: MysqlSection, cpus: tuple[int, ...], instances: list[Instance]) -> Service:
        directories, pool = seen["directories"], self.data.on(host)
        details = {
            "client": self.source.programs(host)[1],
            "series": self.source.series,
            "risks": instances[0].risks,
            "notes": self.tuning.file.notes(),
            "free": pool.free if pool else seen["system_free"],
            "drives": len(pool.drives) if pool else 0,
            "instances": [
                {
                    "name": instance.name,
                    "port": instance.port,
                    "datadir": instance.datadir,
                    "variables": instance.effective,
                    "datasets": directories[instance.datadir]["datasets"] if instance.datadir in directories else None,
                }
                for instance in instances
            ],
        }
        return Service(self.role, cpus, details, self.tuning.file.files)

    def _needs(self, host: Host, instances: list[Instance]) -> Needs:
        homes = sorted({self.data.directory(host), self.redo.directory(host)})
        return Needs(
            ports=[instance.port for instance in instances],
            port_type="mysqld_port_t",
            directories={
                **dict.fromkeys(homes, "mysqld_db_t"),
                **{f"/run/{instance.name}": "mysqld_var_run_t" for instance in instances},
            },
            apparmor=[
                f"{layout.ETC}/** r",
                f"/run/{layout.NAME}*/** rwk",
                *(rule for home in homes for rule in (f"{home}/ r", f"{home}/** rwk")),
            ],
        )


def _accounts(live: MysqlInstanceState, hosts: list[str]) -> list[Setting]:
    """The record names no address, so that it reads the same in every lab."""
    seen = live.get("accounts")
    exact = seen and ("clients only" if seen["hosts"] == seen["working"] == hosts else "other hosts or password")
    return [
        Setting.compared("benchmark_account", "clients only", exact),
        Setting.compared("accounts_without_password", 0, seen and len(seen["open"])),
    ]


def _of_node(node: str, setting: Setting) -> Setting:
    """How many instances there are follows the hardware, and so does each one's set of settings."""
    return replace(setting, name=f"{node}.{setting.name}", origin="derived")


def _because(drifted: list[Setting]) -> str:
    return "".join(f", as {it.name} is {it.observed} and not {it.wanted}" for it in drifted[:1])


SERVICE = Mysql
