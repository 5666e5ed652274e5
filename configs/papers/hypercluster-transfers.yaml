# The four ways to send: through the sender's buffer or not, and into the receiver's buffer or
# straight to the variable. The paper ranks them, and gives no times.
title: 'Hypercluster: buffered or not, direct or indirect'
paper: 'Blech, Quealy and Cole, "A Message Passing Kernel for the Hypercluster Parallel Processing Test Bed"'
machine: hypercluster
workload: {kind: ping-pong}
sweep:
  variants:
    - {name: buffered and indirect, machine.host.buffer.buffered_send: true}
    - {name: unbuffered and indirect}
    - {name: buffered and direct, machine.host.buffer: {buffered_send: true, direct_receive: true}}
    - {name: unbuffered and direct, machine.host.buffer.direct_receive: true}
  workload.size: [16, 64, 256, 1024, 4096, 16384]
figures:
  - {x: workload.size, y: rate_MBps, log_x: true}
expect:
  - quantity: unbuffered time over buffered
    column: time_us
    where: {variant: [buffered and indirect, unbuffered and indirect]}
    relative_to: {variant: buffered and indirect}
    trend: falling
    along: variant
    source: section on message size and buffering
    basis: input
  - quantity: direct time over indirect
    column: time_us
    where: {variant: [unbuffered and indirect, unbuffered and direct]}
    relative_to: {variant: unbuffered and indirect}
    trend: falling
    along: variant
    source: section on direct data transfer
    basis: input
