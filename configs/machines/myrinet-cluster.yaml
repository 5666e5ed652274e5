# Published values are from the BIP pages of ENS Lyon (1999). The fitted ones were tuned on the
# 4.3 us, 1005 Mbit/s and half rate at 4,096 B given there, so matching those is calibration and
# not prediction. No single start-up time gives all three, hence the two regimes.
description: 16 PCs on one Myrinet switch (1999), with the BIP protocol
topology:
  kind: switch                  # assumed
  nodes: 16                     # assumed
switching: wormhole             # assumed
link:
  bandwidth: 1.28 Gbit/s        # published
router:
  delay: 100 ns                 # assumed
packet:
  phit: 1 B                     # assumed
  flit: 64 B                    # assumed
  header: 8 B                   # assumed
  payload: 4 KiB                # assumed
host:
  send_overhead: 2.07 us        # fitted, together with the next, to the 4.3 us
  receive_overhead: 2.07 us     # fitted; the even split is assumed
  copy_bandwidth: 50 MB/s       # assumed: the processor itself moves a short message
  bus_bandwidth: 1005 Mbit/s    # fitted to the 1005 Mbit/s
  regimes:
    - min_size: 256 B           # assumed
      send_overhead: 16.2 us    # fitted, together with the next, to the half rate at 4,096 B
      receive_overhead: 16.2 us # fitted; the even split is assumed
      copy_bandwidth: unlimited # assumed: the interface fetches a long one
  poll_time: 0.5 us             # assumed: reading a flag on the interface
  speed: 40 Mflop/s             # assumed
