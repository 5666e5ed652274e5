# The time to pass one 32-bit word round a ring falls with the size of the message, as its start-up
# time is shared among more words.
title: tcomm on two built-in machines
workload: {kind: ring, ranks: 16}
sweep:
  machine: [ncube-ten, cray-t3d]
  workload.size: {from: 4 B, to: 64 KiB, factor: 4}
figures:
  - {x: workload.size, y: tcomm_us, log_x: true, log_y: true}
