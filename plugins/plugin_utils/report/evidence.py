"""The tables behind the results: counters, doubtful samples, hosts and commands."""

from __future__ import annotations

from typing import Any, NamedTuple

from ..core.display import size_text
from ..results.model import USABLE, Record, Sample, StoredCommand, mapping, mappings, number
from ..results.reader import full_records
from ..stats.pairing import Contest
from ..stats.points import MeasuredPoint
from . import words
from .analysis import Analysis, Case
from .cells import Cell, Row, Table
from .differences import facts
from .makers import Columns

MAX_DOUBTFUL = 500
MAX_COMMANDS = 5000
_HOSTS_SIDE_BY_SIDE = 4
_THREAD_STATES = 4
_DRIVES_LISTED = 4
_STATES = {"R": "running", "S": "asleep", "D": "blocked"}


class Details(NamedTuple):
    counters: Record
    limit: Record
    resolved: Record
    member_share: Record
    thread_states: list[Record]

    @classmethod
    def of(cls, record: Record, host: str) -> Details:
        return cls(
            mapping(record.get("counters")),
            mapping(record.get("limit")),
            mapping(record.get("resolved")),
            mapping(mapping(record.get("details")).get("member_share")),
            mappings(mapping(mapping(record.get("telemetry")).get(host)).get("thread_states"))[:_THREAD_STATES],
        )


class Listing(NamedTuple):
    title: str
    resolved: str
    commands: list[StoredCommand]


def typical_details(analysis: Analysis) -> dict[MeasuredPoint, Details]:
    """What each point's typical sample holds beyond its metrics."""
    details = {}
    for system in analysis.systems:
        with full_records(system.run) as fetch:
            for point in system.points.values():
                record = fetch(point.typical) if point.usable else {}
                details[point] = Details.of(record, point.host)
    return details


def counters_tables(analysis: Analysis, details: dict[MeasuredPoint, Details]) -> dict[str, Table]:
    """For each case, the likely limit and the counters of its points."""
    tables = {case.name: _counters(case, details) for case in analysis.cases.values()}
    return {name: table for name, table in tables.items() if table.rows}


def _counters(case: Case, details: dict[MeasuredPoint, Details]) -> Table:
    entries = [(system, point, *details[point][:2]) for system, point in case.entries if any(details[point][:2])]
    title = Columns(system for system, _point in case.entries).of_event
    events = list(dict.fromkeys(title(event, system) for system, _point, found, _limit in entries for event in found))
    rows: list[Row] = []
    for system, point, counters, limit in entries:
        known = {event: mapping(counter) for event, counter in counters.items()}
        cells = {title(event, system): _counter(counter) for event, counter in known.items()}
        absent: dict[str, list[str]] = {}
        for event, counter in known.items():
            if number(counter.get("value")) is None:
                absent.setdefault(words.plain(counter.get("reason")), []).append(event)
        rows.append(
            [
                case.label(point.workload),
                Cell(system.label, "name"),
                Cell(str(limit.get("resource") or "none evident"), remark=_text(limit.get("evidence")))
                if limit
                else "",
                Cell("", "lines", _shares(details[point].member_share)),
                Cell("", remark="\n".join(map(_thread_state, details[point].thread_states))),
                *(cells.get(event, words.UNKNOWN) for event in events),
                Cell("; ".join(f"{words.listing(names)}: {reason}" for reason, names in absent.items()), "quiet note"),
            ]
        )
    headers = ["Point", "Host", "Likely limit", "Share of the I/O", "Threads, on average", *events, "Not counted"]
    return Table.of(headers, rows, events)


def _shares(by_drive: Record) -> str:
    """Of many drives, the busiest and the idlest."""
    shares = {drive: share for drive, it in by_drive.items() if (share := number(it)) is not None}
    if len(shares) <= _DRIVES_LISTED:
        return "\n".join(f"{drive} {share:.0%}" for drive, share in shares.items())
    most, least = (pick(shares, key=shares.__getitem__) for pick in (max, min))
    return f"{len(shares)} drives\nmost: {most} {shares[most]:.1%}\nleast: {least} {shares[least]:.1%}"


