# Figure 1: what converting data costs over TCP. Its points are lost, and the text says only that
# converting once, at the sender, is cheaper than XDR. Both convert at one assumed rate here.
title: Converting once at the sender, against XDR
paper: '"Multi-protocol Communications and High Speed Networks"'
machine:
  base: pm2-multi-cluster
  link: {bandwidth: 100 Mbit/s, latency: 0 ns}
workload: {kind: ping-pong, between: [0, 8]}   # the two gateways
sweep:
  variants:
    - {name: no conversion, machine.topology.clusters.1.host.byte_order: little-endian}
    - {name: at the sender}
    - {name: XDR, machine.host.conversion: both-ends}
  workload.size: [1 KiB, 8 KiB, 16 KiB, 32 KiB, 48 KiB, 64 KiB]
figures:
  - {x: workload.size, y: time_us, series: variant}
expect:
  - quantity: Time with no conversion, then at the sender, then XDR
    column: time_us
    trend: rising
    along: variant
    source: Figure 1
    basis: input
    note: The points are lost, so only the order is checked. It follows from counting the conversions.
