# A file server: files come in through VME subsystems, and go out on HIPPI. The disks behind the
# subsystems are taken to keep up.
title: 'Y-MP EL: a file server on HIPPI'
paper: 'Cray Research, "The CRAY Y-MP EL Supercomputer System"'
machine: cray-y-mp-el
workload: {kind: io, from: vme, to: hippi, size: 64 KiB, window: 256}
sweep:
  variants:
    - {name: one HIPPI channel, machine.io.0.count: 1}
    - {name: two HIPPI channels, machine.io.0.count: 2}
  machine.io.1.count: [1, 2, 3, 4, 6, 8]
figures:
  - {x: machine.io.1.count, y: rate_MBps, title: 'Y-MP EL: files served on HIPPI, against VME subsystems'}
expect:
  - quantity: rate from one VME subsystem (MB/s)
    column: rate_MBps
    where: {machine.io.1.count: 1}
    value: 40
    tolerance: 1%
    source: product specifications
    basis: input
  - quantity: rate on one HIPPI channel (MB/s)
    column: rate_MBps
    where: {variant: one HIPPI channel, machine.io.1.count: {from: 3}}
    value: 100
    tolerance: 1%
    source: product specifications
    basis: input
