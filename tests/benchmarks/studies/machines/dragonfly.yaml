# A dragonfly of 200 Gbit/s links. All values are assumed.
topology:
  kind: dragonfly
  nodes_per_router: 4
  routers_per_group: 8
  global_links: 3
  groups: 4
switching: cut-through
link:
  bandwidth: 200 Gbit/s
  latency: 15 ns
links:
  host:
    latency: 100 ns
  global:
    latency: 150 ns
router:
  delay: 350 ns
packet:
  phit: 32 B
  flit: 512 B
  header: 64 B
  payload: 4 KiB
host:
  processors: 1
  send_overhead: 650 ns
  receive_overhead: 650 ns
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
