machines:
  small: {topology: {kind: torus, shape: [2, 3]}, link: &link {bandwidth: 1.5 GB/s}}
machine: {base: small, links: {host: *link}}
workload: {kind: ping-pong, size: 4 KiB}
replications: 2
set: {machine.router.delay: 2 cycles}
sweep:
  paired: {machine.link.latency: {from: 1 ns, to: 4 ns, factor: 4}, workload.size: [8, 1024]}
  variants: [{name: stored, machine.switching: store-and-forward}, {name: usual}]
figures: [{x: workload.size, y: time_us}]
