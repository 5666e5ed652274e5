# Where a program's time goes. The sweeps of LU pass over the ranks as a wave, so those in the far
# corner start late. Open trace.json in Perfetto to zoom in. The machine's numbers are made up.
title: One iteration of NAS LU on 16 ranks
machine:
  topology: {kind: mesh, shape: [4, 4]}
  link: {bandwidth: 100 MB/s, latency: 100 ns}
  host: {send_overhead: 5 us, receive_overhead: 5 us, speed: 500 Mflop/s}
workload: {kind: nas, kernel: lu, class: S, ranks: 16, iterations: 1}
figures:
  - {kind: timeline}    # turns on record.ranks; record.start and record.end choose a part
  - {kind: ranks}
  - {kind: network}
