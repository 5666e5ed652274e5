# The two kinds of cluster, each alone, against the figures to which they were fitted. These are
# from other sources than the paper, which says only that clusters reach 1 Gbit/s and under 5 us.
title: Myrinet with BIP, and Fast Ethernet with TCP
paper: '"Multi-protocol Communications and High Speed Networks"'
workload: ping-pong
sweep:
  machine: [myrinet-cluster, fast-ethernet-cluster]
  workload.size: [1 B, 16 B, 64 B, 255 B, 256 B, 1 KiB, 4 KiB, 16 KiB, 64 KiB, 256 KiB, 2 MiB]
figures:
  - {x: workload.size, y: time_us, series: machine, log_x: true, log_y: true}
  - {x: workload.size, y: rate_MBps, series: machine, log_x: true}
expect:
  - quantity: BIP's latency (us)
    column: time_us
    where: {machine: myrinet-cluster, workload.size: 1 B}
    value: 4.3
    tolerance: 2%
    source: The BIP pages of ENS Lyon
    basis: fitted
  - quantity: BIP's rate (Mbit/s)
    column: rate_MBps
    where: {machine: myrinet-cluster, workload.size: 2 MiB}
    scale: 8
    value: 1005
    tolerance: 2%
    source: The BIP pages of ENS Lyon
    basis: fitted
  - quantity: BIP's rate at 4,096 B, which is half (Mbit/s)
    column: rate_MBps
    where: {machine: myrinet-cluster, workload.size: 4 KiB}
    scale: 8
    value: 502.5
    tolerance: 2%
    source: The BIP pages of ENS Lyon
    basis: fitted
  - quantity: Fast Ethernet's latency (us)
    column: time_us
    where: {machine: fast-ethernet-cluster, workload.size: 1 B}
    at_least: 110
    at_most: 130
    source: The cluster benchmarks of Ames Laboratory
    basis: fitted
  - quantity: Fast Ethernet's rate (Mbit/s)
    column: rate_MBps
    where: {machine: fast-ethernet-cluster, workload.size: 2 MiB}
    scale: 8
    value: 90
    tolerance: 3%
    source: The cluster benchmarks of Ames Laboratory
    basis: fitted
