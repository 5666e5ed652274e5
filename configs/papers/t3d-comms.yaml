# Table 4.2: the Genesis benchmarks between neighbouring nodes. Oed does not say how COMMS2 counted;
# here it counts the bytes of both messages.
title: COMMS1 and COMMS2 on the CRAY T3D
paper: 'Oed, "The Cray Research Massively Parallel Processor System CRAY T3D"'
machine: cray-t3d
sweep:
  workload: [comms1, comms2]
expect:
  - quantity: COMMS1 r_inf (MB/s)
    column: r_inf_MBps
    where: {workload: comms1}
    value: 106
    tolerance: 3%
    source: Table 4.2
    basis: fitted
  - quantity: COMMS1 n_1/2 (B)
    column: n_half_bytes
    where: {workload: comms1}
    value: 161
    tolerance: 3%
    source: Table 4.2
    basis: fitted
  - quantity: COMMS1 t0 (us)
    column: t0_us
    where: {workload: comms1}
    value: 1.5
    tolerance: 3%
    source: Table 4.2
    basis: fitted
  - quantity: COMMS2 r_inf (MB/s)
    column: r_inf_MBps
    where: {workload: comms2}
    value: 188
    tolerance: 5%
    source: Table 4.2
    basis: fitted
  - quantity: COMMS2 n_1/2 (B)
    column: n_half_bytes
    where: {workload: comms2}
    value: 250
    tolerance: 15%
    source: Table 4.2
    basis: fitted
  - quantity: COMMS2 t0 (us)
    column: t0_us
    where: {workload: comms2}
    value: 1.3
    tolerance: 15%
    source: Table 4.2
    basis: fitted
    note: >-
      In the model an exchange starts up as slowly as a single message, so it cannot have both of
      Oed's times. The overheads are set a little under what COMMS1 alone asks for.
