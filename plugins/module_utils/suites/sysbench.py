"""What the sysbench suite does on a target."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Literal, TypedDict, TypeVar

from ..measure.model import Progress
from ..measure.processes import turn
from ..mysql import loading, settling, tidying
from ..mysql.client import Client
from ..mysql.dataset import Dataset
from ..mysql.scripted import ScriptData
from ..mysql.settling import Backlog, drop_binary_logs
from ..services.model import ServiceCounters
from ..system.probe import Probe
from ..system.tether import interruptible

Item = TypeVar("Item")
Result = TypeVar("Result")
Reset = Literal["none", "copy", "in_place"]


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
    """`reset` is how the coming sample's writes are undone, and `index_fill` how full index pages are, in percent."""

    client: str
    instances: list[DataPlace]
    tables: int
    rows: int
    roomy: bool
    index_fill: int
    reset: Reset
    sessions: int
    script: str


class ScriptRequest(TypedDict):
    """A user's script, which `argv` runs among its `files`. With `keep`, its data is never loaded a second time."""

    client: str
    instances: list[DataPlace]
    schema: str
    files: dict[str, str]
    argv: list[str]
    sessions: int
    keep: bool


class StartingState(Backlog):
    restored: bool
    leaf_pages: dict[str, int]


class DataReady(TypedDict):
    start: dict[str, StartingState]


def prepare(arguments: DataRequest) -> Progress | DataReady:
    """Load the data, an instalment a call; once it is there, bring every instance to the same starting state."""
    instances, copied = arguments["instances"], arguments["reset"] == "copy"

    def dataset(instance: DataPlace) -> Dataset:
        shape = (arguments["tables"], arguments["rows"], arguments["roomy"], arguments["sessions"])
        return Dataset(Client(arguments["client"], instance["name"]), Path(instance["datadir"]), *shape)

    def fill(instance: DataPlace) -> float:
        data = dataset(instance)
        drop_binary_logs(data.client)
        if not data.record["saved" if copied else "loaded"]:
            data.make_room(copied)
        return loading.load(data, arguments["script"], arguments["index_fill"])

    with turn():  # a killed run's instalment may still be going on
        for data in map(dataset, instances):
            if data.client.made_otherwise(data.schema):
                data.drop(data.schema)
        if any(_each(lambda it: _tidy(dataset(it)), instances)):
            return {"progress": "removing the rows that the last sample added to MySQL"}
        was_loaded = all(dataset(instance).record["loaded"] for instance in instances)
        shares = _each(fill, instances)
        if not was_loaded:
            rows = arguments["tables"] * arguments["rows"] * len(instances)
            return {"progress": f"loading {rows:,} rows into MySQL: {int(100 * sum(shares) / len(shares))}%"}
        if waiting := _waiting([dataset(it).client for it in instances]):
            return waiting
        states = _each(lambda it: _start_over(dataset(it), it, arguments["reset"]), instances)
        return {"start": dict(zip((it["name"] for it in instances), states))}


def settle(arguments: Instances) -> Progress | dict[str, None]:
    """After a sample that wrote, so that the next one, of whichever suite, has the drives and the CPUs to itself."""
    with turn():  # or a second caller would take the first one's raised capacity for the usual one
        cleanup(arguments)
        return _waiting([Client(arguments["client"], name) for name in arguments["instances"]]) or {}


