# The two nodes on which Sokolov, "Implementation of MPI for apeNEXT", ran his benchmarks.
description: The two-node prototype of apeNEXT, at 120 MHz
base: apenext                 # published
topology:
  shape: [2]                  # published
link:
  bandwidth: 120 MB/s         # published
router:
  clock: 120 MHz              # published
host:
  speed: 0.96 Gflop/s         # assumed to follow the clock
  combine_bandwidth: 0.96 GB/s  # assumed to follow the clock
