"""What the sysbench suite does on a target."""

from __future__ import annotations

import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypedDict

from ..measure.model import Progress
from ..mysql.client import Client
from ..mysql.dataset import Backlog, Dataset, drop_binary_logs, settle
from ..services.model import ServiceCounters
from ..system.probe import Probe


class Instances(TypedDict):
    """`client` is the program that reaches them."""

    client: str
    instances: list[str]


class CounterRequest(Instances):
    counters: list[str]


class DataPlace(TypedDict):
    name: str
    datadir: str
    buffer_pool: int


class DataRequest(TypedDict):
    client: str
    instances: list[DataPlace]
    tables: int
    rows: int
    writes: bool
    threads: int
    script: str


class StartingState(Backlog):
    restored: bool


class DataReady(TypedDict):
    start: dict[str, StartingState]


def prepare(arguments: DataRequest) -> Progress | DataReady:
    """Load the data, an instalment a call; once it is there, bring every instance to the same starting state."""
    instances, writes = arguments["instances"], arguments["writes"]

    def dataset(instance: DataPlace) -> Dataset:
        client = Client(arguments["client"], instance["name"])
        return Dataset(client, Path(instance["datadir"]), arguments["tables"], arguments["rows"])

    def fill(instance: DataPlace) -> float:
        data = dataset(instance)
        drop_binary_logs(data.client)
        if not data.record["saved" if writes else "loaded"]:
            data.make_room(writes)
        return data.fill(arguments["script"], arguments["threads"])

    def start_over(instance: DataPlace) -> StartingState:
        data = dataset(instance)
        restored = data.reset(writes)
        data.warm(instance["buffer_pool"], anew=restored)
        return {"restored": restored, **settle(data.client)}

    with ThreadPoolExecutor(len(instances)) as pool:
        was_loaded = all(dataset(instance).record["loaded"] for instance in instances)
        shares = list(pool.map(fill, instances))
        if not was_loaded:
            rows = arguments["tables"] * arguments["rows"] * len(instances)
            return {"progress": f"loading {rows:,} rows into MySQL: {int(100 * sum(shares) / len(shares))}%"}
        return {"start": dict(zip((it["name"] for it in instances), pool.map(start_over, instances)))}


def gauge(arguments: CounterRequest) -> ServiceCounters:
    """The status counters named in `counters`, summed over the instances."""
    totals: Counter[str] = Counter()
    for name in arguments["instances"]:
        status = Client(arguments["client"], name).rows(
            "SHOW GLOBAL STATUS LIKE 'Com%'; SHOW GLOBAL STATUS LIKE 'Innodb%'"
        )
        totals.update({row[0]: int(row[1]) for row in status if row[0] in arguments["counters"]})
    pids = [Probe().number(f"/run/{name}/pid") for name in arguments["instances"]]
    return {"time": time.time(), "pids": pids, "counters": dict(totals)}


def cleanup(arguments: Instances) -> dict[str, None]:
    """The data stays for the next run; the binary logs would only fill the pool."""
    for name in arguments["instances"]:
        drop_binary_logs(Client(arguments["client"], name))
    return {}


HOOKS = (prepare, gauge, cleanup)
