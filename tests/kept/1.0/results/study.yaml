title: A lone packet on a line
version: 1.0.0
machine:
  description: auto
  topology:
    kind: graph
    file: line.edges
    format: auto
    disconnected: refuse
    parallel_links: auto
    multihomed: auto
    rates: file
    nodes_per_router: 1
    one_way: false
    weights: refuse
  routing: auto
  switching: store-and-forward
  packet:
    flit: 4 B
    phit: auto
    header: 0 B
    payload: 64 B
  router:
    clock: 1 GHz
    delay: 3 cycles
    routing_delay: 0 ns
    credit_delay: 0 ns
    release_delay: 0 ns
    virtual_channels: auto
    reply_channels: false
    buffer: auto
    hybrid_buffer: auto
    arbitration: round-robin
    wait_for_tail_credit: false
    blind_allocation: false
    instant_source_credits: false
    sink_credits: false
    detour_threshold: auto
  link:
    bandwidth: 1 GB/s
    latency: 2 ns
    efficiency: 1
    buffer: auto
  links:
    host:
      bandwidth: auto
      latency: auto
      buffer: auto
    local:
      bandwidth: auto
      latency: auto
      buffer: auto
    global:
      bandwidth: auto
      latency: auto
      buffer: auto
  cables: []
  spare_nodes: []
  faults:
    links: []
    routers: []
    nodes: []
    random_links: 0
    random_routers: 0
  host:
    processors: 1
    channels: 1
    send_overhead: 0 ns
    receive_overhead: 0 ns
    copy_bandwidth: unlimited
    bus_bandwidth: unlimited
    message_limit: auto
    split_messages: false
    regimes: []
    eager_limit: auto
    unexpected_bandwidth: unlimited
    one_sided_overhead: auto
    block_transfer:
      min_size: auto
      overhead: 0 ns
      processor_bandwidth: unlimited
    atomic_time: 0 ns
    buffer:
      size: auto
      slot: auto
      messages: auto
      when_full: overflow
      bandwidth: unlimited
      buffered_send: false
      direct_receive: false
    forwarding:
      by: router
      overhead: 0 ns
      bandwidth: unlimited
      max_inputs: auto
    shared_memory:
      bandwidth: auto
      total_bandwidth: unlimited
      latency: 0 ns
      send_overhead: auto
      receive_overhead: auto
    byte_order: little-endian
    conversion: sender
    conversion_bandwidth: unlimited
    poll_time: 0 ns
    poll_priority: 1
    speed: unlimited
    nas_speeds:
      ep: auto
      mg: auto
      cg: auto
      ft: auto
      is: auto
      lu: auto
      sp: auto
      bt: auto
    combine_bandwidth: unlimited
  collectives:
    barrier: []
    broadcast: []
    reduce: []
    allreduce: []
    gather: []
    scatter: []
    allgather: []
    reduce_scatter: []
    alltoall: []
    alltoallv: []
    eureka: []
  barrier_tree:
    delay: auto
    arity: 2
  io: []
  reach: any
  mpi_lacks: []
  allow_deadlock: false
  gateway: 0
workload:
  kind: messages
  send:
  - {from: 0, to: 4, size: 64 B, at: 0 ns}
fidelity: flit
seed: 1
replications: 1
files:
- {name: line.edges, copy: input-1.txt}
sweep:
  machine.switching: [store-and-forward, cut-through, wormhole]
record:
  flits: false
  ranks: false
  packet:
    from: auto
    message: 0
    index: 0
  start: 0 ns
  end: auto
  max_rows: 20000
figures:
- {kind: auto, x: machine.switching, y: time_us, value: auto, series: [], title: auto, name: auto, log_x: false, log_y: false}
paper: auto
expect:
- {column: time_us, where: {machine.switching: store-and-forward}, value: 0.411, tolerance: 0, source: The timing rules, basis: predicted}
- {column: time_us, where: {machine.switching: [cut-through, wormhole]}, value: 0.111, tolerance: 0, source: The timing rules, basis: predicted}
