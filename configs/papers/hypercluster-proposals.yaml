# What the authors propose: larger packets, and faster control processors with a 32-bit bus. They
# give no figures, and "twice as fast" is an assumption.
title: 'Hypercluster: larger packets and faster control processors'
paper: 'Blech, Quealy and Cole, "A Message Passing Kernel for the Hypercluster Parallel Processing Test Bed"'
machine: hypercluster
workload: {kind: stream, window: 16}
sweep:
  variants:
    - {name: as built}
    - {name: 2 KiB packets, machine.packet.payload: 2 KiB, machine.host.buffer.slot: 2064 B}
    - name: twice as fast
      machine.link.bandwidth: 10 MB/s
      machine.host.bus_bandwidth: 20 MB/s
      machine.host.forwarding: {overhead: 30 us, bandwidth: 1.486 MB/s}
  workload.size: [64, 128, 256, 512, 1024, 2048, 4096, 8192, 16384]
figures:
  - {x: workload.size, y: rate_MBps, log_x: true}
expect:
  - quantity: gain from larger packets, from 2 KiB on
    column: rate_MBps
    where: {variant: [as built, 2 KiB packets], workload.size: {from: 2048}}
    relative_to: {variant: as built}
    trend: rising
    along: variant
    source: section on performance tests
    basis: input
    note: How much they gain follows from the assumed time for each packet.
  - quantity: gain from faster control processors
    column: rate_MBps
    where: {variant: [as built, twice as fast]}
    relative_to: {variant: as built}
    trend: rising
    along: variant
    source: section on performance tests
    basis: input
