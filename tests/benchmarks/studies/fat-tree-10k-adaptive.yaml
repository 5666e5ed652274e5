# Cut-through traffic with adaptive routing, on a network that outgrows the cache.
machine: {base: machines/fat-tree.yaml, topology: {nodes: 10240}, routing: adaptive}
workload: {kind: traffic, load: 0.3, warmup: 2 us, measure: 20 us}
figures: []
