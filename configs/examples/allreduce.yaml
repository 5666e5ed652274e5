# Which allreduce wins at which size. The machine's numbers are made up.
title: Allreduce algorithms on 16 nodes of four processors
machine:
  topology: {kind: torus, shape: [4, 4]}
  link: {bandwidth: 100 Gbit/s, latency: 100 ns}
  router: {virtual_channels: 4}
  host:
    processors: 4
    send_overhead: 300 ns
    receive_overhead: 300 ns
    eager_limit: 16 KiB
    shared_memory: {bandwidth: 20 GB/s, latency: 100 ns}
workload: {kind: collective, operation: allreduce}
fidelity: flow                 # costs by the message; flit is exact
sweep:
  workload.algorithm: [recursive-doubling, rabenseifner, ring, dimension-by-dimension, node-aware]
  workload.size: {from: 8 B, to: 32 MiB, factor: 4}
