# Table 4.1: the NAS kernels. Each has one compute rate in the machine's file, fitted to its time on
# 64 processors. The times on 128 are predicted. These choices were fixed before any was simulated:
#   - class A, with all the official iterations, at flow fidelity;
#   - the low-level routines, as a vendor would benchmark with its fastest;
#   - two ranks a node, in order, on the most compact partition: 4x4x2 and 4x4x4 nodes;
#   - the default algorithms of the collectives.
# The skeletons are of NPB 3.4. The codes of 1993 were Cray's own, and not these. SP and BT need a
# square, so they run on 121 ranks and are compared in processor-seconds: their times are multiplied
# by 121/128.
title: NAS class A on the CRAY T3D
paper: 'Oed, "The Cray Research Massively Parallel Processor System CRAY T3D"'
machine: cray-t3d
fidelity: flow
workload: {kind: nas, class: A, placement: sub-torus}
sweep:
  variants:
    - {name: EP 64, workload.kernel: ep, workload.ranks: 64}
    - {name: EP 128, workload.kernel: ep, workload.ranks: 128}
    - {name: MG 64, workload.kernel: mg, workload.ranks: 64}
    - {name: MG 128, workload.kernel: mg, workload.ranks: 128}
    - {name: CG 64, workload.kernel: cg, workload.ranks: 64}
    - {name: CG 128, workload.kernel: cg, workload.ranks: 128}
    - {name: FT 64, workload.kernel: ft, workload.ranks: 64}
    - {name: FT 128, workload.kernel: ft, workload.ranks: 128}
    - {name: IS 64, workload.kernel: is, workload.ranks: 64}
    - {name: IS 128, workload.kernel: is, workload.ranks: 128}
    - {name: LU 64, workload.kernel: lu, workload.ranks: 64}
    - {name: LU 128, workload.kernel: lu, workload.ranks: 128}
    - {name: SP 64, workload.kernel: sp, workload.ranks: 64}
    - {name: SP 128, workload.kernel: sp, workload.ranks: 121}
    - {name: BT 64, workload.kernel: bt, workload.ranks: 64}
    - {name: BT 128, workload.kernel: bt, workload.ranks: 121}
figures:
  - {kind: bars, x: variant, y: time_us, log_y: true}
expect:
  - {quantity: EP on 64 (s), where: {variant: EP 64}, column: time_us, scale: 1e-6,
     value: 9.70, tolerance: 1%, source: Table 4.1, basis: fitted}
  - {quantity: MG on 64 (s), where: {variant: MG 64}, column: time_us, scale: 1e-6,
     value: 3.03, tolerance: 1%, source: Table 4.1, basis: fitted}
  - {quantity: CG on 64 (s), where: {variant: CG 64}, column: time_us, scale: 1e-6,
     value: 6.14, tolerance: 1%, source: Table 4.1, basis: fitted}
  - {quantity: FT on 64 (s), where: {variant: FT 64}, column: time_us, scale: 1e-6,
     value: 4.53, tolerance: 1%, source: Table 4.1, basis: fitted}
  - {quantity: IS on 64 (s), where: {variant: IS 64}, column: time_us, scale: 1e-6,
     value: 3.42, tolerance: 1%, source: Table 4.1, basis: fitted}
  - {quantity: LU on 64 (s), where: {variant: LU 64}, column: time_us, scale: 1e-6,
     value: 102.00, tolerance: 1%, source: Table 4.1, basis: fitted}
  - {quantity: SP on 64 (s), where: {variant: SP 64}, column: time_us, scale: 1e-6,
     value: 159.90, tolerance: 1%, source: Table 4.1, basis: fitted}
  - {quantity: BT on 64 (s), where: {variant: BT 64}, column: time_us, scale: 1e-6,
     value: 153.70, tolerance: 1%, source: Table 4.1, basis: fitted}
  - {quantity: EP on 128 (s), where: {variant: EP 128}, column: time_us, scale: 1e-6,
     value: 4.80, tolerance: 18%, source: Table 4.1, basis: predicted}
  - {quantity: MG on 128 (s), where: {variant: MG 128}, column: time_us, scale: 1e-6,
     value: 1.57, tolerance: 18%, source: Table 4.1, basis: predicted}
  - {quantity: CG on 128 (s), where: {variant: CG 128}, column: time_us, scale: 1e-6,
     value: 3.74, tolerance: 18%, source: Table 4.1, basis: predicted,
     note: "Little better than halving. The skeleton communicates for only 13% of its time, and its
       rate does not fall with a rank's share of the matrix. Cray's code scaled worse."}
  - {quantity: FT on 128 (s), where: {variant: FT 128}, column: time_us, scale: 1e-6,
     value: 2.33, tolerance: 18%, source: Table 4.1, basis: predicted}
  - {quantity: IS on 128 (s), where: {variant: IS 128}, column: time_us, scale: 1e-6,
     value: 1.75, tolerance: 18%, source: Table 4.1, basis: predicted,
     note: "Worse than halving. NPB 3.4 deals out whole buckets, which gives one of 128 ranks a
       third more keys than the mean."}
  - {quantity: LU on 128 (s), where: {variant: LU 128}, column: time_us, scale: 1e-6,
     value: 55.40, tolerance: 18%, source: Table 4.1, basis: predicted}
  - {quantity: SP on 128 (s), where: {variant: SP 128}, column: time_us, scale: 0.9453125e-6,
     value: 82.80, tolerance: 18%, source: Table 4.1, basis: predicted,
     note: "Run on 121 ranks, and compared in processor-seconds."}
  - {quantity: BT on 128 (s), where: {variant: BT 128}, column: time_us, scale: 0.9453125e-6,
     value: 78.90, tolerance: 18%, source: Table 4.1, basis: predicted,
     note: "Run on 121 ranks, and compared in processor-seconds."}
