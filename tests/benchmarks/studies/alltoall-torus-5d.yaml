# Small packets from unlimited host links, with adaptive routing.
machine: machines/torus-5d.yaml
workload: {kind: collective, operation: alltoall, size: 20 KiB}
figures: []
