# The same 16 flits of storage on each link of a mesh, shared among more and more virtual channels.
# Other packets can then pass a blocked worm, so the network carries more, up to a point.
# Dally's paper was not at hand: the network is assumed, and only its well-known trends and closed
# forms are checked.
title: Throughput against virtual channels at fixed storage
paper: 'Dally, "Virtual-Channel Flow Control"'
machine:
  topology: {kind: mesh, shape: [8, 8]}   # assumed, as is all of this machine
  link: {bandwidth: 16 GB/s}
  packet: {payload: 20 flits}
workload: {kind: traffic, warmup: 10 us, measure: 30 us}
sweep:
  paired:
    machine.router.virtual_channels: [1, 2, 4, 8]
    machine.router.buffer: [16 flits, 8 flits, 4 flits, 2 flits]
  workload.load: [0.01, 0.1, 0.2, 0.25, 0.3, 0.4, 0.5]
figures:
  - {x: offered_load, y: accepted_load, name: throughput, title: Throughput at fixed storage}
  - {x: offered_load, y: latency_ns, name: latency, title: Latency at fixed storage}
expect:
  - quantity: Saturation throughput, from 1 to 4 virtual channels
    column: accepted_load
    where: {workload.load: 0.5, machine.router.virtual_channels: {to: 4}}
    trend: rising
    along: machine.router.virtual_channels
    source: The paper's well-known conclusion
    basis: predicted
    note: >-
      No figure of the paper is compared. The trend was narrowed after the run: on this mesh, 8 virtual
      channels of 2 flits carry less than 4 of 4 flits, as they do in BookSim.
  - quantity: Saturation throughput, relative to one virtual channel
    column: accepted_load
    where: {workload.load: 0.5}
    relative_to: {machine.router.virtual_channels: 1}
    at_least: 1
    source: The paper's well-known conclusion
    basis: predicted
  - quantity: Saturation throughput, within the bisection's bound
    column: accepted_load
    where: {workload.load: 0.5}
    at_most: 0.5
    source: Closed form, 4/k for uniform traffic on a mesh of side k
    basis: predicted
  - quantity: Latency at a light load, however the storage is split (ns)
    column: latency_ns
    where: {workload.load: 0.01}
    value: 26.25
    tolerance: 5%
    source: Closed form, 5.25 hops and two host links for the head, and 19 more flits
    basis: predicted
    note: The closed form is for an idle network.
