---
label: Web server

defaults:
  protocol: http
  certificate: ecdsa
  keepalive: true
  body: 1k  # a file's size, or `memory` for an answer that touches no file
  connections: 64  # of all clients together; 16x means 16 for each CPU of nginx
  threads: auto  # of each client, at most; auto is one for each of its CPUs
  duration: 20s
  warmup: 3s
  timeout: 5s

cases:
  keepalive:
    label: HTTP, open connections
    description: HTTP requests on connections that stay open.
  new_connection:
    label: HTTP, new connections
    description: HTTP with a new connection for each request.
    params: {keepalive: false}
  https_keepalive:
    label: HTTPS, open connections
    description: HTTPS requests on connections that stay open.
    params: {protocol: https}
  https_new_connection:
    label: HTTPS, new connections
    description: HTTPS with a new connection, and so a full handshake, for each request.
    params: {protocol: https, keepalive: false}

lengths:
  quick: {duration: 2s, warmup: 0s}
  full: {duration: 20s, warmup: 3s}

tools:
  wrk:
    packages: {debian: [wrk], redhat: []}
    libraries: [libssl3, libssl3t64, openssl-libs]
    build:
      version: "4.1.0"
      sha256: d8f1ba8b70ae5e10aef63ef4d5b6520bc0da103f7f1c59c79f50e2efd6810f8f
      debian_source: wrk/13
      packages:
        debian: [gcc, libc6-dev, make, libssl-dev, luajit, libluajit-5.1-dev]
        redhat: [gcc, glibc-devel, make, tar, openssl-devel, luajit, luajit-devel]  # LuaJIT is in EPEL
      environment:
        CFLAGS: -I/usr/include/luajit-2.1 -DluaL_reg=luaL_Reg  # LuaJIT 2.1 dropped the old spelling
      steps:
        - [make, "--jobs={jobs}", WITH_LUAJIT=/usr, WITH_OPENSSL=/usr, "VER={version}"]
        - [install, -D, wrk, "{stage}{prefix}/bin/wrk"]
