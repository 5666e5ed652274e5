# Hybrid switching, from hosts whose bus is shared.
machine: machines/torus-with-bus.yaml
workload: {kind: collective, operation: alltoall, ranks: 128, size: 2 KiB}
figures: []
