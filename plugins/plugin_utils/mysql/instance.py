"""One MySQL instance on a host: its share of the hardware, its files, and its settings as read back."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from ...module_utils.mysql import layout
from ...module_utils.mysql.model import InstanceJob, MysqlInstanceState
from ...module_utils.system.cpulist import format_cpus
from ..core import forms, roledata
from ..core.host import Host
from ..core.plan import Setting
from ..services.common import Home
from . import options
from .options import Value
from .tuning import POOL, SERVER_DEFAULTS, Share, Tuning, dedicated_pool

# Recorded under either profile, so that two runs can be held against each other.
RECORDED = sorted({"character_set_server", *SERVER_DEFAULTS, *Tuning("tuned", False, {}, {}).options(Share(1, 2**30))})
TRAITS = ("version", "version_comment", "innodb_use_native_aio", "innodb_numa_interleave")
FEWEST_OPEN_FILES, MOST_OPEN_FILES = 65536, 1_048_576  # the second is the kernel's default for fs.nr_open
DEFAULT_IO_CAPACITY = {"8.0": 200, "8.4": 10_000}


@dataclass(frozen=True)
class Instance:
    """`from_file` are the options that come from the user's my.cnf, and `expected` what the server sizes by itself."""

    name: str
    series: str
    port: int
    cpus: tuple[int, ...]
    nodes: tuple[int, ...]
    policy: str
    datadir: str
    redo: str | None
    tmpdir: str
    options: Mapping[str, Value]
    overrules_interleave: bool = False
    from_file: frozenset[str] = frozenset()
    expected: Mapping[str, Value] = field(default_factory=dict)

    @property
    def effective(self) -> dict[str, Value]:
        return {**SERVER_DEFAULTS, **self.expected, **self.options}

    @property
    def open_files(self) -> int:
        """Given fewer, MySQL lowers max_connections or table_open_cache to fit."""
        connections, tables = self.effective["max_connections"], self.options.get("table_open_cache", 4000)
        if not (isinstance(connections, int) and isinstance(tables, int)):
            return FEWEST_OPEN_FILES  # the server names such a value when it validates the configuration
        asked = int(self.options["open_files_limit"]) if "open_files_limit" in self.from_file else 0
        return max(FEWEST_OPEN_FILES, 10 + connections + 2 * tables, min(asked, MOST_OPEN_FILES))

    @property
    def risks(self) -> list[str]:
        return [name for name, value in sorted(self.options.items()) if options.risk(name, value, bool(self.redo))]

    def files(self, host: Host, mysqld: str) -> tuple[str, str]:
        """The unit and the configuration."""
        values = {
            "instance": self,
            "layout": layout,
            "mysqld": mysqld,
            "series": self.series,
            "address": host.address,
            "cpus": format_cpus(self.cpus),
            "policy": "default" if host.system["container"] else self.policy,
            "nodes": format_cpus(self.nodes),
            "options": options.lines(self.options, self.from_file),
        }
        return roledata.render("mysql", "unit.j2", **values), roledata.render("mysql", "my.cnf.j2", **values)

    def job(self, restart: bool, unit: str, config: str) -> InstanceJob:
        return {
            "name": self.name,
            "restart": restart,
            "datadir": self.datadir,
            "redo": self.redo,
            "tmpdir": self.tmpdir,
            "unit": unit,
            "config": config,
            "page_size": int(self.effective["innodb_page_size"]),
        }

    def settings(self, host: Host, seen: MysqlInstanceState, derived: Collection[str]) -> list[Setting]:
        """What only a restart can change."""
        cpus = format_cpus(seen["process"]["cpus"]) if seen["process"] else None
        return [
            *(self._variable(name, seen, name in derived) for name in sorted({*RECORDED, *self.options})),
            Setting.compared("cpus", format_cpus(self.cpus), cpus, origin="derived"),
            *self._numa_policy(host, seen.get("numa_policy")),
        ]

    def _numa_policy(self, host: Host, observed: str | None) -> list[Setting]:
        wanted = self.policy if self.policy == "default" else f"{self.policy}:{format_cpus(self.nodes)}"
        if not host.system["container"]:
            return [Setting.compared("numa_policy", wanted, observed, origin="derived")]
        reason = "a container may neither set nor read it"
        return [] if wanted == "default" else [Setting("numa_policy", wanted, None, "unsupported", reason, "derived")]

    def _is_put_back(self, name: str, shown: str) -> bool:
        """Between samples the capacities are raised to hurry flushing. Back at their defaults, they are in order."""
        capacity = str(self.options.get("innodb_io_capacity", DEFAULT_IO_CAPACITY[self.series]))
        if name == "innodb_io_capacity_max" and capacity.isdigit():
            return int(shown) in (2 * int(capacity), max(2000, 2 * int(capacity)))
        return (name, shown) == ("innodb_io_capacity", capacity)

    def _variable(self, name: str, seen: MysqlInstanceState, derived: bool) -> Setting:
        shown = seen.get("variables", {}).get(options.SHOWN_AS.get(name, name) if name in self.from_file else name)
        observed: Value | None = int(shown) if shown and shown.isdigit() else shown
        if name not in self.options:
            if shown is None or (name in seen["set_by_hand"] and not self._is_put_back(name, shown)):
                return Setting.compared(name, "default", observed)
            return Setting(name, "default", observed, "applied", origin="derived" if derived else "declared")
        wanted = self.options[name]
        lines = options.lines({name: wanted}, self.from_file)
        given = "variables" in seen and set(lines) <= set((seen["loaded"] or "").splitlines())
        if shown is None and given:
            return Setting(name, wanted, None, "unsupported", "the server has no such variable to read back")
        theirs, risk = name in self.from_file, options.risk(name, wanted, bool(self.redo))
        if shown is not None and (options.means(name, wanted, shown) if theirs else options.same(wanted, shown)):
            observed = wanted
        elif theirs and given and name not in seen["set_by_hand"]:  # no restart would change that
            return Setting(name, wanted, observed, "unsupported", "MySQL adjusts the file's value", risk=risk)
        return Setting.compared(name, wanted, observed, origin="derived" if derived else "declared", risk=risk)


