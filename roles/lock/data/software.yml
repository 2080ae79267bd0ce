---
# The packages that bear on a measurement, by the layout or filesystem in use, and the libraries that always do.
# Those that are not installed are passed over. Services and suites declare their own.
lock_packages:
  raid: [mdadm]
  lvm: [lvm2]
  xfs: [xfsprogs]
  ext4: [e2fsprogs]
lock_libraries: [libc6, glibc]
