# Figure 7: the rate of MPI_Sendrecv between the prototype's two nodes, beside a Myrinet cluster.
# Its points are lost. The paper's cluster was of 2001, and this one is of 1999: its
# bus, which both directions share, holds it to half of its link's rate. So it is not scored.
title: 'apeNEXT, Figure 7: sendrecv against Myrinet'
paper: 'Sokolov, "Implementation of MPI for apeNEXT"'
machine: apenext-prototype
workload: {kind: shift, ranks: 2, ranks_per_node: 1}
sweep:
  machine: [apenext-prototype, myrinet-cluster]
  workload.size: [16, 64, 256, 1024, 4096, 16384, 65536, 262144]
figures:
  - {x: workload.size, y: rate_MBps, log_x: true}
expect:
  - quantity: sendrecv rate of long arrays (MB/s)
    column: rate_MBps
    where: {machine: apenext-prototype, workload.size: {from: 65536}}
    value: 90
    tolerance: 5%
    source: section 5
    basis: input
    note: The 90 MB/s is a limit, 75% of 120, which the text says the measurements come close to.
