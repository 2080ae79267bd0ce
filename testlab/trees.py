"""Debian root file systems, built from packages by mmdebstrap and cached by recipe."""

from __future__ import annotations

import os
import shlex
from pathlib import Path

from .foreign import run_with_aarch64
from .system import LabError, cache_dir, cached, digest, require, run

RELEASES = {"12": "bookworm", "13": "trixie"}
HOOKS = Path(__file__).parent / "hooks"

BASE = ["systemd", "systemd-sysv", "dbus", "openssh-server", "sudo", "python3"]
TOOLS = [
    *("python3-apt", "nginx", "fio", "wrk", "sysbench", "linux-perf", "gcc", "libc6-dev"),
    *("mdadm", "lvm2", "xfsprogs", "e2fsprogs", "parted", "fdisk", "gdisk"),
    *("ethtool", "iproute2", "nftables", "numactl", "openssl", "ca-certificates", "curl"),
    *("procps", "psmisc", "kmod", "xz-utils", "zstd"),
]
MACHINE = [
    *("linux-image-amd64", "grub-pc", "initramfs-tools", "busybox-static", "udev"),
    *("irqbalance", "cryptsetup-bin", "nvme-cli", "dmidecode", "pciutils"),
]
UEFI = [*(name for name in MACHINE if name not in ("linux-image-amd64", "grub-pc")), "efibootmgr", "dosfstools"]
VENDOR = [
    *("linux-image-amd64", "grub-efi-amd64", "kexec-tools", "network-manager", "netplan.io", "tuned", "firewalld"),
    *("selinux-policy-default", "selinux-utils", "policycoreutils-python-utils", "btrfs-progs", "bcache-tools"),
    "netbase",
]
PACKAGES = {
    "full": [*BASE, *TOOLS, "iperf3", "redis-server", "redis-tools"],
    "bare": BASE,
    "guest": BASE + TOOLS + MACHINE,
    "vendor": BASE + TOOLS + UEFI + VENDOR,
    "arm": [*BASE, *TOOLS, *UEFI, "linux-image-cloud-arm64", "grub-efi-arm64"],
}

# Unpacking is most of a build, and no test reads manuals or drives a graphics card.
UNUSED_MODULES = [
    *("sound", "net/wireless", "net/mac80211", "net/bluetooth", "drivers/gpu", "drivers/media", "drivers/staging"),
    *("drivers/net/wireless", "drivers/net/ethernet", "drivers/infiniband", "drivers/usb", "drivers/iio"),
    *("drivers/comedi", "drivers/hid", "drivers/hwmon", "drivers/input", "drivers/platform"),
]
EXCLUDED = [
    *(f"/usr/share/{name}/*" for name in ("doc", "man", "info", "locale")),
    *(f"*/lib/modules/*/kernel/{name}/*" for name in UNUSED_MODULES),
]


def machine_apt_options() -> list[str]:
    """This machine's proxy and freshness settings, which mmdebstrap does not read by itself."""
    wanted = ("Acquire::http", "Acquire::Check-")
    lines = [line for line in run("apt-config", "dump").splitlines() if line.startswith(wanted)]
    return [f"--aptopt={line}" for line in lines if not line.endswith('"";')]


def _mmdebstrap(*arguments: str | Path, arm: bool) -> None:
    require({"mmdebstrap": "mmdebstrap", **({"newuidmap": "uidmap"} if os.geteuid() else {})})
    if arm:
        run_with_aarch64("mmdebstrap", "--architectures=arm64", "--mode=root", "--skip=check/qemu", *arguments)
        return
    try:
        run("mmdebstrap", *arguments)
    except LabError as error:
        if "unable to pick chroot mode" in str(error):
            raise LabError(
                "Building an image without root takes unprivileged user namespaces, and a range for your user in "
                "/etc/subuid and /etc/subgid (see `usermod --add-subuids`). Allow that, or run this as root."
            ) from error
        raise


def tree(flavour: str, release: str = "12") -> Path:
    """A tar archive of one of the systems in PACKAGES."""
    hooks = [hook for hook in (HOOKS / f"{flavour}.sh", HOOKS / "common.sh") if hook.exists()]
    offered = [*TOOLS, "iperf3"] if flavour == "bare" else []
    key = digest(PACKAGES[flavour], offered, EXCLUDED, [hook.read_text() for hook in hooks])

    def build(target: Path) -> None:
        _mmdebstrap(
            "--variant=apt",
            f"--include={','.join(PACKAGES[flavour])}",
            *machine_apt_options(),
            "--dpkgopt=force-unsafe-io",
            *(f"--dpkgopt=path-exclude={pattern}" for pattern in EXCLUDED),
            '--setup-hook=mkdir -p "$1/etc/initramfs-tools/conf.d"',
            '--setup-hook=printf "%s\\n" MODULES=list COMPRESSLEVEL=1 >"$1/etc/initramfs-tools/conf.d/lab"',
            # The text, not the path: without root, hooks run as a user who cannot read the checkout.
            *(f'--customize-hook=sh -euc {shlex.quote(hook.read_text())} - "$1" {" ".join(offered)}' for hook in hooks),
            RELEASES[release],
            target,
            arm=flavour == "arm",
        )

    return cached(cache_dir("images") / f"debian{release}-{flavour}-{key}.tar", build)
