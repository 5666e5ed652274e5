machine: {base: dgx-h100, calibration: {mean_error_percent: 3}}
nodes: 4
radix: 16
topologies: [fat-tree, hyperx, dragonfly-plus]
tapers: 1
planes: [1, 2]
routings: {fat_tree: [ecmp, random]}
reduction: {delay: 2 us}
prices: {node: 1000, reduction: 10}
jobs:
  - {workload: {kind: training, ranks: 16, pipeline_parallel: 2}}
