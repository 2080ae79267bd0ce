---
question: What do the filesystem and its mount options do to commits, and to reads beside buffered writes?
# The pool is rebuilt for each filesystem. nobarrier gives up durability on power loss, and XFS no longer takes it.
plan:
  - suite: fio
    case: commit_4k
    vary: &xfs {pool.filesystem: [xfs], pool.mount_options: [[relatime], [noatime]]}
    quick: &quick_xfs {vary: {pool.mount_options: [[noatime]]}}
    full: &full {params: {size: 8G/drive, max_size: 40%}}  # the writer in the background has as much again
  - suite: fio
    case: commit_4k
    vary: &ext4
      pool.filesystem: [ext4]
      pool.mount_options: [[relatime], [noatime], [noatime, data=writeback], [noatime, nodelalloc], [noatime, nobarrier]]
    quick: &quick_ext4 {vary: {pool.mount_options: [[noatime], [noatime, data=writeback]]}}
    full: *full
  - suite: fio
    case: read_latency
    params: &disturbed {background: buffered_write, background_rate: 100M}
    vary: *xfs
    quick: *quick_xfs
    full: *full
  - suite: fio
    case: read_latency
    params: *disturbed
    vary: *ext4
    quick: *quick_ext4
    full: *full