def _thread_state(row: Record) -> str:
    state, channel = words.plain(row.get("state")), row.get("wait_channel")
    doing = _STATES.get(state, state) + (f" in {words.plain(channel)}" if channel else "")
    return f"{words.plain(row.get('threads'))} {words.plain(row.get('name'))} {doing}"


def _counter(counter: Record) -> Cell:
    running = number(counter.get("running"))
    value = number(counter.get("value"))
    remark = (
        f"counted {running:.0%} of the time" if value is not None and running is not None and running < 0.995 else ""
    )
    return Cell(words.quantity(value, str(counter.get("unit") or "")), remark=remark)


def doubtful_table(analysis: Analysis) -> tuple[Table, int]:
    """The rejected samples and then the suspect ones, with how many more there are than the table holds."""
    doubtful = [
        (system, sample)
        for system in analysis.systems
        for point in system.points.values()
        for sample in sorted([*point.samples, *map(_as_superseded, point.superseded)], key=lambda it: it.repeat)
        if not sample.usable or sample.status == "suspect"
    ]
    doubtful.sort(key=lambda item: item[1].usable)
    rows: dict[int, Row] = {}
    for run in analysis.runs:
        with full_records(run) as fetch:
            for place, (system, sample) in enumerate(doubtful[:MAX_DOUBTFUL]):
                if system.run is run:
                    name = analysis.short_name(sample.workload)
                    rows[place] = [name, Cell(system.label, "name"), *_doubt(sample, fetch(sample))]
    table = Table.of(
        ["Point", "Host", "Repeat", "Value", "Status", "Why"], [rows[i] for i in sorted(rows)], ["Repeat", "Value"]
    )
    return table, len(doubtful) - len(rows)


def _as_superseded(sample: Sample) -> Sample:
    reason = f"It was measured by method {sample.method}, which a later release corrected."
    return sample._replace(status="superseded", reason=reason)


def _doubt(sample: Sample, record: Record) -> Row:
    checks = [check for check in mappings(record.get("checks")) if check.get("status") in ("suspect", "invalid")]
    remarks = [
        f"{check.get('name')}: observed {_text(check.get('observed'))}, limit {_text(check.get('limit'))}. "
        + _text(check.get("advice"))
        for check in checks
        if not check.get("advice") or _text(check["advice"]) not in sample.reason
    ]
    if isinstance(record.get("raw"), list) and record["raw"]:
        remarks.append(f"Output: {words.plain(record['raw'])}")
    metric = sample.metrics.get(sample.primary)
    status = sample.status if sample.usable or sample.status not in USABLE else "no value"
    return [
        str(sample.repeat),
        words.quantity(metric.value, metric.unit) if metric else words.UNKNOWN,
        Cell(status, "verdict " + ("inconclusive" if sample.usable else "worse")),
        Cell(
            sample.reason or ("A check objected." if checks else "No reason was recorded."), "note", "\n".join(remarks)
        ),
    ]


def skipped_table(analysis: Analysis) -> Table:
    rows: list[Row] = [
        [
            words.planned_name(item),
            run.folder.name if len(analysis.runs) > 1 else "",
            _text(item.get("host")),
            Cell(words.plain(item.get("reason")), "note"),
        ]
        for run in analysis.runs
        for item in mappings(run.info.get("skipped"))
    ]
    return Table.of(["Point", "Run", "Host", "Why it was skipped"], rows)


def differences_table(analysis: Analysis, contest: Contest) -> Table:
    rows: list[Row] = [
        [
            Cell(item.kind, "warn" if item.kind == "accidental" else "name"),
            Cell(item.name, remark=item.reason),
            _fact(item.baseline, item.name),
            _fact(item.candidate, item.name),
        ]
        for item in analysis.differences(contest) or []
    ]
    return Table.of(["Kind", "What differed", contest.baseline.label, contest.candidate.label], rows)


