machine:
  topology: {kind: torus, shape: [4, 4]}
  link: {bandwidth: 16 GB/s, latency: 1 ns}
  router: {delay: 1 cycles, routing_delay: 2 cycles}
  packet: {flit: 16 B, payload: 32 B}
  faults: {links: [[0, 1]]}
workload: {kind: traffic, pattern: uniform, warmup: 200 ns, measure: 2 us}
replications: 2
sweep:
  paired:
    machine.router.virtual_channels: [2, 4]
    machine.router.buffer: [8 flits, 4 flits]
  workload.load: {from: 0.05, to: 0.1, step: 0.05}
figures: []
