# Figure 3: the rate at which one node streams messages to another. Its points are lost, so only
# what the text says is checked. The iPSC and the NCUBE stand on Dunigan's unverified times, which
# are for one message at a time, and so they have a window of 1. If their two ends could overlap as
# the Hypercluster's do here, they would be ahead at 256 B.
title: 'Hypercluster, Figure 3: node to node'
paper: 'Blech, Quealy and Cole, "A Message Passing Kernel for the Hypercluster Parallel Processing Test Bed"'
machine: hypercluster
workload: {kind: stream}
sweep:
  variants:
    - {name: hypercluster, workload.window: 64}
    - {name: ipsc, machine: ipsc, workload.window: 1}
    - {name: ncube, machine: ncube-ten-8mhz, workload.window: 1}
  workload.size: [4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192]
figures:
  - {x: workload.size, y: rate_MBps, log_x: true}
expect:
  - quantity: rate from 512 B on (MB/s)
    column: rate_MBps
    where: {variant: hypercluster, workload.size: {from: 512}}
    value: 0.3
    tolerance: 5%
    source: text on Figure 3, "about 300 KB/sec"
    basis: fitted
  - quantity: rate over the iPSC's, up to 256 B
    column: rate_MBps
    where: {variant: hypercluster, workload.size: {to: 256}}
    relative_to: {variant: ipsc}
    at_least: 1
    source: text on Figure 3
    basis: fitted
    note: The overheads were assumed with this in view, and the iPSC's times are unverified. It sends one message at a time, and the Hypercluster streams.
  - quantity: rate over the NCUBE's, up to 256 B
    column: rate_MBps
    where: {variant: hypercluster, workload.size: {to: 256}}
    relative_to: {variant: ncube}
    at_least: 1
    source: text on Figure 3
    basis: fitted
    note: The overheads were assumed with this in view, and the NCUBE's times are unverified. It sends one message at a time, and the Hypercluster streams.
