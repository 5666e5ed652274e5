# Figure 2: a short call between the Myrinet gateway and a neighbour, as the gateway polls Myrinet
# more often than TCP. Its points are lost, and the time of each poll is assumed.
title: A gateway that polls two networks
paper: '"Multi-protocol Communications and High Speed Networks"'
machine: pm2-multi-cluster
workload: {kind: ping-pong, size: 8 B, between: [1, 0]}
sweep:
  variants:
    - {name: Myrinet alone, machine.host.poll_time: 0 ns}
    - {name: Myrinet and TCP}
  machine.topology.clusters.0.host.poll_priority: [1, 2, 5, 10, 20, 50, 100]
figures:
  - {x: machine.topology.clusters.0.host.poll_priority, y: time_us, series: variant, log_x: true}
expect:
  - quantity: Latency at the gateway, as Myrinet's priority rises
    column: time_us
    where: {variant: Myrinet and TCP}
    trend: falling
    source: Figure 2
    basis: input
    note: The points are lost, so only the trend is checked.
  - quantity: Priorities of 100 to 1, against polling Myrinet alone
    column: time_us
    where: {machine.topology.clusters.0.host.poll_priority: 100}
    trend: level
    along: variant
    tolerance: 50%
    source: Figure 2
    basis: input
    note: The text says "not very costly". The tolerance is a reading of that, and the poll times are assumed.
