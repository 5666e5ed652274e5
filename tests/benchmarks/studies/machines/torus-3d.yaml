# A torus of accelerators, each with its router on the chip. All values are assumed.
topology:
  kind: torus
  shape: [4, 4, 4]
switching: cut-through
link:
  bandwidth: 45 GB/s
  latency: 400 ns
links:
  host:
    bandwidth: unlimited
    latency: 0 ns
router:
  delay: 100 ns
packet:
  phit: 64 B
  flit: 512 B
  header: 0 B
  payload: 4 KiB
host:
  processors: 1
  channels: 6
  send_overhead: 200 ns
  receive_overhead: 200 ns
  speed: 100 Tflop/s
  combine_bandwidth: 400 GB/s
