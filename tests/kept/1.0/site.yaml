base: infiniband-hdr
description: A machine file on top of a built-in machine
topology: {nodes: 16, radix: 8}
host:
  send_overhead: 200 ns
  regimes:
    - {min_size: 4097 B, send_overhead: 500 ns, copy_bandwidth: unlimited}
links: {host: {bandwidth: 100 Gbit/s}}
