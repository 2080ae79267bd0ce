---
question: Which I/O scheduler suits many small writers, and which suits a database's writes?
plan:
  - suite: fio
    case: write_4k_psync
    quick:
      sweep: {numjobs: [1, 8]}
      vary: {kernel_io_scheduler: [none, bfq]}
    full:
      params: {size: 64G/drive, max_size: 30%}  # MySQL may share the pool
      sweep: {numjobs: [1, 4, 16, 64]}
      vary: {kernel_io_scheduler: [none, mq-deadline, kyber, bfq]}
  - suite: sysbench
    case: oltp_write_only
    quick:
      params: {threads: 4, tables: 1, table_size: 10000}
      vary: {kernel_io_scheduler: [none, bfq]}
    full:
      vary: {kernel_io_scheduler: [none, mq-deadline, kyber, bfq]}
