---
# The options of a mysql_config_file that the lab's MySQL does not get, under their reason. Each word is a pattern for
# names with underscores. The first that matches counts.
MySQL 8 no longer has such an option: >-
  query_cache_.* innodb_file_format(_check|_max)? innodb_large_prefix innodb_support_xa innodb_checksums
  innodb_additional_mem_pool_size innodb_locks_unsafe_for_binlog innodb_undo_logs innodb_stats_sample_pages
  thread_concurrency log_warnings log_syslog.* secure_auth show_compatibility_56 sync_frm temp_pool ignore_db_dirs?
  metadata_locks_.* myisam_repair_threads max_tmp_tables old_passwords internal_tmp_disk_storage_engine
only Percona Server or MariaDB has such an option: >-
  userstat log_slow_(verbosity|rate_.*|filter|sp_statements) slow_query_log_(always_write_time|use_global_control)
  innodb_(empty_free_list_algorithm|cleaner_lsn_age_factor|buffer_pool_populate) rocksdb.* tokudb.* aria_.* pxc_.*
the lab's server takes no part in replication: >-
  server_id.* .*(master|slave|replica|relay_log).* source_.* sync_source_info report_.* rpl_.* wsrep_.*
  binlog_(do|ignore)_db max_binlog_dump_events sporadic_binlog_dump_fail clone_.* ndb.*
the binary logs are deleted after each sample: >-
  expire_logs_days binlog_expire_logs_.*
the lab's server has neither TLS nor a keyring: >-
  (admin_)?(ssl|tls)(_.*)? require_secure_transport auto_generate_certs keyring.* .*_encrypt table_encryption_.*
  (default_table|binlog)_encryption
the role chooses the files, and keeps the data on mysql_pool: >-
  .*(dir|dirs|directory|directories|_path|_paths|_filename) (pid|init|general_log|slow_query_log)_file
  innodb_status_file ft_stopword_file secure_file_priv log_bin_(index|basename) log_(error|isam|tc) chroot language
  symbolic_links external_locking core_file local_infile
the role chooses where MySQL listens: >-
  (admin_)?port socket .*_address (skip_)?networking mysqlx.* create_admin_listener_thread
the role sets up the accounts: >-
  user .*password.* .*authentication.* (skip_)?grant_tables .*_roles.* partial_revokes init_connect .*proxy_users
  safe_user_create max_user_connections max_connect_errors old_style_user_limits skip_show_database
  automatic_sp_privileges print_identified_with_as_hex connection_control.*
the role loads no plugin or component: >-
  (early_)?plugin_.* audit_log.* thread_pool.* log_error_services allow_suspicious_udfs validate_user_plugins archive
  blackhole federated ngram innodb innodb_api_.*
the benchmark has to write: >-
  (super_|innodb_|transaction_)?read_only offline_mode innodb_force_(recovery|load_corrupted)
the data directory is made with the default: >-
  lower_case_table_names
the role decides how MySQL is started and watched: >-
  daemonize initialize.* (no_dd_)?upgrade validate_config help verbose version console gdb exit_info persist.*
  tc_heuristic_recover log_raw skip_stack_trace innodb_monitor_(disable|reset|reset_all)
  innodb_buffer_pool_(dump_now|load_now|load_abort) innodb_ft_(aux|.*_stopword)_table
write out the options that it stands for: >-
  ansi skip_new
