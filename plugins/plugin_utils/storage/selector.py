"""Which drives a pool may take."""

from __future__ import annotations

from dataclasses import dataclass
from fnmatch import fnmatchcase

from ...module_utils.storage.model import Hardware
from ..core import forms
from ..core.display import size_text
from ..core.fields import Fields

TRANSPORTS = ("nvme", "sata", "sas", "scsi", "virtio", "usb", "fabric", "other")
ON_REQUEST = ("usb", "fabric")  # may be a BMC's virtual media, or in use by another host
KEYS = (
    *("transport", "model", "min_size", "max_size", "rotational", "sector_size", "numa_node"),
    *("serials", "paths", "count"),
)


@dataclass(frozen=True)
class DriveSelector:
    """`names_all` tells that every drive in `serials` or `paths` is wanted, rather than `count` of them."""

    transport: tuple[str, ...] = ()
    model: str | None = None
    min_size: int | None = None
    max_size: int | None = None
    rotational: bool | None = None
    sector_size: int | None = None
    numa_node: int | None = None
    serials: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()
    count: int | None = None
    names_all: bool = False

    @classmethod
    def read(cls, pool: Fields) -> DriveSelector:
        fields = pool.child("drives", KEYS)
        serials = fields.get("serials", forms.listing(forms.exact_text), ())
        paths = fields.get("paths", forms.listing(forms.matching(r"/dev/\S+", "a path under /dev")), ())
        named, count = serials + paths, fields.get("count", forms.integer(1, 256))
        for key in fields:  # an empty value, as from a template, would otherwise select every drive
            if fields.data[key] is None or not forms.items(fields.data[key]):
                raise fields.error(key, "this is empty. Give it a value, or remove the key.")
        if not fields.data:
            raise pool.error("drives", "say which drives to use, like {transport: nvme, count: 4} or {serials: [...]}.")
        if serials and paths:
            raise fields.error("paths", "drives are named by serials too. Keep one of the two.")
        for name in named:
            if named.count(name) > 1:
                raise fields.error("serials" if serials else "paths", f"{name} is listed twice. Remove one.")
        if paths and count and count > len(paths):
            raise fields.error("count", f"{count} is more than the {len(paths)} paths. Remove it, or add paths.")
        smallest, largest = fields.get("min_size", forms.size), fields.get("max_size", forms.size)
        if smallest and largest is not None and smallest > largest:
            raise fields.error("max_size", "this is below min_size, so no drive can match. Correct one of them.")
        return cls(
            transport=fields.get("transport", forms.listing(forms.choice(*TRANSPORTS, what="transport")), ()),
            model=fields.get("model", forms.text),
            min_size=smallest,
            max_size=largest,
            rotational=fields.get("rotational", forms.boolean),
            sector_size=fields.get("sector_size", forms.size),
            numa_node=fields.get("numa_node", forms.integer(0)),
            serials=serials,
            paths=paths,
            count=count or len(named) or None,
            names_all=bool(named) and (count or len(named)) == len(named),
        )

    @property
    def named(self) -> tuple[str, ...]:
        return self.serials + self.paths

    def position(self, drive: Hardware) -> int | None:
        """Where the drive stands among those named; None if it does not."""
        return next((self.named.index(name) for name in drive.names if name in self.named), None)

    def mismatch(self, drive: Hardware, size: int, lasting: bool = False) -> str | None:
        """Why the drive is not meant. With `lasting`, leave out what a reboot or another slot can change."""
        unnamed = self.position(drive) is None
        other_model = self.model and not fnmatchcase((drive.model or "").lower(), self.model.lower())
        unasked = drive.transport in ON_REQUEST and not (self.transport or self.named)
        reasons = (
            (self.serials and unnamed, "its serial is not listed"),
            (self.paths and unnamed and not lasting, "its path is not listed"),
            (self.transport and drive.transport not in self.transport, f"it is not {' or '.join(self.transport)}"),
            (unasked, f"a {drive.transport} drive is taken only by its transport, serial or path"),
            (other_model, f'its model is not "{self.model}"'),
            (size < (self.min_size or 0), f"it is smaller than {size_text(self.min_size or 0)}"),
            (self.max_size is not None and size > self.max_size, f"it is larger than {size_text(self.max_size or 0)}"),
            (
                self.rotational not in (None, drive.rotational),
                f"it {'rotates' if drive.rotational else 'is solid state'}",
            ),
            (self.sector_size not in (None, drive.sector_size), f"its sectors have {drive.sector_size} bytes"),
            (self.numa_node not in (None, drive.numa_node) and not lasting, f"it is not on NUMA node {self.numa_node}"),
        )
        return next((reason for applies, reason in reasons if applies), None)
