---
# Settings that are constant up to some size of host, and derived beyond it.
lock_floors:
  mysql.*max_connections: 4096
  mysql.*max_prepared_stmt_count: 1048576
