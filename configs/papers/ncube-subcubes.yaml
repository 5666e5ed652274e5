# Two jobs share a board of 64 nodes. In subcubes neither uses the other's links or processors.
# Scattered, each forwards the other's packets.
title: 'NCUBE/ten: two jobs, in subcubes and scattered'
paper: 'Hayes, Mudge, Stout, Colley and Palmer, "Architecture of a Hypercube Supercomputer"'
machine: {base: ncube-ten, topology: {dimensions: 6}}
workload:
  kind: jobs
  jobs:
    - {kind: collective, operation: alltoall, size: 512 B, ranks: 32}
    - {kind: collective, operation: allreduce, size: 2 KiB, ranks: 32, repeats: 4}
sweep:
  variants:
    - {name: subcubes, workload.jobs.0.placement: subcube, workload.jobs.1.placement: subcube}
    - {name: scattered, workload.jobs.0.placement: random, workload.jobs.1.placement: random}
figures:
  - {x: variant, y: max_slowdown}
expect:
  - quantity: slowdown of jobs in subcubes
    column: max_slowdown
    where: {variant: subcubes}
    value: 1
    tolerance: 0%
    source: section 2
    basis: predicted
