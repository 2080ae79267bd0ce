"""What the hooks of the fio suite are told, and what they answer."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, TypedDict

from ..system.devices import DiskBytes

if TYPE_CHECKING:
    from typing_extensions import NotRequired


class PoolFiles(TypedDict):
    """`directory` is None on a raw pool."""

    name: str
    directory: str | None


class Place(PoolFiles):
    """A pool that is only a directory has no `drives`. Those of a raw pool are identities, and it names its `lab`."""

    drives: list[str]
    lab: NotRequired[str]


class Located(TypedDict):
    """The `directory` of a pool or, by identity, the `devices` of a raw one, and the `drives` beneath."""

    directory: str | None
    devices: dict[str, str]
    drives: list[str]


class Rounds(TypedDict):
    jobs: list[dict[str, Any]]  # fio's own options
    seconds: float


class PoolRequest(TypedDict):
    """`needs` is how many bytes must be filled of each file or drive, and `setups` are the engines to try.

    The sample that follows `blanks` blocks, which a spot check finds, or `trims` them, which it may not.
    """

    place: Place
    needs: dict[str, int]
    setups: list[dict[str, Any]]
    wait: bool
    precondition: bool
    steady_state: Rounds | None
    blanks: bool
    trims: bool


class Engine(TypedDict):
    """The setup that works in place of the wanted one, with the reason for each step down."""

    wanted: dict[str, Any]
    used: dict[str, Any]
    reasons: list[str]


class Convergence(TypedDict):
    reached: bool
    rounds: list[float]
    range: float | None
    slope: float | None


class PoolReady(TypedDict):
    """`written` is how many bytes preconditioning has written to each file or drive, the fill included."""

    located: Located
    engines: list[Engine]
    written: dict[str, int]
    steady_state: Convergence | None


class StartRequest(TypedDict):
    place: Place
    located: Located
    needs: dict[str, int]
    cue: str


class FlushRequest(TypedDict):
    place: Place
    targets: list[str]


class StartState(TypedDict):
    """`unwritten` is the share of blocks that read as blank, and `links` what each drive's PCIe link can carry."""

    cue: str
    unwritten: float
    zeroing_inodes: bool
    links: dict[str, float | None]


class DriveCounts(TypedDict):
    moved: dict[str, DiskBytes | None]  # by drive
