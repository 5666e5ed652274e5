# Table II: tcomm, the time for a 32-bit word on a ring of four nodes. Its values and its message
# sizes are lost. The text says only that the Hypercluster compares favourably.
title: 'Hypercluster, Table II: tcomm on a ring of four'
paper: 'Blech, Quealy and Cole, "A Message Passing Kernel for the Hypercluster Parallel Processing Test Bed"'
machine: hypercluster
workload: {kind: ring, ranks: 4}
sweep:
  machine: [hypercluster, ipsc, ncube-ten-8mhz]
  workload.size: [4, 16, 64, 256, 512, 1024, 4096]
figures:
  - {x: workload.size, y: tcomm_us, log_x: true, log_y: true}
expect:
  - quantity: tcomm over the iPSC's, up to 256 B
    column: tcomm_us
    where: {machine: hypercluster, workload.size: {to: 256}}
    relative_to: {machine: ipsc}
    at_most: 1
    source: text on Table II
    basis: fitted
    note: The table's numbers are lost. This follows from what was fitted to Figure 3; the iPSC is ahead from 512 B on. The NCUBE is ahead already at 256 B, and is not scored.
