# Each of four processors takes a block from the next: by reading shared memory, or as a message,
# with a library's overhead and a second copy. The brochure gives only the memory's rates.
title: 'Y-MP EL: shared memory against message passing'
paper: 'Cray Research, "The CRAY Y-MP EL Supercomputer System"'
machine: cray-y-mp-el
workload: {kind: shift}
sweep:
  variants:
    - {name: shared memory, workload.transfer: get}
    - {name: message passing, workload.transfer: send}
  workload.size: [64 B, 256 B, 1 KiB, 4 KiB, 16 KiB, 64 KiB, 256 KiB, 1 MiB, 4 MiB]
figures:
  - {x: workload.size, y: rate_MBps, log_x: true}
expect:
  - quantity: memory rate of a processor (MB/s)
    column: rate_MBps
    where: {variant: shared memory, workload.size: 4 MiB}
    value: 1050
    tolerance: 1%
    source: product specifications
    basis: input
  - quantity: memory rate of all four (MB/s)
    column: rate_MBps
    where: {variant: shared memory, workload.size: 4 MiB}
    scale: 4
    value: 4200
    tolerance: 1%
    source: product specifications
    basis: input
