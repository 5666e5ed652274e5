machine: {topology: {kind: hypercube, dimensions: 2}, link: {bandwidth: 1 GB/s}}
workload: {kind: collective, operation: allreduce}
sweep: {workload.size: [8, 64]}
expect:
  - {column: time_us, where: {workload.size: 8}, value: 1, tolerance: 5%, source: a, basis: input}
  - {column: time_us, trend: rising, along: workload.size, source: a, basis: predicted}
  - {column: time_us, relative_to: {workload.size: 8}, at_least: 1, scale: 2, source: a, basis: fitted}
