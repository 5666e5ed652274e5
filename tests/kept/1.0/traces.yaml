machine: site.yaml
workload: {kind: trace, file: solver.trace}
sweep:
  workload.file: [solver.trace, pair.ti, pair.goal]
figures: []
expect:
  - {column: p2p_bytes, value: 4096, tolerance: 0, source: The files' own sends, basis: input}
