---
argument_specs:
  main:
    short_description: Run MySQL for benchmarks, sized from the host
    description:
      - Runs MySQL 8.0 or 8.4 as C(benchlab-mysql.service), beside any database that is already on the host.
      - Every value is read back from the running server. A data directory that the collection did not make is never
        touched.
    options:
      mysql_enabled:
        description:
          - Whether to deploy MySQL. By default, when the benchmark plan needs it or a C(mysql_) variable is set other
            than those that say where it comes from.
          - With false, an instance that is already there is left alone; C(teardown) removes it.
        type: bool
      mysql_profile:
        description:
          - C(tuned), or C(stock), the server's own defaults. Both are fully durable.
          - The default is C(tuned), and C(stock) with O(mysql_config_file).
        type: str
      mysql_config_file:
        description:
          - A my.cnf on the control node, with what it includes beside it. Its options overrule the profile, and every
            other variable overrules them.
          - Paths, ports, accounts and replication are set aside and named. The rest is read back from the server.
        type: str
      mysql_series:
        description: C(8.0) or C(8.4). Each has a data directory of its own.
        type: raw
        default: "8.0"
      mysql_source:
        description:
          - C(archive), C(distribution) or C(oracle). By default the first of these that has the series for the host.
        type: str
      mysql_archives:
        description:
          - "Builds on the control node by series and architecture: C({\"8.0\": {x86_64: {path: ..., sha256: ...}}})."
          - Each is a tar archive with C(bin/mysqld) and C(bin/mysql) under one top directory, as Oracle publishes them.
        type: raw
        default: {}
      mysql_repository_url:
        description: Oracle's repository, or a mirror of it.
        type: str
        default: https://repo.mysql.com
      mysql_pool:
        description:
          - The pool for the data, as C(NAME) or C(NAME/VOLUME). By default the first with a filesystem; without one,
            C(/var/lib/benchlab/mysql).
        type: str
      mysql_redo_pool:
        description: The pool for the redo log, as C(NAME) or C(NAME/VOLUME). By default it lies with the data.
        type: str
      mysql_cpus:
        description:
          - Where MySQL runs, as a CPU placement. By default every CPU, or half the cores on a server without clients.
        type: raw
      mysql_instances:
        description: C(single), or C(per_node) for one instance on each NUMA node of O(mysql_cpus).
        type: str
        default: single
      mysql_first_port:
        description: The port of the first instance. Further instances take the next ones.
        type: int
        default: 13306
      mysql_durability:
        description: C(full), or C(relaxed), with which a power loss takes the last second of commits.
        type: str
        default: full
      mysql_buffer_pool:
        description:
          - The buffer pool of all instances together, as a size or as a share of memory such as C(25%).
          - It is rounded down to a size that InnoDB accepts.
        type: raw
      mysql_redo_capacity:
        description: The size of each instance's redo log.
        type: raw
      mysql_io_threads:
        description: The number of InnoDB's read threads, and of its write threads.
        type: int
      mysql_io_capacity:
        description: The writes a second that InnoDB spends on background flushing. In need it takes twice as many.
        type: int
      mysql_flush_method:
        description: C(fsync), C(O_DSYNC), C(O_DIRECT) or C(O_DIRECT_NO_FSYNC).
        type: str
      mysql_page_size:
        description: C(4k), C(8k), C(16k), C(32k) or C(64k). Each has a data directory of its own.
        type: raw
      mysql_binlog:
        description: Whether to write the binary log.
        type: bool
      mysql_doublewrite:
        description: Whether pages are written twice, so that a torn one can be repaired.
        type: bool
      mysql_undo_truncation:
        description: Whether undo tablespaces are truncated while the server runs.
        type: bool
      mysql_parallel_read_threads:
        description: How many threads scan a table for C(COUNT(*)).
        type: int
      mysql_name_resolution:
        description: Whether the server looks up the names of its clients.
        type: bool
      mysql_numa_policy:
        description: C(default), C(interleave) or C(bind), over the NUMA nodes of the instance's CPUs.
        type: str
      mysql_settings:
        description: "Any other server variables, such as C({max_connections: 500}). They overrule all of the above."
        type: raw
        default: {}
