title: A lone packet on a line
machine:
  topology: {kind: graph, file: line.edges}
  link: {bandwidth: 1 GB/s, latency: 2 ns}
  router: {delay: 3 cycles}
  packet: {flit: 4 B, payload: 64 B}
workload: {kind: messages, send: [{from: 0, to: 4, size: 64 B}]}
sweep:
  machine.switching: [store-and-forward, cut-through, wormhole]
figures:
  - {x: machine.switching, y: time_us}
expect:
  - {column: time_us, where: {machine.switching: store-and-forward}, value: 0.411, tolerance: 0, source: The timing rules, basis: predicted}
  - {column: time_us, where: {machine.switching: [cut-through, wormhole]}, value: 0.111, tolerance: 0, source: The timing rules, basis: predicted}
