# This is a plan, for 'flitwise plan'. 'flitwise list plan' gives all of its keys.
title: A network for 1,024 GPUs, at illustrative prices
machine: dgx-h100             # or the file that 'flitwise calibrate' makes from your nccl-tests logs
nodes: 128                    # of 8 GPUs, with an adapter each
radix: 64
nodes_per_rack: 4
topologies: [fat-tree]        # each with rails and without
tapers: [1, 3, 7]
planes: [1]                   # add 8 for a separate tree on each rail
routings: {fat_tree: [ecmp, adaptive]}
conditions: {packed: 1, random: 1, neighbours: 0, faults: 0}
spot_check_flits: 2e6
prices:                       # illustrative, and nobody's quotation: put in your own
  node: 250000
  switch: 20000
  adapter: 1000
  short_cable: 150
  long_cable: 800
jobs:
  - name: 39 billion parameters
    workload:                 # on all the GPUs; the rest of the parallelism is over the data
      kind: training
      layers: 48
      hidden: 8192
      sequence: 2048
      vocabulary: 51200
      tensor_parallel: 8
      pipeline_parallel: 2
