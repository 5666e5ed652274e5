# Published values are from "Multi-protocol Communications and High Speed Networks", on PM2 for
# several clusters. The paper gives mechanisms and priorities, but no rates or times that survive,
# so no absolute time on this machine is a measured one.
description: PM2's multi-cluster (1999), a Myrinet and a Fast Ethernet cluster joined by TCP gateways
topology:
  kind: multi-cluster               # published
  clusters:
    - base: myrinet-cluster         # published
      topology: {nodes: 8}          # assumed
      host:
        poll_priority: 100          # published
    - base: fast-ethernet-cluster   # assumed
      topology: {nodes: 8}          # assumed
      host:
        byte_order: big-endian      # assumed: the paper says only that the orders can differ
        poll_priority: 100          # published
link:
  bandwidth: 10 Mbit/s              # assumed: the paper says only that it is much slower
  latency: 1 ms                     # assumed
packet:
  phit: 1 B                         # assumed
  flit: 256 B                       # assumed
  header: 40 B                      # assumed: TCP and IP
  payload: 1460 B                   # assumed
host:
  send_overhead: 53 us              # assumed: TCP, as in fast-ethernet-cluster
  receive_overhead: 53 us           # assumed
  copy_bandwidth: 430 MB/s          # assumed
  conversion: sender                # published
  conversion_bandwidth: 40 MB/s     # assumed
  poll_time: 20 us                  # assumed: a system call
  poll_priority: 1                  # published
