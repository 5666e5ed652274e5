# Published values are from Sokolov, "Implementation of MPI for apeNEXT". It gives no latency, and
# nothing here is fitted.
description: apeNEXT (2003), 4,096 nodes on a 3-D torus for lattice QCD, which reach only their neighbours
topology:
  kind: torus                 # published
  shape: [16, 16, 16]         # assumed; the 4,096 nodes are published
reach: homogeneous-shifts     # published
mpi_lacks: [communicators, non-blocking, synchronous-sends, characters, logical-operations, most-collectives] # published
switching: cut-through        # assumed
link:
  bandwidth: 200 MB/s         # published, as a byte in each clock
  efficiency: 0.75            # published, as "about"
  latency: 10 cycles          # assumed
router:
  clock: 200 MHz              # published
packet:
  flit: 16 B                  # published: a word
  payload: 1 KiB              # published: 64 words
host:
  channels: 3                 # published: three links at once
  message_limit: 1 KiB        # published: 64 words
  split_messages: true        # published: the library sends longer arrays
  send_overhead: 20 cycles    # assumed, for each piece
  receive_overhead: 20 cycles # assumed
  speed: 1.6 Gflop/s          # assumed: a complex multiply and add in each clock
  combine_bandwidth: 1.6 GB/s # assumed: a number in each clock
  buffer:
    buffered_send: true       # published: every send is buffered
collectives:
  barrier: chain              # assumed: an algorithm in which only neighbours talk
  broadcast: chain            # assumed
  reduce: chain               # assumed
  allreduce: chain            # assumed
