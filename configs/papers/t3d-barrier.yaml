# The barrier and eureka tree, against the same operations made of messages. Oed calls the tree
# efficient and gives no time, so its delay is assumed and only the order of the two is checked.
title: The CRAY T3D's barrier tree
paper: 'Oed, "The Cray Research Massively Parallel Processor System CRAY T3D"'
machine: cray-t3d
workload: {kind: collective, placement: sub-torus}
sweep:
  variants:
    - {name: barrier on the tree, workload.operation: barrier}
    - {name: barrier by messages, workload.operation: barrier, workload.algorithm: dissemination}
    - {name: eureka on the tree, workload.operation: eureka}
    - {name: eureka by messages, workload.operation: eureka, workload.algorithm: binomial-tree}
  workload.ranks: [4, 16, 64, 256, 1024]
figures:
  - {x: workload.ranks, y: time_us, series: variant, log_x: true}
expect:
  - quantity: Barrier on the tree, over that by messages
    column: time_us
    where: {variant: barrier on the tree}
    relative_to: {variant: barrier by messages}
    at_most: 1
    source: Section 2.3
    basis: input
    note: It follows from the assumed delay.
  - quantity: Eureka on the tree, over that by messages
    column: time_us
    where: {variant: eureka on the tree}
    relative_to: {variant: eureka by messages}
    at_most: 1
    source: Section 2.3
    basis: input
    note: It follows from the assumed delay.
