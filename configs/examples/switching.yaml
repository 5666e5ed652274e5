# The three ways of switching on one slide. A packet goes from node 0 to node 4 of a line.
# Store-and-forward pays for the whole packet at every hop; the other two pay for it once. They
# differ when it is blocked, here by a packet from node 3: under cut-through it gathers in one
# router and frees the links behind it, and under wormhole it stops where it is and holds them.
title: Three ways of switching
machines:
  line:
    topology: {kind: mesh, shape: [5]}
    link: {bandwidth: 1 GB/s, latency: 2 ns}
    router: {delay: 3 ns}
    packet: {flit: 4 B, payload: 64 B}
  store-and-forward: {base: line, switching: store-and-forward}
  cut-through: {base: line, switching: cut-through}
  wormhole: {base: line, switching: wormhole, router: {buffer: 4 flits}}   # a quarter of a packet
workload:
  kind: messages
  send:
    - {from: 0, to: 4, size: 64 B}
    - {from: 3, to: 4, size: 64 B, at: 20 ns}   # without this one: 411, 111 and 111 ns
sweep:
  machine: [store-and-forward, cut-through, wormhole]
record:
  packet: {from: 0}                             # hops.csv says where it waited
figures:
  - {kind: space-time}
