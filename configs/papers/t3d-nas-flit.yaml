# A spot check of t3d-nas: one iteration on 128 processors, at both fidelities, of a kernel with
# short messages, one with long ones and one with an all-to-all. The bounds are this
# project's, and not the paper's.
title: NAS class A on the CRAY T3D, flow against flit
paper: 'Oed, "The Cray Research Massively Parallel Processor System CRAY T3D"'
machine: cray-t3d
workload: {kind: nas, class: A, ranks: 128, placement: sub-torus, iterations: 1}
sweep:
  workload.kernel: [lu, cg, is]
  fidelity: [flit, flow]
figures:
  - {kind: bars, x: workload.kernel, y: time_us, series: fidelity}
expect:
  - quantity: LU on 128, flow's time over flit's
    column: time_us
    where: {workload.kernel: lu, fidelity: flow}
    relative_to: {fidelity: flit}
    at_least: 0.95
    at_most: 1.05
    source: The flit engine
    basis: predicted
  - quantity: CG on 128, flow's time over flit's
    column: time_us
    where: {workload.kernel: cg, fidelity: flow}
    relative_to: {fidelity: flit}
    at_least: 0.95
    at_most: 1.05
    source: The flit engine
    basis: predicted
  - quantity: IS on 128, flow's time over flit's
    column: time_us
    where: {workload.kernel: is, fidelity: flow}
    relative_to: {fidelity: flit}
    at_least: 0.95
    at_most: 1.05
    source: The flit engine
    basis: predicted
