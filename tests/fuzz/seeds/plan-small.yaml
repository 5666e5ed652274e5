machine: infiniband-ndr
nodes: 16
radix: 8
budget: 900000
tapers: [1, 1.5]
power: {switch: 750 W, limit: 200 kW}
conditions: {packed: 2, faults: 0}
jobs:
  - {name: stencil, weight: 5, workload: {kind: halo, ranks: 8, size: 1 KiB}}
  - {workload: {kind: collective, operation: allreduce, ranks: 4, size: 8 B}}
