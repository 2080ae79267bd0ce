"""Turn a plan's entries into points, refusing what is wrong with them."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from itertools import product
from math import prod
from typing import Any

from ..contract import peak
from ..contract.point import Point, digest
from ..contract.suite import Suite
from ..core import forms
from ..core.errors import DoesNotFit, LabError, each
from ..core.fields import Fields
from ..core.plan import Lab, WorkloadNeeds
from ..core.services import declared_services
from ..core.variables import Variables
from . import catalogue
from .cases import AddedCase, AddedCases, added_cases
from .costs import ServerCosts
from .experiments import PlanEntry, chosen_plan
from .parameters import checked, read_params, shortened

VARIABLE_ROLES = ("storage", "kernel", "network", *declared_services())
NEVER_VARIED = ("storage_wipe", "kernel_reboot")  # consent is the inventory's to give
LabUnder = Callable[[Mapping[str, Any]], Lab]


@dataclass
class Selection:
    """The points to measure, and those left out with the reason. `costs` are known once they are fitted."""

    skips_unfit: bool
    points: list[Point] = field(default_factory=list)
    skipped: list[dict[str, Any]] = field(default_factory=list)
    most_samples: int | None = None
    costs: ServerCosts = field(default_factory=ServerCosts)
    secrets: set[str] = field(default_factory=set, repr=False)  # of every point, also one that is left out
    shortened: set[str] = field(default_factory=set)  # the parameters that the quick length cut

    def leave_out(self, point: Point, error: LabError) -> None:
        if not (self.skips_unfit or point.optional):
            way_out = "Change the plan, or set benchmark_skip_unfit: true to leave out what a host cannot run."
            raise LabError(f"{point.label}: {' '.join(error.problems)}", way_out) from error
        self.skip(point, " ".join(error.problems))

    def skip(self, point: Point, reason: str) -> None:
        named = {key: getattr(point, key) for key in ("suite", "case", "params", "variant")}
        self.skipped.append({**named, "reason": reason})


def suite_of(entry: Fields) -> str:
    return entry.need("suite", catalogue.suite_name)


def suites_in_plan(variables: Variables) -> frozenset[str]:
    return frozenset(each(chosen_plan(variables).entries, suite_of))


def needs_of_plan(variables: Variables, driven: bool) -> WorkloadNeeds:
    """What the plan's own workloads ask of its server."""
    found = []
    for entry in chosen_plan(variables).entries:
        suite = catalogue.suite(suite_of(entry))
        if suite.OWN_PROGRAMS:
            bare = {key: value for key, value in entry.data.items() if key not in ("pool", "vary")}
            check_size(_count([entry], 1), variables.need("benchmark_max_samples", forms.integer(1)))
            points = _points(PlanEntry(bare, entry.where), 1, Lab(""), added_cases(variables))
            found += [suite.needs(it, True, not (driven and suite.from_clients(it))) for it in points]
    return WorkloadNeeds.together(found)


