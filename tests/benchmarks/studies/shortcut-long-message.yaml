# A message whose packets repeat exactly.
machine: machines/torus-with-bus.yaml
workload: {kind: ping-pong, size: 16 MiB}
figures: []
