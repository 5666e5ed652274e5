# Links fail at random, and routes are loaded around them. Notices name the links and the routes.
title: An 8x8 torus with failed links
machine:
  topology: {kind: torus, shape: [8, 8]}
  link: {bandwidth: 16 GB/s, latency: 1 ns}
  router: {delay: 2 cycles, virtual_channels: 6}
  packet: {payload: 4 flits}
workload: {kind: traffic, load: 0.2}
sweep:
  machine.faults.random_links: [0, 1, 2, 4, 8, 12]
figures:
  - {x: machine.faults.random_links, y: latency_ns}
