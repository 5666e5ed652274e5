machine: site.yaml
nodes: 16
radix: 8
budget: 500000
prices: {switch: 5000, adapter: 500, short_cable: 100, long_cable: 400}
power: {switch: 200 W, limit: 20 kW}
tapers: [1, 3]
topologies: [fat-tree, torus]
conditions: {neighbours: 0, faults: 2}
replications: 2
finalists: 1
jobs:
  - {name: stencil, weight: 2, workload: {kind: halo, ranks: 8, size: 4 KiB}}
