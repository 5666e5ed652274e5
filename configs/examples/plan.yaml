# This is a plan, for 'flitwise plan'. 'flitwise list plan' gives all of its keys.
title: A network for 2,048 nodes, at illustrative prices
machine: infiniband-ndr       # or the file that 'flitwise calibrate' makes from your own log
nodes: 2048
radix: 64
nodes_per_rack: 64            # a cable that goes beyond the next rack is long
budget: 5500000
prices:                       # illustrative, and nobody's quotation: put in your own
  switch: 20000
  adapter: 1000
  short_cable: 150
  long_cable: 800
power:                        # illustrative too
  switch: 750 W
  adapter: 20 W
  long_cable: 15 W
  limit: 200 kW
jobs:                         # a weight is a share of the machine's time
  - name: stencil
    weight: 5
    workload: {kind: halo, ranks: 512, size: 32 KiB, compute: 2 us}
  - name: transpose
    weight: 3
    workload: {kind: collective, operation: alltoall, ranks: 64, size: 8 KiB}
  - name: solver
    weight: 2
    workload: {kind: collective, operation: allreduce, ranks: 256, size: 8 B}
