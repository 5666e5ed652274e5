# An adaptive torus whose nodes can send on all ten links at once. All values are assumed.
topology:
  kind: torus
  shape: [4, 4, 2, 2, 2]
routing: adaptive
switching: cut-through
link:
  bandwidth: 2 GB/s
  efficiency: 0.95625
  latency: 10 ns
links:
  host:
    bandwidth: unlimited
    latency: 0 ns
router:
  delay: 23 ns
  buffer: 32 flits
packet:
  phit: 4 B
  flit: 136 B
  header: 32 B
  payload: 512 B
host:
  processors: 1
  channels: 10
  send_overhead: 1 us
  receive_overhead: 1 us
  eager_limit: 4 KiB
  unexpected_bandwidth: 3 GB/s
  shared_memory:
    bandwidth: 3 GB/s
    total_bandwidth: 14 GB/s
    latency: 200 ns
    send_overhead: 500 ns
    receive_overhead: 500 ns
  speed: 20 Gflop/s
  combine_bandwidth: 5 GB/s
