# Published values are from Cray Research's brochure "The CRAY Y-MP EL Supercomputer System" (1991).
# It gives rates, and no measured time. The processors are all on node 0, so two of them are
# `between: [0, 0]`. Nodes 1 and 2 are the HIPPI channels, and 3 to 18 the VME subsystems.
description: CRAY Y-MP EL (1991), four processors sharing memory, with HIPPI and VME channels
topology:
  kind: switch                # published: one node, so no message takes the switch
  nodes: 1                    # published
link:
  bandwidth: 1.05 GB/s        # published: a processor's path to memory
router:
  clock: 33.333 MHz           # published, as 30 ns
host:
  processors: 4               # published
  speed: 133 Mflop/s          # published as the peak
  send_overhead: 20 us        # assumed for a message-passing library
  receive_overhead: 20 us     # assumed
  one_sided_overhead: 10 cycles  # assumed: starting a vector load or store
  shared_memory:
    bandwidth: 1.05 GB/s      # published
    total_bandwidth: 4.2 GB/s # published
    latency: 70 ns            # published as the time of the memory chips
  buffer:
    bandwidth: 1.05 GB/s      # assumed: the receiver copies a message out at the memory's rate
io:
  - name: hippi               # published
    count: 2                  # assumed
    bandwidth: 100 MB/s       # published
  - name: vme                 # published
    count: 16                 # published as the most
    bandwidth: 40 MB/s        # published
    total_bandwidth: 40 MB/s  # assumed: a bus, shared by both directions
