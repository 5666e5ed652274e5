# The same 16 flits of storage on each link, shared among more and more virtual channels.
title: Virtual channels at fixed storage
machine:
  topology: {kind: mesh, shape: [4, 4]}
  link: {bandwidth: 16 GB/s}
  packet: {payload: 16 flits}
workload:
  kind: traffic
  load: auto                   # finds each curve's knee, and puts most points near it
sweep:
  paired:                      # these two move together
    machine.router.virtual_channels: [1, 2, 4]
    machine.router.buffer: [16 flits, 8 flits, 4 flits]
