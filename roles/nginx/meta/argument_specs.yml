---
argument_specs:
  main:
    short_description: Run an nginx for benchmarks, sized from the host
    description:
      - Runs the distribution's nginx as C(benchlab-nginx.service), beside any site that is already on the host.
      - It serves an answer from memory and files of given sizes over HTTP, and over HTTPS with RSA and with ECDSA.
    options:
      nginx_enabled:
        description:
          - Whether to deploy nginx. By default, when the benchmark plan needs it or any C(nginx_) variable is set.
          - With false, an instance that is already there is left alone; C(teardown) removes it.
        type: bool
      nginx_profile:
        description: C(tuned), which is the default, or C(stock), the values of the distribution's own configuration.
        type: str
      nginx_pool:
        description:
          - The pool for the files and the access log, as C(NAME) or C(NAME/VOLUME). By default the first with a
            filesystem; without one, C(/var/lib/benchlab/nginx).
        type: str
      nginx_cpus:
        description:
          - Where nginx runs, as a CPU placement. By default every CPU, or half the cores on a server without clients.
        type: raw
      nginx_first_port:
        description: The port for HTTP. The next two serve HTTPS, with the RSA and the ECDSA certificate.
        type: int
        default: 18080
      nginx_file_sizes:
        description: The sizes of the files to serve. A benchmark adds any other size that it needs.
        type: raw
        default: [0, 1k, 10k, 100k]
      nginx_directives:
        description: Raw lines to add, as lists under C(main), C(events), C(http) and C(server).
        type: raw
        default: {}
      nginx_site_file:
        description:
          - Your own site, as a file on the control node. It holds server blocks, bare locations, a whole nginx.conf
            or the output of C(nginx -T). What is set aside or mapped is printed.
        type: str
      nginx_site_documents:
        description:
          - The folder on the control node that the site serves, or a folder or file for each path that the site names.
        type: raw
      nginx_site_backends:
        description:
          - The site's backends on other hosts that may get load, as a list, or each with the address that stands for
            it. The others answer 502.
        type: raw
      nginx_workers:
        description: The number of worker processes. By default one for each CPU of O(nginx_cpus).
        type: int
      nginx_pin_workers:
        description: Whether each worker is bound to one CPU of O(nginx_cpus), or free to move among them.
        type: bool
      nginx_reuseport:
        description: Whether each worker has a listening socket of its own.
        type: bool
      nginx_backlog:
        description: The length of the listen queue. The kernel caps it at C(net.core.somaxconn).
        type: int
      nginx_open_files:
        description: Each worker's limit on open files.
        type: int
      nginx_connections_per_worker:
        description: How many connections a worker holds at once (C(worker_connections)).
        type: int
      nginx_idle_timeout:
        description: How long an idle connection is kept (C(keepalive_timeout)). 0 turns keep-alive off.
        type: raw
      nginx_requests_per_connection:
        description: After how many requests a connection is closed (C(keepalive_requests)).
        type: int
      nginx_file_cache:
        description: Whether files are kept open between requests (C(open_file_cache)).
        type: bool
      nginx_log_requests:
        description: Whether to write an access log. A benchmark empties it before each sample.
        type: bool
      nginx_sendfile:
        description: Whether files go out through C(sendfile). C(auto) means only those above 16 KiB.
        type: raw
      nginx_tcp_nopush:
        description: Whether, with C(sendfile), the header waits to share a packet with the body.
        type: bool
