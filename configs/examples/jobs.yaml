# Two jobs share a torus. In boxes of their own they hardly notice each other; scattered, they do.
title: Two jobs on one machine
machine:
  topology: {kind: torus, shape: [4, 4, 4]}
  link: {bandwidth: 10 GB/s, latency: 50 ns}
  router: {virtual_channels: 4}
workload:
  kind: jobs
  jobs:
    - {kind: halo, ranks: 32, size: 16 KiB, repeats: 4, placement: sub-torus}
    - {kind: collective, operation: alltoall, size: 8 KiB}    # on the nodes that are left
sweep:
  workload.jobs.0.placement: [sub-torus, random]
