# Published values are from Oed, "The Cray Research Massively Parallel Processor System CRAY T3D"
# (1993). Matching what a value was fitted to is calibration and not prediction.
description: CRAY T3D (1993), 1,024 processors in pairs on a 3-D torus, with its low-level routines
topology:
  kind: torus                # published
  shape: [8, 8, 8]           # assumed: one of the shapes that give his bisection of 76.8 GB/s
spare_nodes: [0]             # assumed: one, on a router that every shape has
switching: hybrid            # published: small packets fit in a buffer, and large ones span several
link:
  bandwidth: 300 MB/s        # published
links:
  host:
    bandwidth: 172 MB/s      # fitted to the r_inf of COMMS1
router:
  clock: 150 MHz             # published
  delay: 1 cycle             # assumed: two clocks a hop, of which the link takes one
  reply_channels: true       # assumed: two virtual channels for requests and two for replies
  hybrid_buffer: 2 flits     # assumed: it holds a packet of one word, and half of a full one
packet:
  phit: 2 B                  # published, as 300 MB/s at 150 MHz
  flit: 16 B                 # assumed
  header: 20 B               # assumed: a write of four words takes 26 phits
  payload: 32 B              # assumed
barrier_tree:
  arity: 2                   # assumed
  delay: 0.25 us             # assumed: 64 processors then take 3 us, as Hwang et al. give for MPI
host:
  processors: 2              # published
  send_overhead: 0.71 us     # fitted, together with the next, to the start-up times of COMMS1 and 2
  receive_overhead: 0.71 us  # fitted; the even split is assumed
  one_sided_overhead: 0.2 us # fitted loosely: a put or get takes "well below 1 us"
  bus_bandwidth: 250 MB/s    # fitted to the r_inf of COMMS2
  atomic_time: 0.15 us       # assumed: about one access to memory
  block_transfer:
    min_size: 32 KiB         # assumed
    overhead: 180 us         # assumed: a call to the operating system
    processor_bandwidth: 106 MB/s  # assumed: without the engine, the processor moves every word
  nas_speeds:
    ep: 0.865 Mop/s          # fitted, as are all eight, to the 64-processor column of Table 4.1
    mg: 20.86 Mop/s          # fitted
    cg: 4.379 Mop/s          # fitted
    ft: 28.78 Mop/s          # fitted
    is: 0.4458 Mop/s         # fitted
    lu: 22.29 Mop/s          # fitted
    sp: 8.519 Mop/s          # fitted
    bt: 18.41 Mop/s          # fitted
