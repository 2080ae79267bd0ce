---
question: Where should the NIC's interrupts go, on nginx's cores, beside them, on another node, or to irqbalance?
plan:
  - suite: wrk
    case: keepalive
    params: {body: memory, connections: 64x}
    vary:
      network_service: [nginx]
      network_irq_affinity: [service, service_node, other_node, irqbalance]
    quick:
      vary: {nginx_cpus: [1]}
    full:
      vary: {nginx_cpus: [4, 16]}  # few enough to leave other cores on their node
