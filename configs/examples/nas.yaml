# How four NAS kernels scale on a small cluster. The machine's numbers are made up.
title: NAS class A on a fat tree
machine:
  topology: {kind: fat-tree, nodes: 64, radix: 16}
  link: {bandwidth: 10 Gbit/s, latency: 50 ns}
  host:
    send_overhead: 1 us
    receive_overhead: 1 us
    speed: 2 Gflop/s                # what one processor sustains
    nas_speeds: {cg: 800 Mflop/s}   # and where a kernel differs from that
fidelity: flow                      # fast and approximate; flit is exact
workload:
  kind: nas
  class: A
  iterations: 2                     # projected_time_us is for the official number
sweep:
  workload.kernel: [mg, cg, ft, bt]
  workload.ranks: [4, 16, 64]       # both squares and powers of two
figures:
  - {x: workload.ranks, y: mops, series: workload.kernel, log_x: true, log_y: true}
