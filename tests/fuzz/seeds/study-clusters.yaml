machine:
  topology:
    kind: multi-cluster
    clusters:
      - {base: myrinet-cluster, topology: {nodes: 2}, gateway: 1}
      - {topology: {kind: fat-tree, nodes: 4, radix: 4}, link: {bandwidth: 1 GB/s}}
  link: {bandwidth: 10 Mbit/s, latency: 5 ms}
workload:
  kind: jobs
  jobs: [{kind: halo, ranks: 2}, {kind: nas, kernel: ep, class: S, ranks: 4}]
