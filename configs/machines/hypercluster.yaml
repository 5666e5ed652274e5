# Published values are from Blech, Quealy and Cole, "A Message Passing Kernel for the Hypercluster
# Parallel Processing Test Bed" (1989). It gives no time for any one step. The control processors'
# rate was fitted to the 300 KB/s at which its Figure 3 levels off, so matching that is calibration.
description: NASA's Hypercluster (1989), four shared-memory nodes joined by control processors
topology:
  kind: hypercube             # published
  dimensions: 2               # published: the prototype
switching: store-and-forward  # published
link:
  bandwidth: 5 MB/s           # assumed: 16 bits to the dual-ported memory in four clocks of 10 MHz
links:
  host:
    bandwidth: unlimited      # published: the control processors are on the node's bus
packet:
  phit: 2 B                   # published: a 16-bit bus interface
  flit: 16 B                  # assumed; whole segments are stored, so it changes no time
  header: 16 B                # published
  payload: 512 B              # published
host:
  processors: 2               # assumed: a node may have any number
  channels: 3                 # assumed: one for each link, and one within the node
  bus_bandwidth: 10 MB/s      # assumed
  message_limit: 64 KiB       # published
  send_overhead: 40 us        # assumed
  receive_overhead: 40 us     # assumed
  forwarding:
    by: control-processor     # published
    overhead: 60 us           # assumed, and small enough to lead the iPSC and NCUBE below 512 B
    bandwidth: 0.743 MB/s     # fitted to the 300 KB/s
  buffer:
    size: 128 KiB             # published
    slot: 528 B               # published
    messages: 256             # assumed: the queue has "a number" of slots
    when_full: overflow       # published
    bandwidth: 4 MB/s         # assumed
    buffered_send: false      # published as the programmer's choice
    direct_receive: false     # published as the programmer's choice
collectives:
  broadcast: multicast        # published: the control processors follow a spanning tree
io:
  - name: front-end           # published; it is node 4 of the prototype
    bandwidth: 300 KB/s       # assumed: what a link sustains, as its link is built like theirs
