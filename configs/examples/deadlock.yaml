# Wormhole switching round a ring with one virtual channel. Each packet holds a link and waits for
# the next, which another holds. The run says who waits for whom, and exits with status 1.
# With two virtual channels it finishes.
title: A ring that deadlocks
machine:
  topology: {kind: torus, shape: [5]}
  link: {bandwidth: 1 GB/s}
  router: {virtual_channels: 1, buffer: 2 flits}
  allow_deadlock: true         # without this, the network is refused
workload:
  kind: messages
  send:
    - {from: 0, to: 2, size: 256 B}
    - {from: 1, to: 3, size: 256 B}
    - {from: 2, to: 4, size: 256 B}
    - {from: 3, to: 0, size: 256 B}
    - {from: 4, to: 1, size: 256 B}
figures:
  - {kind: space-time}   # the flits that moved before all stopped
