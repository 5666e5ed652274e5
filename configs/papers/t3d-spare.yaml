# A halo exchange on a partition that is the whole machine, which cannot do without any node. Oed
# says that a redundant node takes a failed one's place. He gives no cost; here it is that of the
# longer routes to the spare.
title: A spare node in a CRAY T3D partition
paper: 'Oed, "The Cray Research Massively Parallel Processor System CRAY T3D"'
machine: cray-t3d
workload: {kind: halo, size: 1 KiB, ranks: 1024, placement: sub-torus, partition: [8, 8, 8]}
sweep:
  variants:
    - {name: all nodes work}
    - {name: node 100 has failed, machine.faults.nodes: [100]}
figures:
  - {kind: bars, x: variant, y: time_us}
expect:
  - quantity: The whole partition runs with a failed node
    column: status
    where: {variant: node 100 has failed}
    value: ok
    source: Section 2.2
    basis: input
