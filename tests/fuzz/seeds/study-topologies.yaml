machine: {link: {bandwidth: 1 GB/s}, faults: {links: [], random_routers: 0}}
workload: {kind: shift, size: 1 KiB, ranks: 2, placement: random}
sweep:
  machine.topology:
    - {kind: dragonfly, nodes_per_router: 1, routers_per_group: 2, global_links: 1}
    - {kind: k-ary-n-tree, arity: 2, levels: 2}
    - {kind: torus, shape: [3, 2], parallel_links: 2}
