machine:
  topology: {kind: mesh, shape: [3, 3]}
  routing: dimension-order
  link: {bandwidth: 1 GB/s}
  router: {virtual_channels: 4, buffer: 8 flits}
  faults: {random_links: 1}
workload: {kind: traffic, pattern: uniform}
sweep: {workload.load: [0.1, 0.2], seed: [1]}
figures: [{kind: heat-map, x: workload.load, y: seed, value: latency_ns}, {kind: network}]
record: {start: 2 us, end: 3 us}
