# The fitted values were tuned on about 90 Mbit/s and 110 to 130 us, from the cluster benchmarks of
# Ames Laboratory, so matching those is calibration and not prediction.
description: 16 workstations on one Fast Ethernet switch (1999), with TCP
topology:
  kind: switch                # assumed
  nodes: 16                   # assumed
switching: store-and-forward  # assumed
link:
  bandwidth: 100 Mbit/s       # published: it is Fast Ethernet
packet:
  phit: 1 B                   # assumed
  flit: 256 B                 # assumed; whole frames are stored, so it changes no time
  header: 78 B                # assumed: TCP, IP, and Ethernet with its preamble and gap
  payload: 1460 B             # assumed
host:
  send_overhead: 53 us        # fitted, together with the next, to 120 us
  receive_overhead: 53 us     # fitted; the even split is assumed
  copy_bandwidth: 430 MB/s    # fitted to the 90 Mbit/s
  poll_time: 20 us            # assumed: a system call
  speed: 30 Mflop/s           # assumed
