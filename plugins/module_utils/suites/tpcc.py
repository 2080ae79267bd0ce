"""What the tpcc suite does on a target."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypedDict, TypeVar

from ..measure.model import Progress
from ..measure.processes import turn
from ..mysql import settling
from ..mysql.client import Client
from ..mysql.settling import Backlog
from ..services.model import ServiceCounters
from ..system.files import write_atomically
from ..system.probe import Probe
from . import sysbench, tpcc_data
from . import tpcc_login as login
from .sysbench import CounterRequest, DataPlace, Instances
from .tpcc_data import Warehouses

Result = TypeVar("Result")

# TPC-C's first consistency condition, in clause 3.3.2.1, is that a warehouse has taken what its districts have.
COUNTS = """
SELECT 'orders', SUM(d_next_o_id) FROM district;
SELECT 'unbalanced', COUNT(*) FROM warehouse WHERE w_ytd <> (SELECT SUM(d_ytd) FROM district WHERE d_w_id = w_id);
SELECT name, count FROM information_schema.innodb_metrics WHERE name IN ('lock_deadlocks', 'lock_timeouts');
SHOW GLOBAL STATUS LIKE 'Aborted_clients'"""
ERRORS = """
SELECT error_name, sum_error_raised FROM performance_schema.events_errors_summary_global_by_error
WHERE sum_error_raised > 0"""


class ListeningPlace(DataPlace):
    port: int


class WarehouseRequest(TypedDict):
    """Each instance has so many `warehouses`. go-tpc logs in from `hosts`, and to `address`."""

    client: str
    instances: list[ListeningPlace]
    warehouses: int
    sessions: int
    address: str
    hosts: list[str]


class OrderRequest(CounterRequest):
    schema: str


class OrderCounters(ServiceCounters):
    errors: dict[str, int]  # how often MySQL has raised each, by its name


class WarehouseState(Backlog):
    leaf_pages: dict[str, int]
    loaded_leaf_pages: dict[str, int]


class WarehousesReady(TypedDict):
    start: dict[str, WarehouseState]


class DriverVersion(TypedDict):
    version: str | None


def prepare(arguments: WarehouseRequest) -> Progress | WarehousesReady:
    """Load the warehouses, an instalment a call; once they are there, bring them to the same starting state."""
    with turn():  # a killed run's instalment may still be going on
        if busy := _reset(arguments) or _load(arguments) or _drop_altered(arguments):
            return busy
    if waiting := sysbench.settle(servers(arguments)).get("progress"):
        return {"progress": waiting}
    with turn():
        password = login.new_password()
        write_atomically(Path(login.PASSWORD_FILE), password, 0o600)
        states = _each(lambda data, place: _start(data, place, arguments["hosts"], password), arguments)
        return {"start": dict(zip(servers(arguments)["instances"], states))}


def settle(arguments: WarehouseRequest) -> Progress | dict[str, None]:
    """Reset at once, on the CPUs that did the writing, and leave nothing running for the next sample."""
    with turn():
        busy = _reset(arguments)
    return busy or sysbench.settle(servers(arguments))


def gauge(arguments: OrderRequest) -> OrderCounters:
    """The status counters with what the tables themselves say, summed over the instances."""
    status = sysbench.gauge(arguments)
    counters, errors = dict(status["counters"]), Counter[str]()
    for name in arguments["instances"]:
        client = Client(arguments["client"], name)
        for key, count in client.rows(f"USE {arguments['schema']};{COUNTS}"):
            counters[key] = counters.get(key, 0) + int(count)
        errors.update({error: int(count) for error, count in client.rows(ERRORS)})
    return {"time": status["time"], "pids": status["pids"], "counters": counters, "errors": dict(errors)}


def version(_arguments: dict[str, None]) -> DriverVersion:
    found = re.search(r"^Release version: (\S+)", Probe().run(["go-tpc", "version"]).stdout, re.MULTILINE)
    return {"version": found and found[1]}


def cleanup(arguments: Instances) -> dict[str, None]:
    """The data stays for the next run."""
    Path(login.PASSWORD_FILE).unlink(missing_ok=True)
    for name in arguments["instances"]:
        login.revoke(Client(arguments["client"], name))
    return sysbench.cleanup(arguments)


def servers(arguments: WarehouseRequest) -> Instances:
    return {"client": arguments["client"], "instances": [it["name"] for it in arguments["instances"]]}


def _each(work: Callable[[Warehouses, ListeningPlace], Result], arguments: WarehouseRequest) -> list[Result]:
    def on(place: ListeningPlace) -> Result:
        client, datadir = Client(arguments["client"], place["name"]), Path(place["datadir"])
        return work(Warehouses.of(client, datadir, arguments["warehouses"], arguments["sessions"]), place)

    with ThreadPoolExecutor(len(arguments["instances"])) as pool:
        return list(pool.map(on, arguments["instances"]))


def _reset(arguments: WarehouseRequest) -> Progress | None:
    cleanup(servers(arguments))
    left = sum(_each(lambda data, _place: tpcc_data.reset(data), arguments))
    return {"progress": f"undoing the last sample in MySQL, with {left:,} of its warehouses to go"} if left else None


def _load(arguments: WarehouseRequest) -> Progress | None:
    if all(_each(lambda data, _place: data.record["loaded"], arguments)):
        return None
    present = sum(_each(lambda data, place: tpcc_data.load(data, arguments["address"], place["port"]), arguments))
    wanted = arguments["warehouses"] * len(arguments["instances"])
    return {"progress": f"loading warehouses into MySQL: {present:,} of {wanted:,}"}


def _drop_altered(arguments: WarehouseRequest) -> Progress | None:
    def drop(data: Warehouses, _place: ListeningPlace) -> list[str]:
        if tables := tpcc_data.altered(data):
            data.drop(data.schema)
        return tables

    tables = ", ".join(sorted({table for found in _each(drop, arguments) for table in found}))
    return {"progress": f"loading the warehouses again, since something else changed {tables}"} if tables else None


def _start(data: Warehouses, place: ListeningPlace, hosts: list[str], password: str) -> WarehouseState:
    pages = data.leaf_pages()
    tpcc_data.warm(data, place["buffer_pool"])
    left, _more = settling.settle(data.client)
    data.note(unreset=data.numbers)
    login.admit(data.client, hosts, password, data.schema)
    return {"leaf_pages": pages, "loaded_leaf_pages": data.record["leaf_pages"], **left}


HOOKS = (prepare, settle, gauge, version, cleanup)
