# The paper warns that a program must keep its traffic between clusters small, and measures none.
# MG swaps faces across the link between the gateways, and EP only reduces a few numbers at its end.
title: NAS kernels on two clusters, as the link between them slows
paper: '"Multi-protocol Communications and High Speed Networks"'
machine:
  base: pm2-multi-cluster
  topology:
    clusters:
      - {base: myrinet-cluster, topology: {nodes: 8}, host: &host {poll_priority: 100, nas_speeds: {ep: 1 Mop/s}}}
      - {base: myrinet-cluster, topology: {nodes: 8}, host: *host}
workload: {kind: nas, class: W, ranks: 16}
sweep:
  workload.kernel: [mg, ep]
  machine.link.bandwidth: [1 Mbit/s, 3 Mbit/s, 10 Mbit/s, 30 Mbit/s, 100 Mbit/s, 300 Mbit/s]
figures:
  - {x: machine.link.bandwidth, y: time_us, series: workload.kernel, log_x: true, log_y: true}
expect:
  - quantity: MG's time, as the link between clusters gets faster
    column: time_us
    where: {workload.kernel: mg}
    trend: falling
    source: Section 2
    basis: predicted
    note: The paper gives no times, so only the trend is checked.
  - quantity: EP's time, as the link between clusters gets faster
    column: time_us
    where: {workload.kernel: ep}
    trend: level
    tolerance: 2%
    source: Section 2
    basis: predicted
    note: The paper gives no times, so only the trend is checked.
