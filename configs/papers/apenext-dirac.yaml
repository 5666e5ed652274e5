# The Dirac operator on one lattice, spread over more and more nodes until each has 2x2x2 sites in
# space. The paper's 56% is for "the maximum number of processors", with no lattice named. The
# lattice, the 1,320 operations and 96 B for each site, and the lack of overlap are assumed.
title: 'apeNEXT: efficiency of the Dirac operator'
paper: 'Sokolov, "Implementation of MPI for apeNEXT"'
machine: apenext
workload: {kind: halo, lattice: [16, 16, 16, 32], site_size: 96 B, site_flops: 1320}
sweep:
  variants:
    - {name: 8 nodes, machine.topology.shape: [2, 2, 2], workload.grid: [2, 2, 2, 1]}
    - {name: 64 nodes, machine.topology.shape: [4, 4, 4], workload.grid: [4, 4, 4, 1]}
    - {name: 512 nodes, machine.topology.shape: [8, 8, 8], workload.grid: [8, 8, 8, 1]}
figures:
  - {x: variant, y: efficiency}
expect:
  - quantity: efficiency on the most nodes
    column: efficiency
    where: {variant: 512 nodes}
    value: 0.56
    source: section 2.6
    basis: predicted
    note: Not judged. So much is assumed that agreement would prove little, and only the network takes time from the arithmetic here.
