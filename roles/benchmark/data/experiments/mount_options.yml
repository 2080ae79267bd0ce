---
question: What do the filesystem and its mount options do to commits, and to reads beside buffered writes?
# nobarrier gives up durability on power loss. XFS takes none of ext4's options.
plan:
  # The pool as it is, with the options that its filesystem takes.
  - suite: fio
    case: commit_4k
    vary: &options
      pool.mount_options: [[relatime], [noatime], [noatime, data=writeback], [noatime, nodelalloc], [noatime, nobarrier]]
    quick: &quick_declared {vary: {pool.mount_options: [[relatime]]}}
    full: {params: &data {size: 64G/drive, max_size: 40%}}  # the writer in the background has as much again
  - suite: fio
    case: read_latency
    params: &disturbed {background: buffered_write, background_rate: 100M}
    vary: *options
    quick: *quick_declared
    full: {params: *data}

  # A disposable pool is then rebuilt for each filesystem, on a small part of each drive, which an array syncs soon.
  - suite: fio
    case: commit_4k
    stage: 2
    vary: &xfs {pool.filesystem: [xfs], pool.mount_options: [[relatime], [noatime]]}
    quick: &quick_xfs {vary: {pool.mount_options: [[noatime]], pool.partition_size: [320M]}}
    full: &rebuilt {params: *data, vary: {pool.partition_size: [2%]}}
  - suite: fio
    case: commit_4k
    stage: 2
    vary: &ext4 {<<: *options, pool.filesystem: [ext4]}
    quick: &quick_ext4 {vary: {pool.mount_options: [[noatime, data=writeback]], pool.partition_size: [320M]}}
    full: *rebuilt
  - {suite: fio, case: read_latency, stage: 2, params: *disturbed, vary: *xfs, quick: *quick_xfs, full: *rebuilt}
  - {suite: fio, case: read_latency, stage: 2, params: *disturbed, vary: *ext4, quick: *quick_ext4, full: *rebuilt}
