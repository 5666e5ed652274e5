# Large packets from unlimited host links.
machine: machines/torus-3d.yaml
workload: {kind: collective, operation: alltoall, size: 400 KiB}
figures: []
