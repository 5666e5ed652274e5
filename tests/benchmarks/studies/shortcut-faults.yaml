# Routing tables for a large network with faults, of which one route is used.
machine: {base: machines/fat-tree.yaml, topology: {nodes: 40960}, faults: {random_links: 10}}
workload: {kind: ping-pong, between: [0, 4000]}
figures: []
