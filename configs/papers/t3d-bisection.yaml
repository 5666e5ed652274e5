# Oed's bisection of "up to" 76.8 GB/s is 256 channels. Tori of 1,024 and of 2,048 processors both
# have that many, so in the larger each node gets less when all messages cross the middle.
title: Across the bisection of the CRAY T3D
paper: 'Oed, "The Cray Research Massively Parallel Processor System CRAY T3D"'
machine: cray-t3d
workload: {kind: permutation, pattern: bit-complement, size: 4 KiB}
sweep:
  variants:
    - {name: 8x8x8}
    - {name: 8x16x8, machine.topology.shape: [8, 16, 8]}
figures:
  - {kind: bars, x: variant, y: rate_MBps}
expect:
  - quantity: Bisection (GB/s)
    column: bisection_GBps
    value: 76.8
    tolerance: 0.1%
    source: Section 2.2
    basis: input
    note: The shapes are assumed, and were chosen for this figure.
