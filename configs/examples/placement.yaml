# What it costs a stencil code to be scattered over the machine. Random placement differs from seed
# to seed, so each point is run several times and gets an error bar.
title: A halo exchange on a torus, by placement
machine:
  topology: {kind: torus, shape: [4, 4, 4]}
  link: {bandwidth: 10 GB/s, latency: 50 ns}
  router: {virtual_channels: 4}
workload: {kind: halo, size: 16 KiB}
fidelity: flow
replications: 8
sweep:
  variants:
    - {name: As the lattice lies}
    - {name: Random, workload.placement: random}
    - {name: "Random, adaptive routing", workload.placement: random, machine.routing: adaptive}
