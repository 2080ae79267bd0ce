---
nginx_enabled:
nginx_profile:
nginx_pool:
nginx_cpus:
nginx_first_port: 18080
nginx_file_sizes: [0, 1k, 10k, 100k]
nginx_directives: {}
nginx_site_file:
nginx_site_documents:
nginx_site_backends:

# Each of these overrides one value of the profile (data/profiles.yml).
nginx_workers:
nginx_pin_workers:
nginx_reuseport:
nginx_backlog:
nginx_open_files:
nginx_connections_per_worker:
nginx_idle_timeout:
nginx_requests_per_connection:
nginx_file_cache:
nginx_log_requests:
nginx_sendfile:
nginx_tcp_nopush:
