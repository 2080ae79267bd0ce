---
# What each revision of the lock changed for an unchanged inventory, so that `verify` can name the release as the cause.
# A lock that states no revision has revision 1. experiments/N holds the shipped experiments that revision N locked.
#
#   what     completes "this release ..."
#   names    the settings whose rule changed, with * for anything
#   was      the constants that they had before they were derived
#   when     values in the lock that show that the correction applies, where no setting does
#   follows  what differs along with it until the host is provisioned again
lock_revisions:
  2:
    - what: divides MySQL's buffer pool by the CPUs and its size
      names: [mysql.*innodb_buffer_pool_instances, mysql.*innodb_buffer_pool_size]
      follows: [mysql.*configuration, mysql.buffer_pool_rule]
    - what: raises MySQL's limits on over 128 CPUs
      names: [mysql.*max_connections, mysql.*max_prepared_stmt_count, mysql.*table_open_cache]
      was: [4096, 1048576]
      follows: [mysql.*configuration]
    - what: keeps MySQL 8.4 from overriding its NUMA policy
      when: {mysql.*series: "8.4", hardware.numa.node1.cpus: "*"}
      follows: [mysql.*configuration]
  3: []
  4: []  # benchmark_length shortens the user's own plan
