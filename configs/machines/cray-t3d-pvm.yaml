# Oed gives 30 to 40 us for a message under native PVM, and no rate.
description: CRAY T3D under native PVM, which packs and unpacks every message
base: cray-t3d
host:
  send_overhead: 17.4 us     # fitted, together with the next, to the middle of that range
  receive_overhead: 17.4 us  # fitted; the even split is assumed
  copy_bandwidth: 192 MB/s   # assumed: packing is as fast as McCalpin's STREAM copy on this machine
