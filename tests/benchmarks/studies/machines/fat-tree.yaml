# A fat tree of 400 Gbit/s links. All values are assumed.
topology:
  kind: fat-tree
  nodes: 128
  radix: 64
switching: cut-through
link:
  bandwidth: 400 Gbit/s
  latency: 50 ns
links:
  host:
    latency: 100 ns
router:
  delay: 130 ns
packet:
  phit: 32 B
  flit: 512 B
  header: 32 B
  payload: 4 KiB
host:
  processors: 1
  send_overhead: 350 ns
  receive_overhead: 350 ns
  eager_limit: 16 KiB
  unexpected_bandwidth: 10 GB/s
  shared_memory:
    bandwidth: 10 GB/s
    total_bandwidth: 100 GB/s
    latency: 100 ns
    send_overhead: 50 ns
    receive_overhead: 50 ns
  speed: 100 Gflop/s
  combine_bandwidth: 10 GB/s
