# The early NCUBE/ten that Figure 3 of the Hypercluster's paper shows. Its times come from
# 384 us + 2.6 us a byte, a figure attributed to Dunigan that could not be checked against its
# source. So they are all assumptions, and nothing is scored against them.
description: NCUBE/ten at 8 MHz, from unverified figures
base: ncube-ten               # assumed to differ only in speed
link:
  bandwidth: 0.8 MB/s         # assumed to follow the clock
router:
  clock: 8 MHz                # published by Hayes et al. for the first machines
host:
  speed: 0.24 Mflop/s         # assumed to follow the clock
  send_overhead: 192 us       # assumed: half of the 384 us
  receive_overhead: 192 us    # assumed
  copy_bandwidth: 1.48 MB/s   # assumed: what the link leaves of the 2.6 us a byte, half at each end
  forwarding:
    overhead: 192 us          # assumed