def host_records(analysis: Analysis) -> list[tuple[str, Record]]:
    """Every host that has a record, servers first, under the name that the report uses for it."""
    found = [(system.label, system.record) for system in analysis.systems if system.record]
    for run in analysis.runs:
        measured = {system.host for system in analysis.systems if system.run is run}
        for host, record in run.records.items():
            if host not in measured:
                name = f"{run.folder.name}/{host}" if len(analysis.runs) > 1 else host
                found.append((f"{name} (client)" if record.get("group") == "client" else name, record))
    return found


def facts_tables(hosts: list[tuple[str, Record]], kind: str) -> list[Table]:
    """Hardware or software, a few hosts side by side."""
    known = [(label, values) for label, record in hosts if (values := facts(record, kind))]
    tables = []
    for start in range(0, len(known), _HOSTS_SIDE_BY_SIDE):
        group = known[start : start + _HOSTS_SIDE_BY_SIDE]
        names = dict.fromkeys(name for _label, values in group for name in values)
        rows: list[Row] = [
            [name, *(_fact(values.get(name, words.UNKNOWN), name) for _label, values in group)] for name in names
        ]
        tables.append(Table.of([kind.capitalize(), *(label for label, _values in group)], rows))
    return tables


def _fact(text: str, name: str = "") -> Cell:
    if name.endswith(("bytes", "size", "memory_limit")) and text.isdecimal() and 7 <= len(text) <= 20:
        return Cell(f"{size_text(int(text))} ({text})")
    return Cell(text, "quiet" if text.startswith("unknown") else "list" if "\n" in text else "")


def findings_table(hosts: list[tuple[str, Record]]) -> Table:
    rows: list[Row] = [
        [Cell(label, "name"), *(Cell(_text(finding.get(key)), "note") for key in ("name", "evidence", "remedy"))]
        for label, record in hosts
        for finding in mappings(record.get("findings"))
    ]
    return Table.of(["Host", "Finding", "Evidence", "Remedy"], rows)


def settings_table(record: Record) -> Table:
    """A host's settings, those that are not in force first."""
    settings = sorted(mappings(record.get("settings")), key=lambda setting: setting.get("status") == "applied")
    rows: list[Row] = [
        [
            Cell(_text(setting.get("role")), "name"),
            Cell(_text(setting.get("name")), remark=f"Risk: {_text(setting['risk'])}" if setting.get("risk") else ""),
            Cell(_text(setting.get("wanted")), remark="derived" if setting.get("origin") == "derived" else ""),
            _fact(words.plain(setting.get("observed"))),
            Cell(
                _text(setting.get("status")),
                "name" if setting.get("status") == "applied" else "warn",
                _text(setting.get("reason")),
            ),
        ]
        for setting in settings
    ]
    return Table.of(["Role", "Setting", "Wanted", "Observed", "Status"], rows)


def command_listings(
    analysis: Analysis, details: dict[MeasuredPoint, Details]
) -> tuple[dict[str, list[Listing]], bool]:
    """Each case's distinct commands by point, and whether there were so many that each point shows one sample's."""
    entries = [(case, entry) for case in analysis.cases.values() for entry in case.entries]
    distinct = [
        list(dict.fromkeys(c for sample in point.samples for c in sample.commands))
        for _case, (_system, point) in entries
    ]
    shorter = [list(point.typical.commands) for _case, (_system, point) in entries]
    abridged = sum(map(len, distinct)) > max(MAX_COMMANDS, sum(map(len, shorter)))
    listings: dict[str, list[Listing]] = {}
    for (case, (system, point)), commands in zip(entries, shorter if abridged else distinct):
        if commands:
            title, resolved = f"{system.label} {case.label(point.workload)}", words.settings(details[point].resolved)
            listings.setdefault(case.name, []).append(Listing(title, resolved, commands))
    return listings, abridged


def _text(value: Any) -> str:
    return "" if value is None else words.plain(value)
