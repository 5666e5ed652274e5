# 256 processors take the iterations of a loop from fetch-and-increment registers. Oed says that a
# single register is a hot spot, which distributed ones avoid. He gives no times.
title: Central and distributed fetch-and-increment on the CRAY T3D
paper: 'Oed, "The Cray Research Massively Parallel Processor System CRAY T3D"'
machine: cray-t3d
workload: {kind: atomics, ranks: 256, placement: sub-torus, iterations: 8192, work: 2 us}
sweep:
  workload.words: [1, 4, 16, 64]
figures:
  - {x: workload.words, y: time_us, log_x: true, log_y: true}
expect:
  - quantity: The loop's time, as the registers are distributed
    column: time_us
    trend: falling
    source: Section 2.3
    basis: predicted
