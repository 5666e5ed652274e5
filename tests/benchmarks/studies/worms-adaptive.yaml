# Wormhole traffic with adaptive routing.
machine:
  topology: {kind: torus, shape: [8, 8, 8]}
  routing: adaptive
  link: {bandwidth: 16 GB/s, latency: 1 ns}
  router: {delay: 1 ns, routing_delay: 2 ns, virtual_channels: 4, buffer: 8 flits}
  packet: {flit: 16 B, payload: 8 flits}
workload: {kind: traffic, load: 0.3, warmup: 2 us, measure: 40 us}
figures: []
