---
label: Database

defaults:
  threads: 16  # of all clients together; 4x means 4 for each CPU of MySQL
  tables: 8
  table_size: 1000000  # rows; data_size (20G, or 2x for twice the buffer pool) takes its place
  rand_type: uniform  # sysbench's own default sends three quarters of the queries to one row in a hundred
  time: 60s
  warmup: 30s

cases:
  oltp_point_select:
    label: Lookups by key
    description: One lookup by primary key.
    params: {script: oltp_point_select}
  oltp_read_only:
    label: Read-only transactions
    description: Transactions of ten lookups and four range queries.
    params: {script: oltp_read_only}
  oltp_read_write:
    label: Read-write transactions
    description: The read-only transaction with two updates, a delete and an insert.
    params: {script: oltp_read_write}
  oltp_write_only:
    label: Write-only transactions
    description: Transactions of two updates, a delete and an insert.
    params: {script: oltp_write_only}
  oltp_update_index:
    label: Indexed updates
    description: One update of an indexed column.
    params: {script: oltp_update_index}
  oltp_insert:
    label: Inserts
    description: One insert at the end of a table.
    params: {script: oltp_insert}
  full_count:
    label: Counting a whole table
    description: Counting every row of a table, with InnoDB's parallel read threads.
    params: {script: full_count, threads: 1, tables: 1, table_size: 8000000, warmup: 0s}

lengths:
  quick: {time: 3s, warmup: 1s}
  full: {time: 60s, warmup: 30s}

tools:
  sysbench:  # on the RHEL family, its package is in EPEL
    build:  # Debian's archive is stripped, and builds only with Debian's patches
      version: "1.0.20"
      sha256: e8ee79b1f399b2d167e6a90de52ccc90e52408f7ade1b9b7135727efe181347f
      url: https://github.com/akopytov/sysbench/archive/refs/tags/1.0.20.tar.gz
      packages:
        debian: [gcc, libc6-dev, make, automake, libtool, pkg-config, libaio-dev, libssl-dev,
                 default-libmysqlclient-dev, libck-dev, libluajit-5.1-dev]
        redhat: [gcc, glibc-devel, make, tar, automake, libtool, pkgconf-pkg-config, libaio-devel, openssl-devel,
                 mariadb-connector-c-devel, ck-devel, luajit-devel]
      steps:
        - [sh, autogen.sh]
        - [./configure, "--prefix={prefix}", --with-system-luajit, --with-system-ck, --without-gcc-arch]
        - [make, "--jobs={jobs}"]
        - [make, install, "DESTDIR={stage}"]
