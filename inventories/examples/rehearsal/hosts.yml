---
# Two offers, before either server has arrived: ansible-playbook benchlab.poc.rehearse -i inventories/examples/rehearsal
# Once a vendor has sent a portrait, put its path in the place of the description.
lab_servers:
  hosts:
    two_sockets:
      ansible_host: 192.0.2.10
      lab_load_clients: [load1, load2]
      lab_portrait:
        distribution: rocky 9
        architecture: x86_64
        sockets: 2
        cores: 192
        threads_per_core: 2
        nodes: 8
        memory: 1536G
        drives: {count: 10, size: 3500G}
        nic_speed: 100G
    arm:
      ansible_host: 192.0.2.11
      lab_load_clients: [load3]
      lab_portrait:
        distribution: ubuntu 24.04
        architecture: aarch64
        sockets: 1
        cores: 128
        threads_per_core: 1
        nodes: 1
        memory: 512G
        drives: {count: 4, size: 7000G}
        nic_speed: 100G
lab_clients:
  hosts:
    load1: {ansible_host: 192.0.2.21}
    load2: {ansible_host: 192.0.2.22}
    load3: {ansible_host: 192.0.2.23}
  vars:
    kernel_profile: throughput
    lab_portrait: {distribution: ubuntu 24.04, cores: 32, threads_per_core: 2, memory: 128G, nic_speed: 100G}
