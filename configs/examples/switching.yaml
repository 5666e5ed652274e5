# One packet along an idle line. Store-and-forward pays for the whole packet at every hop. The
# other two pay for it once, and differ from each other only when a packet is blocked.
title: Three ways of switching, against distance
machine:
  topology: {kind: mesh, shape: [9]}
  link: {bandwidth: 1 GB/s, latency: 2 ns}
  router: {delay: 3 ns}
  packet: {flit: 8 B, phit: 4 B, payload: 64 B}
workload:
  kind: messages
  send:
    - {from: 0, to: 4, size: 64 B}
sweep:
  machine.switching: [store-and-forward, cut-through, wormhole]
  workload.send.0.to: {from: 1, to: 8, step: 1}   # a number picks an item of a list
