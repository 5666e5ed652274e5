# Forty points with the same routing tables. tests/benchmarks/releases writes the graph.
machine:
  base: machines/fat-tree.yaml
  topology: {kind: graph, file: random-1024.txt, nodes_per_router: 16}
workload: {kind: ping-pong}
sweep: {workload.size: {from: 1, to: 40, step: 1}}
figures: []
