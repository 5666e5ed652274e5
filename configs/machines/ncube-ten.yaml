# Published values are from Hayes, Mudge, Stout, Colley and Palmer, "Architecture of a Hypercube
# Supercomputer" (1986). The fitted ones were tuned on about 350 us + 2 us a byte between
# neighbours, a figure quoted from Gustafson, Montry and Benner (1988), so matching that is
# calibration and not prediction. Forwarding takes no time from the nodes on the way.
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
  channels: 11                # published
  message_limit: 64 KiB       # published
  send_overhead: 175 us       # fitted, together with the next, to the 350 us
  receive_overhead: 175 us    # fitted; the even split is assumed
  copy_bandwidth: 2 MB/s      # fitted to the 2 us a byte, of which the link takes one
