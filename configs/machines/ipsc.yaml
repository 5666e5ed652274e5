# The Intel iPSC/1, as a yardstick for the Hypercluster. Its times come from 862 us + 1.8 us a byte,
# a figure attributed to Dunigan that could not be checked against its source. So they are all
# assumptions, and nothing is scored against them.
description: Intel iPSC/1 (1985), 128 nodes on a hypercube, from unverified figures
topology:
  kind: hypercube             # published by Hayes et al., "Architecture of a Hypercube Supercomputer"
  dimensions: 7               # published there too
switching: store-and-forward  # assumed
link:
  bandwidth: 10 Mbit/s        # assumed
links:
  host:
    bandwidth: unlimited      # assumed
packet:
  phit: 1 B                   # assumed
  flit: 64 B                  # assumed; whole packets are stored, so it changes no time
  payload: 1 KiB              # assumed
host:
  channels: 7                 # assumed: one for each link
  send_overhead: 431 us       # assumed: half of the 862 us
  receive_overhead: 431 us    # assumed
  copy_bandwidth: 2 MB/s      # assumed: what the link leaves of the 1.8 us a byte, half at each end
  forwarding:
    by: processor             # assumed
    overhead: 431 us          # assumed
