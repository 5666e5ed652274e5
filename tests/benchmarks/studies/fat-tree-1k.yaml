# Cut-through traffic on fixed routes.
machine: {base: machines/fat-tree.yaml, topology: {nodes: 1024}}
workload: {kind: traffic, load: 0.3, warmup: 20 us, measure: 800 us}
figures: []
