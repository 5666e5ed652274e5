# Dimension order against Valiant's detour through a random node, on all 1,024 nodes. The paper
# gives no times: it says that Valiant's avoids congestion, and does worse in many routine tasks.
title: 'NCUBE/ten: dimension order against Valiant'
paper: 'Hayes, Mudge, Stout, Colley and Palmer, "Architecture of a Hypercube Supercomputer"'
machine: ncube-ten
workload: {kind: permutation, size: 2 KiB}
sweep:
  machine.routing: [dimension-order, valiant]
  workload.pattern: [shift, random-permutation, transpose, bit-reverse]
figures:
  - {x: workload.pattern, y: time_us}
expect:
  - quantity: Valiant's time over dimension order's, routine traffic
    column: time_us
    where: {workload.pattern: [shift, random-permutation]}
    relative_to: {machine.routing: dimension-order}
    trend: rising
    along: machine.routing
    source: section 4
    basis: predicted
  - quantity: Valiant's time over dimension order's, adverse traffic
    column: time_us
    where: {workload.pattern: [transpose, bit-reverse]}
    relative_to: {machine.routing: dimension-order}
    trend: falling
    along: machine.routing
    source: section 4
    basis: predicted
