# The time for one word between neighbouring nodes, under each kind of software. A put or get is
# timed until its answer is back, and a message as half a round trip.
#
# Oed has both "well below 1 us" for the low-level routines and a start-up of 1.5 us for COMMS1, and
# does not reconcile them. Here the first is a bare put or get, in which the other processor takes
# no part, and the second a message that it must notice and receive.
title: Software latencies on the CRAY T3D
paper: 'Oed, "The Cray Research Massively Parallel Processor System CRAY T3D"'
machine: cray-t3d
workload: {kind: ping-pong, size: 8 B}
sweep:
  variants:
    - {name: put, workload: {kind: stream, size: 8 B, window: 1, transfer: put}}
    - {name: get, workload: {kind: stream, size: 8 B, window: 1, transfer: get}}
    - {name: low-level message}
    - {name: PVM channels, machine: cray-t3d-pvm-channels}
    - {name: native PVM, machine: cray-t3d-pvm}
figures:
  - {kind: bars, x: variant, y: time_us, log_y: true}
expect:
  - quantity: Latency of a put or get (us)
    column: time_us
    where: {variant: [put, get]}
    at_most: 1
    source: Section 4
    basis: fitted
  - quantity: Latency of PVM channels (us)
    column: time_us
    where: {variant: PVM channels}
    at_least: 2
    at_most: 10
    source: Section 4
    basis: fitted
  - quantity: Latency of native PVM (us)
    column: time_us
    where: {variant: native PVM}
    at_least: 30
    at_most: 40
    source: Section 4
    basis: fitted
