machine: site.yaml
workload: ring
sweep:
  fidelity: [flit, flow]
  variants:
    - {name: ring, workload.size: 1 KiB}
    - {name: ping-pong, workload: {kind: ping-pong, size: 8, between: [0, 5]}}
    - {name: comms1, workload: {kind: comms1, sizes: {from: 8 B, to: 128 KiB, factor: 8}}}
    - {name: comms2, workload: {kind: comms2, counting: genesis}}
    - {name: shift, workload: {kind: shift, offset: 3, placement_file: ranks.txt}}
    - {name: collective, workload: {kind: collective, operation: alltoall, algorithm: bruck, ranks: 6}}
    - {name: nas, workload: {kind: nas, kernel: cg, class: S, ranks: 4, iterations: 1}}
    - {name: jobs, workload: {kind: jobs, jobs: [{kind: halo, ranks: 8, size: 1 KiB}, {kind: synch1, ranks: 4}]}}
figures: []