def lay_out(
    host: Host, cpus: tuple[int, ...], per_node: bool, series: str, tuning: Tuning, homes: tuple[Home, Home], port: int
) -> list[Instance]:
    """One instance on `cpus`, or one on each of their nodes. `homes` are those of the data and of the redo log."""
    by_node: dict[int, list[int]] = {}
    chosen, memory_nodes = set(cpus), {node: _memory_node(node, host) for node in {core.node for core in host.cores}}
    for core in host.cores:
        for cpu in chosen.intersection(core.cpus):
            by_node.setdefault(memory_nodes[core.node], []).append(cpu)
    groups = [(node,) for node in sorted(by_node)] if per_node else [tuple(sorted(by_node))]
    data, redo = homes
    apart = data.directory(host) != redo.directory(host)
    pool, redo_pool = data.on(host), redo.on(host)
    instances = []
    for number, nodes in enumerate(groups):
        own = tuple(sorted(cpu for node in nodes for cpu in by_node[node]))
        policy, memory = tuning.numa_policy(len(nodes), len(groups)), host.memory // len(groups)
        if policy != "default" or len(groups) > 1:
            memory = min(memory, sum(host.node_memory[node] for node in nodes))
        nvme = sum(drive.name.startswith("nvme") for drive in pool.drives) if pool else 0
        values = tuning.options(
            Share(len(own), memory, len(groups), redo_pool.size if redo_pool else None, nvme, apart)
        )
        suffix = f"-node{nodes[0]}" if len(groups) > 1 else ""
        # Whatever is fixed at initialisation is in the name, so that a change finds another directory.
        folder = f"{series}-{forms.size_label({**SERVER_DEFAULTS, **values}['innodb_page_size'])}{suffix}"
        instances.append(
            Instance(
                name=layout.NAME + suffix,
                series=series,
                port=port + number,
                cpus=own,
                nodes=nodes,
                policy=policy,
                datadir=f"{data.directory(host)}/{folder}" + (f"-redo-on-{_slug(redo)}" if apart else ""),
                redo=f"{redo.directory(host)}/{folder}-redo-of-{_slug(data)}" if apart else None,
                tmpdir=f"{data.directory(host)}/tmp",
                options=values,
                overrules_interleave=series != "8.0" and len(host.node_memory) > 1 and tuning.places_memory(),
                from_file=frozenset(tuning.from_file(len(groups))),
                expected={POOL: dedicated_pool(memory)} if tuning.is_dedicated() else {},
            )
        )
    return instances


def _memory_node(node: int, host: Host) -> int:
    """A node without memory joins the next one in number that has some."""
    return min((it for it, size in host.node_memory.items() if size), key=lambda it: abs(it - node), default=node)


def _slug(home: Home) -> str:
    return home.label.replace("/", ".").replace(" ", "-")


def traits(seen: MysqlInstanceState) -> list[Setting]:
    """What the build can do. One that lacks either ability is not what a vendor's customers would run."""
    if "variables" not in seen:
        return []
    variables = seen["variables"]
    build = f"{variables['version']} ({variables['version_comment']})"
    abilities = {
        "native_aio": (variables.get("innodb_use_native_aio") == "ON", "InnoDB simulates it with threads"),
        "numa_support": ("innodb_numa_interleave" in variables, "this build was made without libnuma"),
    }
    return [
        Setting.compared("build", build, build),
        *(
            Setting(name, True, able, "applied" if able else "unsupported", None if able else reason)
            for name, (able, reason) in abilities.items()
        ),
    ]
