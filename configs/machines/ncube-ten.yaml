# Published values are from Hayes, Mudge, Stout, Colley and Palmer, "Architecture of a Hypercube
# Supercomputer" (1986). The fitted ones were tuned on about 350 us + 2 us a byte between
# neighbours, a figure quoted from Gustafson, Montry and Benner (1988), so matching that is
# calibration and not prediction.
description: NCUBE/ten (1986), 1,024 nodes on a hypercube, with the VERTEX kernel
topology:
  kind: hypercube             # published
  dimensions: 10              # published
switching: store-and-forward  # published
link:
  bandwidth: 1 MB/s           # published, as "about"
links:
  host:
    bandwidth: unlimited      # published: the channels are on the processor's own chip
router:
  clock: 10 MHz               # published
packet:
  phit: 1 B                   # assumed: the links are bit-serial, and count bytes
  flit: 64 B                  # assumed; whole packets are stored, so it changes no time
  payload: 512 B              # published
host:
  speed: 0.3 Mflop/s          # published as the peak in double precision
  channels: 11                # published
  message_limit: 64 KiB       # published
  send_overhead: 175 us       # fitted, together with the next, to the 350 us
  receive_overhead: 175 us    # fitted; the even split is assumed
  copy_bandwidth: 2 MB/s      # fitted to the 2 us a byte, of which the link takes one
  forwarding:
    by: processor             # published: VERTEX stores and forwards at each node on the way
    overhead: 175 us          # assumed: as much as at either end; the channels move the bytes
    max_inputs: 9             # published
  buffer:
    size: 20 KiB              # published: the heap
    when_full: wait           # assumed
collectives:
  broadcast: multicast        # published: one DMA operation feeds any set of channels
io:
  - name: host-board          # published; a system has one to eight
    nodes: 128                # published: a channel to each node of a subcube
    bandwidth: 1 MB/s         # published
    total_bandwidth: 90 MB/s  # published
