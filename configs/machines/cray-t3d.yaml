description: CRAY T3D (1993), 512 nodes of two processors on a 3-D torus, with its low-level routines
topology: {kind: torus, shape: [8, 8, 8]}
switching: wormhole
link: {bandwidth: 300 MB/s}
links: {host: {bandwidth: 172 MB/s}}
router: {clock: 150 MHz, delay: 1 cycles, virtual_channels: 4, buffer: 4 flits}
packet: {phit: 2 B, flit: 16 B, header: 20 B, payload: 32 B}
host: {processors: 2, bus_bandwidth: 188 MB/s, send_overhead: 0.65 us, receive_overhead: 0.65 us}
