# What tapering costs. `flitwise check` gives each point's switches, bisection and bound at once.
title: Throughput of tapered fat trees
machine:
  topology: {kind: fat-tree, nodes: 72, radix: 12}
  link: {bandwidth: 100 Gbit/s, latency: 10 ns}
  router: {delay: 20 ns, virtual_channels: 4}
  packet: {flit: 64 B}
workload: {kind: traffic, pattern: random-permutation, load: 1}
sweep:
  machine.routing: [d-mod-k, random, adaptive]
  machine.topology.taper: [1, 2, 3]        # links down for each link up at a leaf
figures:
  - {x: machine.topology.taper, y: accepted_load, series: machine.routing}
