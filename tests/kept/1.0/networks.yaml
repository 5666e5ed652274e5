machine:
  topology: {kind: switch, nodes: 4}
  link: {bandwidth: 1 GB/s, latency: 10 ns}
workload: {kind: collective, operation: allreduce, size: 256 B}
sweep:
  machine.topology:
    - {kind: hypercube, dimensions: 3}
    - {kind: mesh, shape: [2, 3]}
    - {kind: fat-tree, nodes: 12, radix: 6, taper: 2}
    - {kind: dragonfly, nodes_per_router: 1, routers_per_group: 2, global_links: 1, groups: 3}
    - {kind: graph, file: topology.conf, parallel_links: 2}
    - {kind: graph, file: pair.anynet}
    - {kind: multi-cluster, clusters: [myrinet-cluster, site.yaml]}
figures: []
