# Figure 2.4: three packets of five phits, on the T3D's links, through routers with no delay. Only
# the caption was at hand, so the path of three links is assumed. A phit takes 1/150 us.
title: Three packets of five phits
paper: 'Oed, "The Cray Research Massively Parallel Processor System CRAY T3D"'
machine:
  topology: {kind: mesh, shape: [4]}
  link: {bandwidth: 300 MB/s}
  links: {host: {bandwidth: unlimited}}
  packet: {flit: 2 B, payload: 10 B}
workload:
  kind: messages
  send:
    - {from: 0, to: 3, size: 10 B}
    - {from: 0, to: 3, size: 10 B}
    - {from: 0, to: 3, size: 10 B}
sweep:
  machine.switching: [store-and-forward, cut-through]
figures:
  - {kind: space-time}
expect:
  - quantity: Store-and-forward (phit times)
    column: time_us
    where: {machine.switching: store-and-forward}
    scale: 150
    value: 25
    tolerance: 0.1%
    source: Figure 2.4
    basis: input
    note: From the closed form, 15 phits and a packet for each of the two further links.
  - quantity: Cut-through (phit times)
    column: time_us
    where: {machine.switching: cut-through}
    scale: 150
    value: 17
    tolerance: 0.1%
    source: Figure 2.4
    basis: input
    note: From the closed form, 15 phits and a phit for each of the two further links.
