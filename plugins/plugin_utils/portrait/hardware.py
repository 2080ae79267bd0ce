"""The ordinary hardware of a described server: its topology, its drives and its NIC."""

from __future__ import annotations

from ...module_utils.network.observe import AddressedInterface
from ...module_utils.storage.model import Contents, Device, Hardware, Mount, Signature
from ...module_utils.system.model import NumaNode, PhysicalCore, SharedCache
from .description import Description

MIB = 1 << 20
CACHE_PER_CORE = 2 * MIB  # current server processors have 1 to 4
MOST_DRIVE_QUEUES = 128
MOST_NIC_QUEUES = 63  # as mlx5 has by default
SYSTEM_DRIVE, SYSTEM_SIZE = "sda", 480_103_981_056
ROOT = Mount("8:1", "/", "ext4", ["rw", "relatime"])
NIC: AddressedInterface = {
    "name": "eth0",
    "mac": "00:00:5e:00:53:01",
    "driver": "mlx5_core",
    "lower": [],
    "addresses": ["192.0.2.1"],
}
NIC_IDENTITY = f"{NIC['mac']} {NIC['driver']}"


def cores_of(server: Description) -> list[PhysicalCore]:
    """Numbered as on x86: the first thread of every core, node by node, and then the second ones."""
    count = server.cores
    return [
        {"node": core * server.nodes // count, "cpus": list(range(core, count * server.threads_per_core, count))}
        for core in range(count)
    ]


def nodes_of(server: Description, cores: list[PhysicalCore]) -> list[NumaNode]:
    return [
        {
            "id": node,
            "cpus": sorted(cpu for core in cores if core["node"] == node for cpu in core["cpus"]),
            "memory": server.memory // server.nodes,
        }
        for node in range(server.nodes)
    ]


def caches_of(server: Description, nodes: list[NumaNode]) -> list[SharedCache]:
    return [{"size": len(it["cpus"]) // server.threads_per_core * CACHE_PER_CORE, "cpus": it["cpus"]} for it in nodes]


def queues_of(cores: list[PhysicalCore]) -> list[list[int]]:
    """A queue for each CPU while the drive has enough. Beyond that, neighbours share one."""
    cpus = [cpu for core in cores for cpu in core["cpus"]]
    count = min(len(cpus), MOST_DRIVE_QUEUES)
    return [sorted(cpus[queue * len(cpus) // count : (queue + 1) * len(cpus) // count]) for queue in range(count)]


def devices_of(server: Description, cores: list[PhysicalCore]) -> list[Device]:
    """A SATA system drive, and the blank NVMe drives spread evenly over the nodes."""
    queues = queues_of(cores)
    data = [
        Device(
            f"nvme{index}n1",
            "drive",
            f"259:{index}",
            size // 512 * 512,
            hardware=_hardware(f"DRIVE{index + 1:03}", "nvme", index * server.nodes // len(server.drives)),
            details={"queues": queues},
            contents=Contents(blank=True),
        )
        for index, size in enumerate(server.drives)
    ]
    system = Device(SYSTEM_DRIVE, "drive", "8:0", SYSTEM_SIZE, hardware=_hardware("SYSTEM", "sata", 0))
    system.details["queues"] = [sorted(cpu for queue in queues for cpu in queue)]
    root = Device(f"{SYSTEM_DRIVE}1", "partition", ROOT.number, SYSTEM_SIZE - 2 * MIB, [SYSTEM_DRIVE], MIB)
    root.mounts, root.contents = [ROOT], Contents(signatures=[Signature(type=ROOT.filesystem, uuid="", label="")])
    return [*data, system, root]


def _hardware(serial: str, transport: str, node: int) -> Hardware:
    return Hardware(serial, transport, serial, f"Described {transport} drive", numa_node=node)


def nic_queues(server: Description) -> int:
    return min(server.cores * server.threads_per_core, MOST_NIC_QUEUES)
