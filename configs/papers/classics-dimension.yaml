# k-ary n-cubes of 4,096 nodes with one-way links, and the same number of wires across the middle.
# A link is then k/2 wide, so few dimensions give long routes, and many give long packets. At a light
# load a packet of L takes n (k - 1)/2 + L/(k/2) cycles, and one more here for the host links: least
# at three dimensions.
# Dally's paper was not at hand: sizes are assumed, and only that closed form and the well-known
# conclusion are checked. A byte stands for a wire's bit, and a cycle is 1 ns on a wire of any length.
title: Latency against dimension at fixed bisection
paper: 'Dally, "Performance Analysis of k-ary n-cube Interconnection Networks"'
machine:
  topology: {kind: torus, shape: [16, 16, 16], one_way: true}   # assumed, as is all of this machine
  link: {bandwidth: 8 GB/s}
  router: {buffer: 4 flits}
  packet: {payload: 160 B}
workload: {kind: traffic, warmup: 5 us, measure: 100 us}
sweep:
  variants:                    # each load is 2 MB/s from every node
    - name: n = 2
      machine.topology.shape: [64, 64]
      machine.packet.flit: 32 B
      machine.link.bandwidth: 32 GB/s
      workload.load: 0.0000625
    - name: n = 3
      machine.topology.shape: [16, 16, 16]
      machine.packet.flit: 8 B
      machine.link.bandwidth: 8 GB/s
      workload.load: 0.00025
    - name: n = 4
      machine.topology.shape: [8, 8, 8, 8]
      machine.packet.flit: 4 B
      machine.link.bandwidth: 4 GB/s
      workload.load: 0.0005
    - name: n = 6
      machine.topology.shape: [4, 4, 4, 4, 4, 4]
      machine.packet.flit: 2 B
      machine.link.bandwidth: 2 GB/s
      workload.load: 0.001
    - name: n = 12
      machine.topology.shape: [2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2]
      machine.packet.flit: 1 B
      machine.link.bandwidth: 1 GB/s
      workload.load: 0.002
figures:
  - {kind: bars, x: variant, y: latency_ns, name: latency}
expect:
  - quantity: Bisection of every cube (GB/s)
    column: bisection_GBps
    value: 4096
    tolerance: 0.1%
    source: Closed form, 2 N/k links of width k/2
    basis: input
  - quantity: Latency of the other cubes, relative to three dimensions
    column: latency_ns
    relative_to: {variant: n = 3}
    at_least: 1
    source: The paper's well-known conclusion, that few dimensions are best
    basis: predicted
    note: No figure of the paper is compared.
  - {quantity: Latency of the 64-ary 2-cube (ns), column: latency_ns, where: {variant: n = 2},
     value: 69, tolerance: 3%, source: Closed form, basis: predicted}
  - {quantity: Latency of the 16-ary 3-cube (ns), column: latency_ns, where: {variant: n = 3},
     value: 43.5, tolerance: 3%, source: Closed form, basis: predicted}
  - {quantity: Latency of the 8-ary 4-cube (ns), column: latency_ns, where: {variant: n = 4},
     value: 55, tolerance: 3%, source: Closed form, basis: predicted}
  - {quantity: Latency of the 4-ary 6-cube (ns), column: latency_ns, where: {variant: n = 6},
     value: 90, tolerance: 3%, source: Closed form, basis: predicted}
  - {quantity: Latency of the 2-ary 12-cube (ns), column: latency_ns, where: {variant: n = 12},
     value: 167, tolerance: 3%, source: Closed form, basis: predicted}
