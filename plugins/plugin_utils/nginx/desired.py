"""The desired state of the nginx role."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from ...module_utils.nginx import site
from ...module_utils.nginx.model import NginxSection, NginxWork
from ...module_utils.services.model import ServiceRequest
from ...module_utils.system.cpulist import format_cpus
from ..core import forms, roledata
from ..core.errors import each
from ..core.host import Host, Service
from ..core.placement import Placement, placement, service_cpus
from ..core.plan import Desired, Lab, Plan, Request, Setting
from ..core.variables import Variables
from ..services import common
from ..services.access import Needs, plan_access
from ..services.common import Home
from . import config
from .site_plan import DeclaredSite, PlannedSite, plan_removal

SOMAXCONN = "/proc/sys/net/core/somaxconn"
MASTER_FILES = 4  # the standard streams, and a log


@dataclass(frozen=True)
class Nginx(Desired):
    role = "nginx"

    wanted: bool
    profile: str
    overrides: dict[str, Any]
    cpus: Placement | None
    home: Home
    homes: list[str]
    first_port: int
    sizes: list[int]
    directives: dict[str, list[str]]
    users_site: DeclaredSite | None = None

    @classmethod
    def resolve(cls, variables: Variables, lab: Lab) -> Nginx:
        given = [name for name in config.FORMS if f"nginx_{name}" in variables]
        wanted = common.is_wanted(cls.role, variables, lab)
        directives = config.read_directives(variables.child("nginx_directives", config.CONTEXTS))
        return cls(
            wanted=wanted,
            profile=variables.get("nginx_profile", forms.choice("stock", "tuned", what="profile"), "tuned"),
            overrides=dict(each(given, lambda name: (name, variables.need(f"nginx_{name}", config.FORMS[name])))),
            cpus=variables.get("nginx_cpus", placement),
            home=Home.read(variables, "nginx_pool", cls.role),
            homes=common.possible_homes(variables, cls.role),
            first_port=variables.need("nginx_first_port", forms.integer(1, 65533)),
            sizes=sorted(set(variables.get("nginx_file_sizes", forms.listing(forms.size), ()))),
            directives=directives,
            users_site=DeclaredSite.read(variables, directives, lab) if wanted and not lab.undoing else None,
        )

    def request(self) -> Request:
        section: ServiceRequest = {"wanted": self.wanted, "homes": self.homes}
        return Request(commands=["nginx", "openssl", "semanage"], files=[SOMAXCONN], sections={"nginx": section})

    @property
    def ports(self) -> dict[str, int]:
        return {name: self.first_port + offset for offset, name in enumerate(("http", *site.CERTIFICATES))}

    def plan(self, host: Host) -> Plan[NginxWork]:
        seen = host.observed["nginx"] if self.wanted else None
        if seen is None:
            return Plan()
        plan = Plan[NginxWork](common.obstacles(self.role, host, seen, self.ports.values()), self.home.blockers(host))
        plan.packages = host.packages_for(_system(host)["packages"])
        cpus, home = service_cpus(self.cpus, host), self.home.directory(host)
        profile = host.for_distribution(roledata.load(self.role, "data/profiles.yml")[self.profile])
        values = {"workers": len(cpus), **profile, **self.overrides}
        values["open_files"] = self._open_files(plan, values)
        endpoints = {name: common.endpoint(host.address, port) for name, port in self.ports.items()}
        urls = {name: f"{'http' if name == 'http' else 'https'}://{it}" for name, it in endpoints.items()}
        users = self.users_site.on(home, endpoints) if self.users_site else None
        details = {
            "urls": urls,
            "home": home,
            "sizes": self.sizes,
            "version": seen["version"],
            **values,
            **({"site": users.details} if users else {}),
        }
        plan.services[self.role] = Service(self.role, cpus, details, users.files if users else ())
        plan.settings = self._settings(host, seen, cpus, values)
        if users:
            users.plan(plan, seen)
        stale = any(setting.status == "drifted" for setting in plan.settings)
        plan_access(plan, host, self.role, seen, self._needs(home))

        unit, text = self._render(host, cpus, values, users)
        differs = common.instance_differs(plan, seen, site.NAME, unit, site.CONFIG, text)
        if differs or stale or "selinux" in plan.apply.get("access", {}):
            plan.actions.append(f"start {site.NAME}.service anew")
            plan.apply["instance"] = {
                "program": _program(host),
                "config": text,
                "unit": unit,
                "home": home,
                "sizes": self.sizes,
                "urls": [urls["http"]] if users else list(urls.values()),  # a site's ciphers may suit one certificate
            }
        plan.settings.append(Setting.compared("configuration", "as declared", "other" if differs else "as declared"))
        return plan

    def undo(self, host: Host) -> Plan[NginxWork]:
        plan, seen = Plan[NginxWork](), host.observed["nginx"]
        if not seen:
            return plan
        plan_access(plan, host, self.role, seen, Needs())
        paths = [
            path for path, text in ((common.unit_path(site.NAME), seen["unit"]), (site.CONFIG, seen["config"])) if text
        ]
        paths += [f"{site.ETC}/{kind}.pem" for kind in seen["certificates"]]
        paths += plan_removal(plan, seen)
        plan.actions += [f"remove {path}" for path in paths]
        plan.actions += [f"remove the served files and the log in {home}" for home, it in seen["homes"].items() if it]
        paths += [f"{site.ETC}/{kind}.pem" for kind in site.CERTIFICATES]  # damaged ones too
        plan.apply["files"] = dict.fromkeys([*paths, *(path for files in seen["homes"].values() for path in files)])
        parts = ("/www/small", "/www/large", "/www", "/logs", "")
        plan.apply["prune"] = [*(home + part for home in seen["homes"] for part in parts), site.ETC]
        return plan

    def _open_files(self, plan: Plan[NginxWork], values: dict[str, Any]) -> int:
        """The master holds both ends of a channel to each worker, so stock's limit cannot start 512 of them."""
        workers, limit = values["workers"], int(values["open_files"])
        needed: int = 2 * workers + site.listening_sockets(workers, values["reuseport"]) + MASTER_FILES
        if limit >= needed:
            return limit
        if "open_files" not in self.overrides:
            return 1 << needed.bit_length()
        plan.refusals.append(
            f"nginx needs {needed} open files to start {workers} workers, and nginx_open_files is {limit}. Raise it."
        )
        return limit

    def _render(
        self, host: Host, cpus: tuple[int, ...], values: dict[str, Any], users: PlannedSite | None
    ) -> tuple[str, str]:
        outer = users.site.outer if users else {}
        pinned = config.pinning(cpus, values["workers"]) if values["pin_workers"] else []
        data = {
            **values,
            "site": site,
            "home": self.home.directory(host),
            "user": _system(host)["user"],
            "program": _program(host),
            "cpus": format_cpus(cpus),
            "masks": [f"{1 << cpu:b}" for cpu in pinned],
            "directives": {context: [*it, *outer.get(context, ())] for context, it in self.directives.items()},
            "users_site": users and users.site.path,
            "tls": config.tls_lines(self.directives),
            "servers": [
                {"endpoint": common.endpoint(host.address, port), "certificate": name if name != "http" else None}
                for name, port in self.ports.items()
            ],
        }
        return roledata.render(self.role, "unit.j2", **data), roledata.render(self.role, "nginx.conf.j2", **data)

    def _settings(self, host: Host, seen: NginxSection, cpus: tuple[int, ...], values: dict[str, Any]) -> list[Setting]:
        home = self.home.directory(host)
        running, workers = seen["loaded"] is not None, seen["workers"]
        loaded = config.read_back(seen["loaded"] or "")
        settings = [Setting.compared(name, values[name], it if running else None) for name, it in loaded.items()]
        settings = [_capped(it, host) if it.name == "backlog" else it for it in settings]

        places = [[cpu] for cpu in config.pinning(cpus, values["workers"])]
        places = places if values["pin_workers"] else [list(cpus)] * values["workers"]
        observed_places = _places([worker["cpus"] for worker in workers]) or None
        files = seen["homes"].get(home, {})
        sizes = [size for size in self.sizes if files.get(f"{home}/www{site.url_path(size)}") == size]
        origin = "declared" if "workers" in self.overrides else "derived"
        limit = min((worker["open_files"] for worker in workers if worker["open_files"]), default=None)
        placed = Setting.compared("worker_cpus", _places(places), observed_places, origin="derived")
        return [
            *settings,
            placed,
            common.placement_rule(self.cpus, [placed]),
            common.rule("pin_workers", values["pin_workers"], [placed]),
            Setting.compared("workers", values["workers"], len(workers) or None, origin=origin),
            _limit(values["open_files"], limit, seen["most_open_files"]),
            Setting.compared("file_sizes", self.sizes, sizes),
            Setting.compared("certificates", list(site.CERTIFICATES), seen["certificates"]),
            Setting.compared("location", self.home.label, self.home.label if home in (seen["loaded"] or "") else None),
            Setting.compared("directives", self._raw_lines(), self._raw_lines(seen["loaded"] or "")),
            common.listening(host, seen, self.ports.values()),
        ]

    def _raw_lines(self, within: str | None = None) -> list[str]:
        lines = [(context, line) for context, lines in self.directives.items() for line in lines]
        return [f"{context}: {line}" for context, line in lines if within is None or line in within]

    def _needs(self, home: str) -> Needs:
        return Needs(
            ports=list(self.ports.values()),
            port_type="http_port_t",
            directories={
                site.ETC: "httpd_config_t",
                site.RUN: "httpd_var_run_t",
                f"{home}/www": "httpd_sys_content_t",
                f"{home}/logs": "httpd_log_t",
                **(
                    {f"{home}/site": "httpd_sys_content_t", f"{home}/cache": "httpd_cache_t"} if self.users_site else {}
                ),
            },
            apparmor=[f"{site.ETC}/** r", f"{site.RUN}/** rw", f"{home}/** rw"],
        )


def _system(host: Host) -> dict[str, Any]:
    return host.for_distribution(roledata.load("nginx", "data/system.yml"))


def _program(host: Host) -> str:
    return host.observed["commands"]["nginx"] or "/usr/sbin/nginx"


def _places(workers: list[list[int]]) -> str:
    """`0 1 2 3` for pinned workers, `0-3` for those that share their CPUs."""
    return " ".join(dict.fromkeys(format_cpus(cpus) for cpus in sorted(workers)))


def _capped(backlog: Setting, host: Host) -> Setting:
    most = int(host.observed["files"][SOMAXCONN] or backlog.wanted)
    if backlog.status != "applied" or backlog.wanted <= most:
        return backlog
    reason = "the kernel caps it at net.core.somaxconn; raise that in kernel_sysctl"
    return Setting(backlog.name, backlog.wanted, most, "unsupported", reason)


def _limit(wanted: int, observed: int | None, most: int | None) -> Setting:
    """systemd settles for its own hard limit where it may not raise that, as in a container."""
    if observed is not None and observed < wanted and observed == most:
        return Setting("open_files", wanted, observed, "unsupported", "this host allows a process no more")
    return Setting.compared("open_files", wanted, observed)


SERVICE = Nginx