def prepare_script(arguments: ScriptRequest) -> Progress | DataReady:
    """Run the script's `prepare` wherever its data is missing, or may have been changed by a sample."""
    datasets = _script_data(arguments)

    def start(number: int) -> StartingState:
        data = datasets[number]
        data.admit_clients()
        data.warm(arguments["instances"][number]["buffer_pool"], arguments["sessions"])
        left, _more = settling.settle(data.client)
        restored = not data.record.get("sampled")
        data.note(changes=data.changes(), sampled=True)
        return {"restored": restored, "leaf_pages": {}, **left}

    def is_stale(data: ScriptData) -> bool:
        changed = data.record["changes"] and not arguments["keep"]
        return not data.record["stage"] or changed or data.client.made_otherwise(data.schema)

    with turn(), interruptible(lambda: _each(ScriptData.stop, datasets)):
        if stale := list(filter(is_stale, datasets)):
            _each(ScriptData.start_anew, stale)
            return {"progress": "running the script's prepare, which tells nothing until it ends"}
        if empty := [it for it in datasets if it.record["stage"] != "loaded"]:
            _each(ScriptData.load, empty)
        if waiting := _waiting([it.client for it in datasets]):
            return waiting
        return {"start": dict(zip((it.client.instance for it in datasets), _each(start, range(len(datasets)))))}


def settle_script(arguments: ScriptRequest) -> Progress | dict[str, None]:
    """Data that a sample has only read serves the next one too."""
    for data in _script_data(arguments):
        if data.record["changes"] == data.changes():
            data.note(changes=None)
    return settle({"client": arguments["client"], "instances": [it["name"] for it in arguments["instances"]]})


def cleanup_script(arguments: ScriptRequest) -> dict[str, None]:
    with turn():
        for data in _script_data(arguments):
            if not arguments["keep"]:
                data.remove()
            drop_binary_logs(data.client)
    return {}


def _script_data(arguments: ScriptRequest) -> list[ScriptData]:
    script = (arguments["schema"], arguments["files"], arguments["argv"])
    return [
        ScriptData(Client(arguments["client"], it["name"]), Path(it["datadir"]), *script)
        for it in arguments["instances"]
    ]


def _each(work: Callable[[Item], Result], instances: Sequence[Item]) -> list[Result]:
    with ThreadPoolExecutor(len(instances)) as pool:
        return list(pool.map(work, instances))


def _waiting(clients: Sequence[Client]) -> Progress | None:
    busy = [left for left, more in _each(settling.settle, clients) if more]
    undo, pages = sum(it["unpurged_transactions"] for it in busy), sum(it["dirty_pages"] for it in busy)
    return {"progress": f"MySQL has {undo:,} transactions to purge and {pages:,} pages to flush"} if busy else None


def _tidy(data: Dataset) -> bool:
    """Tell whether there is more to do."""
    if not data.record["used"]:
        return False
    appended = sorted({*data.record.get("appended", ()), *tidying.remove_appended(data)})
    data.note(appended=appended)
    _left, more = settling.settle(data.client)
    if not more:
        tidying.rewind(data, appended)
        data.note(appended=[])
        tidying.verify(data)
    return more


def _start_over(data: Dataset, instance: DataPlace, reset: Reset) -> StartingState:
    restored, pages = data.reset(reset == "copy"), data.leaf_pages()
    data.warm(instance["buffer_pool"], anew=restored)
    left, _more = settling.settle(data.client)
    if reset == "in_place":
        data.note(used=True)
    return {"restored": restored, "leaf_pages": pages, **left}


def gauge(arguments: CounterRequest) -> ServiceCounters:
    """The status counters named in `counters`, summed over the instances."""
    totals: Counter[str] = Counter()
    for name in arguments["instances"]:
        status = Client(arguments["client"], name).rows(
            "SHOW GLOBAL STATUS WHERE variable_name RLIKE '^(Com|Innodb|Questions|Connections)'"
        )
        totals.update({row[0]: int(row[1]) for row in status if row[0] in arguments["counters"]})
    pids = [Probe().number(f"/run/{name}/pid") for name in arguments["instances"]]
    return {"time": time.time(), "pids": pids, "counters": dict(totals)}


def cleanup(arguments: Instances) -> dict[str, None]:
    """The data stays for the next run; the binary logs would only fill the pool."""
    for name in arguments["instances"]:
        drop_binary_logs(Client(arguments["client"], name))
    return {}


HOOKS = (prepare, settle, gauge, cleanup, prepare_script, settle_script, cleanup_script)
