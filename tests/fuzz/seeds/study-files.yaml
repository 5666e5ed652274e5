title: Every kind of file
machine:
  base: site.yaml
  topology: {kind: graph, file: edges}
  cables: [{between: [a, b], latency: 1.5 us}]
workload: {kind: trace, file: trace, placement: file, placement_file: nodes}
sweep: {fidelity: [flit, flow]}