def expand(variables: Variables, lab_under: LabUnder) -> Selection:
    """Every point of a host's plan. `lab_under` resolves all roles under a variant, and so checks it."""
    chosen, added = chosen_plan(variables), added_cases(variables)
    most = variables.need("benchmark_max_samples", forms.integer(1))
    check_size(_count(chosen.entries, chosen.repeats), most)
    declared = lab_under({})
    lab_of = _remembering(lab_under, declared)
    selection = Selection(chosen.skips_unfit, most_samples=most)
    found: dict[str, tuple[PlanEntry, Point]] = {}
    refused: set[tuple[str, ...]] = set()

    def collect(entry: PlanEntry, point: Point) -> None:
        found[point.key] = _merged(found[point.key], (entry, point)) if point.key in found else (entry, point)

    def collect_all(entry: PlanEntry) -> None:
        points = _points(entry, chosen.repeats, declared, added)
        points = _shortened(points, entry, selection.shortened) if entry.quick else points
        each(points, lambda point: collect(entry, point))

    def admit(entry: PlanEntry, point: Point) -> None:
        suite, shipped = catalogue.suite(point.suite), entry.origin == "shipped experiment"
        selection.secrets.update(suite.secrets(point))
        try:
            if suite.POOL and not suite.POOL_OPTIONAL and "pool" not in point.options:
                raise DoesNotFit("It needs a pool. Declare one in storage_pools; the layout directory needs no drive.")
            lab, plain = lab_of(point.variant, shipped), peak.at_load(point, suite)
            suite.validate(plain, lab)
            files = {file.name: file.content for file in suite.user_files(plain)}
        except DoesNotFit as error:
            if selection.skips_unfit or point.optional or (entry.where, *error.problems) not in refused:
                refused.add((entry.where, *error.problems))  # one point speaks for its whole sweep
                selection.leave_out(point, error)
        except LabError as error:
            raise LabError(*(f"{entry.where}: {problem}" for problem in error.problems)) from error
        else:
            known = replace(point, seconds=suite.seconds(plain), remote=suite.from_clients(plain), files=files)
            selection.points.append(known)

    passes: list[Callable[[], object]] = [
        lambda: each(chosen.entries, collect_all),
        lambda: each(found.values(), lambda pair: admit(*pair)),
    ]
    each(passes, lambda run: run())  # so that the problems of both are named at once
    return selection


def _remembering(lab_under: LabUnder, declared: Lab) -> Callable[[Mapping[str, Any], bool], Lab]:
    """Check each variant once. A user's bad one is a mistake, but a shipped one (RAID 6 on two drives) does not fit."""
    labs: dict[str, Lab | LabError] = {digest({}): declared}

    def lab_of(variant: Mapping[str, Any], shipped: bool) -> Lab:
        if (key := digest(variant)) not in labs:
            try:
                labs[key] = lab_under(variant)
            except LabError as error:
                labs[key] = error
        if isinstance(lab := labs[key], Lab):
            return lab
        raise DoesNotFit(*lab.problems) if shipped else LabError(*(f"vary: {it}" for it in lab.problems))

    return lab_of


def _merged(first: tuple[PlanEntry, Point], second: tuple[PlanEntry, Point]) -> tuple[PlanEntry, Point]:
    """A point that an experiment shares with another entry is measured once, as often and as early as either asks."""
    (earlier, one), (later, other) = first, second
    if earlier is later or (earlier.origin == later.origin == "plan" and not later.quick):
        raise LabError(f"{later.where}: {other.label} is already in {earlier.where}. Raise repeats instead.")
    repeats, stage = max(one.repeats, other.repeats), min(one.stage, other.stage)
    entry, point = second if later.origin == "plan" else first
    label = point.entry_label or one.entry_label or other.entry_label
    return entry, replace(point, repeats=repeats, stage=stage, entry_label=label)


def _count(entries: list[PlanEntry], repeats: int) -> int:
    """Count before expanding, so that a plan of millions is refused at once."""
    return sum(
        entry.repeats(repeats)
        * prod(len(values) for key in ("sweep", "vary") for values in _axes(entry.child(key), forms.anything).values())
        for entry in entries
    )


def check_size(count: int, limit: int | None, where: str = "") -> None:
    if limit and count > limit:
        raise LabError(
            f"benchmark_plan: this comes to {count:,} samples{where}, and benchmark_max_samples is {limit:,}. "
            "Sweep fewer values, lower benchmark_repeats, or raise the limit."
        )


