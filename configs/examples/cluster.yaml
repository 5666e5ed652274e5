# A machine of your own. Its numbers are made up: put yours in their place. What stands under
# `machine:` can also be kept in a file, and named there instead.
title: Packet size on a 16-node cluster
machine:
  topology: {kind: switch, nodes: 16}
  switching: cut-through
  link: {bandwidth: 100 Gbit/s, latency: 15 ns}
  router: {delay: 120 ns}
  packet: {flit: 64 B, header: 64 B}
  host:
    send_overhead: 400 ns       # the processor's time for each message
    receive_overhead: 400 ns
    bus_bandwidth: 16 GB/s      # shared by both directions
workload:
  kind: comms1                  # ping-pong at many sizes, with Hockney's model fitted
  sizes: {from: 8 B, to: 2 MiB, factor: 4}
sweep:
  machine.packet.payload: [256 B, 1 KiB, 4 KiB]
