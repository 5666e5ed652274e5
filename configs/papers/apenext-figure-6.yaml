# Figure 6: the rate of a global sum against the array's length, for several numbers of nodes. Its
# points are lost, and the text gives neither them nor the algorithm.
title: 'apeNEXT, Figure 6: allreduce'
paper: 'Sokolov, "Implementation of MPI for apeNEXT"'
machine: apenext-prototype
workload: {kind: collective, operation: allreduce}
sweep:
  variants:
    - {name: 2 nodes}
    - {name: 4 nodes, machine.topology.shape: [2, 2]}
    - {name: 8 nodes, machine.topology.shape: [2, 2, 2]}
    - {name: 16 nodes, machine.topology.shape: [4, 2, 2]}
  workload.size: [16, 64, 256, 1024, 4096, 16384, 65536]
figures:
  - {x: workload.size, y: rate_MBps, log_x: true}
expect:
  - quantity: allreduce stays below the link's limit (MB/s)
    column: rate_MBps
    at_most: 90
    source: section 5
    basis: input
    note: The figure's points are lost, so nothing else can be checked.
