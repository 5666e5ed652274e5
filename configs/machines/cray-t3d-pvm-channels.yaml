# Oed gives 2 to 10 us for a message on a PVM channel, and no rate. It is taken to copy nothing.
description: CRAY T3D with PVM channels, the fast form of its PVM
base: cray-t3d
host:
  send_overhead: 2.9 us      # fitted, together with the next, to the middle of that range
  receive_overhead: 2.9 us   # fitted; the even split is assumed
