---
mysql_enabled:
mysql_profile:
mysql_config_file:
mysql_series: "8.0"
mysql_source:
mysql_archives: {}
mysql_repository_url: https://repo.mysql.com
mysql_pool:
mysql_redo_pool:
mysql_cpus:
mysql_instances: single
mysql_first_port: 13306
mysql_durability: full

# Each of these overrides one value of the profile (plugins/plugin_utils/mysql/tuning.py).
mysql_buffer_pool:
mysql_redo_capacity:
mysql_io_threads:
mysql_io_capacity:
mysql_flush_method:
mysql_page_size:
mysql_binlog:
mysql_doublewrite:
mysql_undo_truncation:
mysql_parallel_read_threads:
mysql_name_resolution:
mysql_numa_policy:
mysql_settings: {}
