# Cut-through traffic with detours, on 4,096 nodes.
machine:
  base: machines/dragonfly.yaml
  topology: {nodes_per_router: 16, routers_per_group: 16, global_links: 8, groups: 16}
  routing: ugal
workload: {kind: traffic, load: 0.15, warmup: 8 us, measure: 80 us}
figures: []
