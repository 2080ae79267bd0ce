---
question: With more data than buffer pool, what do page size, flush method, binary log and parallel reads change?
# The buffer pool is small on purpose: reads miss it on any server, and the data loads in minutes.
plan:
  - suite: sysbench
    case: oltp_point_select
    vary: {mysql_page_size: [16k, 4k]}
    quick: &quick
      params: {data_size: 2x, tables: 2, threads: 4}
      vary: {mysql_buffer_pool: [16M]}
    full: &full
      params: {data_size: 16x, tables: 16, threads: peak}
      vary: {mysql_buffer_pool: [2G]}
  - suite: sysbench
    case: oltp_insert
    vary: {mysql_page_size: [16k, 4k]}
    quick: *quick
    full: *full
  - suite: sysbench
    case: oltp_write_only
    vary: {mysql_flush_method: [fsync, O_DIRECT, O_DIRECT_NO_FSYNC]}
    quick: *quick
    full: *full
  - suite: sysbench
    case: oltp_write_only
    vary: {mysql_binlog: [true, false]}
    quick: *quick
    full: *full
  - suite: sysbench
    case: full_count
    params: {warmup: 0s}
    quick:
      params: {data_size: 2x, tables: 2}
      vary: {mysql_buffer_pool: [16M], mysql_parallel_read_threads: [1, 4]}
    full:
      params: {data_size: 16x, tables: 16}
      vary: {mysql_buffer_pool: [2G], mysql_parallel_read_threads: [1, 4, 16, 64]}
