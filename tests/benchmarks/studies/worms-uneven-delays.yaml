# Wormhole traffic whose delays are not whole flit times, so that there is no lockstep.
machine:
  topology: {kind: mesh, shape: [8, 8]}
  link: {bandwidth: 16 GB/s, latency: 1.037 ns}
  router: {delay: 0.913 ns, routing_delay: 2.011 ns, virtual_channels: 4, buffer: 8 flits}
  packet: {flit: 16 B, payload: 8 flits}
workload: {kind: traffic, load: 0.3, warmup: 10 us, measure: 200 us}
figures: []