def _points(entry: PlanEntry, repeats: int, lab: Lab, added: AddedCases) -> list[Point]:
    name = suite_of(entry)
    folder, own = catalogue.folder(name), added.get(name, {})
    suite, case = folder.suite, entry.need("case", forms.choice(*folder.cases, *own, what=f"case of {name}"))
    inherited = folder.defaults if case in own else folder.cases[case]["params"]
    own_case = own[case] if case in own else AddedCase({}, folder.cases[case]["label"])
    fixed, sweep = each(("params", "sweep"), lambda key: checked(entry.child(key), suite))
    known = peak.plan_forms(suite, sweep)
    for both in set(fixed) & set(sweep):
        raise sweep.error(both, "this is in params too. Keep one of the two.")
    pool = _pool(entry, suite, lab)
    declared = {**read_params(fixed, suite), **({"pool": pool} if "pool" in entry else {})}
    base = {**read_params(Fields(inherited, case), suite), **own_case.params, **({"pool": pool} if pool else {})}
    swept = dict(zip(sweep, each(sweep, lambda key: _axis(sweep, key, known[key]))))
    points = [
        Point(
            name,
            case,
            {**declared, **chosen},
            variant,
            {**base, **declared, **chosen},
            repeats=entry.repeats(repeats),
            stage=entry.get("stage", forms.integer(1), 1),
            case_params=own_case.params,
            entry_label=catalogue.label_of(entry),
            case_label=own_case.label,
            optional=entry.origin != "plan",
        )
        for variant in _combinations(_varied(entry.child("vary"), pool or _default_pool(lab)))
        for chosen in _combinations(swept)
    ]
    return _with_searches(points, suite, entry)


def _shortened(points: list[Point], entry: PlanEntry, names: set[str]) -> list[Point]:
    """Cut what is longer or larger than in a quick experiment, and add it to `names`. What is swept stays."""
    folder = catalogue.folder(suite_of(entry))
    limits = {**folder.lengths["quick"], **folder.suite.quick_limits(points[0])}
    swept = checked(entry.child("sweep"), folder.suite).data
    cut = read_params(
        Fields(shortened(points[0].options, {it: limits[it] for it in limits if it not in swept})), folder.suite
    )
    names.update(cut)
    return [point.with_values(cut) for point in points]


def _with_searches(points: list[Point], suite: Suite, entry: PlanEntry) -> list[Point]:
    try:
        marked = [peak.marked(point, suite) for point in points]
    except LabError as error:
        raise LabError(f"{entry.where}: {error}") from error
    if peak.LIMIT in points[0].params and not any(peak.LIMIT in point.params for point in marked):
        raise LabError(
            f"{entry.where}: {peak.LIMIT} ends the search for a peak, and there is none. "
            f"Set one of {', '.join(suite.LOAD_PARAMS)} to {peak.PEAK}, or remove it."
        )
    # Points that differed only in a limit of which they have no use are one.
    return list({it.key: it for it in marked}.values()) if peak.LIMIT in points[0].params else marked


def _default_pool(lab: Lab) -> str | None:
    return next(iter(lab.pools), None)


def _pool(entry: Fields, suite: Suite, lab: Lab) -> str | None:
    if suite.POOL:
        return entry.get("pool", forms.choice(*lab.pools, what="pool of storage_pools"), _default_pool(lab))
    if "pool" in entry:
        way_out = f"Set {suite.SERVICE}_pool instead." if suite.SERVICE else "Remove it."
        raise entry.error("pool", f"this suite takes no pool. {way_out}")
    return None


def _varied(vary: Fields, pool: str | None) -> dict[str, tuple[Any, ...]]:
    """`pool.KEY` is short for a key of the entry's own pool."""
    axes = {}
    for key, values in _axes(vary, forms.anything).items():
        name = f"storage_pools.{pool}.{key[5:]}" if key.startswith("pool.") else key
        if name.partition("_")[0] not in VARIABLE_ROLES or name.startswith(NEVER_VARIED):
            roles = ", ".join(VARIABLE_ROLES)
            raise vary.error(key, f"this cannot be varied. Vary a setting of {roles}; a tool's parameters go in sweep.")
        axes[name] = values
    return axes


def _axes(fields: Fields, form: forms.Form[Any]) -> dict[str, tuple[Any, ...]]:
    return {key: _axis(fields, key, form) for key in fields}


def _axis(fields: Fields, key: str, form: forms.Form[Any]) -> tuple[Any, ...]:
    values = fields.need(key, forms.listing(form))
    if not values:
        raise fields.error(key, "the list is empty. Give it a value, or remove it.")
    return values


def _combinations(axes: Mapping[str, tuple[Any, ...]]) -> list[dict[str, Any]]:
    return [dict(zip(axes, values)) for values in product(*axes.values())]
