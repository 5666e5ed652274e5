# Each group sends to the next, over the one link that joins them. Minimal routing saturates at a
# load of 1/8, and detours through a third group carry more.
title: Routing on a 72-node dragonfly
machine:
  topology: {kind: dragonfly, nodes_per_router: 2, routers_per_group: 4, global_links: 2}
  link: {bandwidth: 16 GB/s, latency: 2 ns}
  links: {global: {latency: 10 ns}}
  router: {delay: 2 cycles, virtual_channels: 6}
  packet: {payload: 4 flits}
workload: {kind: traffic, pattern: shift}
sweep:
  machine.routing: [minimal, valiant, ugal]
  workload.load: [0.02, 0.06, 0.1, 0.12, 0.2, 0.25, 0.3, 0.35]
