# A host board sends to more and more of its 128 nodes, each on a channel of its own.
title: 'NCUBE/ten: input through a host board'
paper: 'Hayes, Mudge, Stout, Colley and Palmer, "Architecture of a Hypercube Supercomputer"'
machine: ncube-ten
workload: {kind: io, from: host-board, size: 1 KiB, window: 64}
sweep:
  workload.ranks: [8, 16, 32, 64, 80, 96, 112, 128]
figures:
  - {x: workload.ranks, y: rate_MBps}
expect:
  - quantity: rate through a host board (MB/s)
    column: rate_MBps
    where: {workload.ranks: 128}
    value: 90
    tolerance: 5%
    source: section 3
    basis: input
