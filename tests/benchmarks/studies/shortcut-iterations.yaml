# A kernel whose iterations repeat exactly.
machine: machines/fat-tree.yaml
workload: {kind: nas, kernel: cg, class: B}
figures: []
