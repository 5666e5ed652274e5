# A torus whose nodes have two processors on a bus. All values are assumed.
topology:
  kind: torus
  shape: [8, 8, 8]
spare_nodes: [0]
switching: hybrid
link:
  bandwidth: 300 MB/s
links:
  host:
    bandwidth: 172 MB/s
router:
  clock: 150 MHz
  delay: 1 cycle
  reply_channels: true
  hybrid_buffer: 2 flits
packet:
  phit: 2 B
  flit: 16 B
  header: 20 B
  payload: 32 B
barrier_tree:
  arity: 2
  delay: 0.25 us
host:
  processors: 2
  send_overhead: 0.71 us
  receive_overhead: 0.71 us
  one_sided_overhead: 0.2 us
  bus_bandwidth: 250 MB/s
  atomic_time: 0.15 us
  block_transfer:
    min_size: 32 KiB
    overhead: 180 us
    processor_bandwidth: 106 MB/s
  nas_speeds:
    ep: 0.865 Mop/s
    mg: 20.8 Mop/s
    cg: 4.286 Mop/s
    ft: 28.04 Mop/s
    is: 0.4394 Mop/s
    lu: 22.27 Mop/s
    sp: 8.503 Mop/s
    bt: 18.39 Mop/s
