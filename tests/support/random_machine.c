/* The rules for small machines. Those that depend on the network are made in random_study.c. */
#include "tests/support/random_study.h"

const grammar_rule extreme_rules[] = {
    {"time", "<0 ns|1 ps|1 ns|<1..999> ps|<1..999> ns|<1..99> us|<1..99> ms|<1..99999> s>"},
    {"rate", "<1..999> <B|kB|MB|GB|GB|TB|TB>/s"},
    {"size", "<0 B|1 B|<1..999> <B|B|KiB|MiB|GiB|TiB>>"},
    {"packet", "<flit: 1 B, |flit: 64 B, phit: 1 B, |flit: 4 KiB, |><40%header: <1..2000> B, >"
               "payload: <1 B|<1..99> B|<1..99> KiB>"},
    {"mesh", "shape: [<1..2><50%, 1><50%, <1..2>, 1, <1..2>><30%, <5..40>>]"},
    {"switch", "nodes: <1|2|<3..70>>"},
    {"fat_tree", "nodes: <1..40>, radix: <2..40>, <50%taper: <1..5>, ><50%levels: <1..3>>"},
    {"failed_links", "<70%random_links: <1..9>, >"},
    {"repeats", "<50%repeats: <1..9>, >"},
    {0},
};

const grammar_rule machine_rules[] = {
    {"time", "<0 ns|1 ns|<1..999> ps|<1..40> ns|<1..300> ns|<1..4> cycles>"},
    {"long_time", "<$time|$time|<1..20> us>"},
    {"rate", "<1 GB/s|16 GB/s|<1..30> GB/s|<100..999> MB/s>"},
    {"size", "<0|1|8|<1..300>|<1..300>|256|1024|<1..5000>> B"},
    {"flag", "<true|false>"},

    {"hypercube", "dimensions: <1..5>"},
    {"mesh", "shape: <[<2..9>]<20%, nodes_per_router: 2>|[<2..5>, <1..5>]<20%, nodes_per_router: "
             "[<1..2>, <1..2>]>|[<1..3>, <2..3>, <2..4>]>"},
    {"torus", "$mesh, <20%one_way: true, ><20%parallel_links: <2..3>>"},
    {"hyperx", "$mesh, <30%parallel_links: <2..3>>"},
    {"express_mesh", "shape: [4, <4|6>]<20%, nodes_per_router: [2, 1]>"},
    {"switch", "nodes: <2..16>"},
    {"fat_tree", "nodes: <2..32>, radix: <6..12>, <30%taper: <1.5|2|3>, ><20%levels: <2..3>, >"
                 "<20%planes: 2, ><60%rails: true>"},
    {"k_ary_n_tree", "<arity: <2..5>, levels: <1..2>|arity: <2..3>, levels: 3>"},
    {"dragonfly", "nodes_per_router: <1..2>, routers_per_group: <1..4>, global_links: <1..2>, "
                  "<30%groups: <2..3>>"},
    {"dragonfly_plus", "leaves_per_group: <1..3>, <50%spines_per_group: <1..3>, >nodes_per_router: "
                       "<1..2>, global_links: <1..2>, <30%groups: 2>"},
    {"slim_fly", "q: <3|3|4>, nodes_per_router: 1"},
    {"polar_fly", "<q: 2|q: <2..4>, nodes_per_router: 1>"},
    {"graph", "file: $graph_file, $graph_keys"},
    {"multi_cluster", "clusters: [$clusters]"},

    {"network", "topology: $topology,\n  <85%routing: $routing, >"
                "link: {bandwidth: $rate, <70%latency: $time, ><10%efficiency: 0.<5..9>>},\n  "},
    {"between_gateways", "$fabric host: {$protocol <30%conversion: both-ends, >"
                         "<50%conversion_bandwidth: $rate>}, $software"},
    {"cluster", "$fabric $with_cables $faults host: {$protocol $processors "
                "<30%byte_order: big-endian>},\n  "},
    {"whole_machine", "$fabric $with_cables $faults host: {$protocol $processors},\n  $software "
                      "$with_io <2%reach: <neighbours|homogeneous-shifts>, >"},

    {"fabric",
     "switching: <wormhole|cut-through|store-and-forward|hybrid>, <70%packet: {$packet}, >"
     "\n  <$safe_router|$safe_router|$safe_router|$safe_router|$safe_router|$risky_router>, "
     "\n  <30%links: {<50%host: {<bandwidth: unlimited|$wire>}, >"
     "<50%local: {$wire}, ><50%global: {$wire}>}, >"},
    {"safe_router", "router: {$delays <50%$allocation> <50%$crossbar> $lanes}"},
    {"risky_router",
     "allow_deadlock: true, router: {$delays $allocation <50%$crossbar> virtual_channels: <1..2>}"},
    {"packet", "<flit: 16 B, <40%phit: <2|4|8> B, >|flit: <4..40> B, |><40%header: <1..40> B, >"
               "payload: <16|32|64|64|256|<8..200>> B"},
    {"delays", "<20%clock: <100..2000> MHz, ><60%delay: $time, ><25%routing_delay: $time, >"
               "<25%credit_delay: $time, ><15%release_delay: $time, >"},
    {"allocation", "<50%arbitration: <oldest-first|round-robin-by-output>, >"
                   "<20%wait_for_tail_credit: true, ><20%blind_allocation: true, >"
                   "<25%vc_allocator: separable-<input|output>-first, >"
                   "<15%vc_iterations: <2..4>, >"
                   "<20%source_waits_for_room: true, >"
                   "<20%instant_source_credits: true, ><20%sink_credits: true, >"
                   "<15%sink_keeps_channel: true, ><50%local_detours: true, >"
                   "<20%detour_threshold: <0..20> flits, ><20%detour_candidates: <2..4>, >"},
    {"crossbar", "<40%switch_allocator: <separable-output-first|wavefront|maximum-size>, >"
                 "<30%switch_iterations: <2..4>, ><40%virtual_output_queues: true, >"
                 "<40%internal_speedup: <1.2|1.5|2|16>, ><25%input_speedup: <2..4>, >"
                 "<25%output_speedup: <2..4>, ><25%output_buffer: <0..40> flits, >"
                 "<30%shared_buffer: <1..60> flits, ><25%hold_switch: true, >"
                 "<25%transit_first: true, ><30%starvation_limit: <1..9>, >"},
    /* Unequal classes are refused at flow fidelity, if a workload uses both. */
    {"traffic_classes", "traffic_classes: [{name: bulk, <40%weight: <2..9>>}, "
                        "{name: urgent, <40%priority: 1>}], "},
    {"lanes", "<|||virtual_channels: <4..9>, |reply_channels: true, <30%virtual_channels: 16, >|"
              "$traffic_classes<30%reply_channels: true, ><30%virtual_channels: 16, >>"
              "<25%buffer: <<1..8>|<16..80>|<64..80>> flits, ><20%hybrid_buffer: <1..20> flits>"},
    {"wire", "<60%bandwidth: $rate, ><60%latency: $long_time, ><10%buffer: <1..99> flits>"},
    {"cable_keys", "<15%cables: [{between: $neighbours, $wire}], >"},

    {"faults", "<25%faults: {$with_failed_links <30%nodes: [$node], >"
               "<15%<routers: [$router]|random_routers: 1>>}, <40%spare_nodes: [$home, $home], >>"},
    {"failed_links", "<70%<links: [$neighbours]|links: [{between: $neighbours, count: 1}]|"
                     "random_links: <1..2>>, >"},

    {"protocol", "<50%send_overhead: $long_time, ><50%receive_overhead: $long_time, >"
                 "$adapters <20%bus_bandwidth: $rate, ><20%copy_bandwidth: $rate, >"
                 "<30%eager_limit: $size, ><15%unexpected_bandwidth: $rate, >"
                 "<15%regimes: [{min_size: <1..600> B, send_overhead: $time, "
                 "<30%sustained_bandwidth: $rate, ><40%latency: $time, ><30%latency_bandwidth: "
                 "$rate, ><50%copy_bandwidth: $rate>}], >"
                 "<15%latency: $long_time, ><10%latency_bandwidth: $rate, >"
                 "<15%message_limit: <200..2000> B, <90%split_messages: true, >>"
                 "<15%poll_time: $time, poll_priority: <1..9>, >"},
    {"adapters", "<<30%adapter: {$adapter}, >|<30%adapter: {$adapter}, >|"
                 "channels: <2..4>, <70%adapter: {$adapter $spreading}, >>"},
    {"adapter", "<60%interleave: <2..8>, ><40%message_rate: <1..999>e<3|5|6>, >"},
    {"spreading", "<50%per_rank: <1|2|2>, ><50%stripe_size: <64..999> B>"},
    {"memory", "shared_memory: {bandwidth: $rate, latency: $time, <50%total_bandwidth: $rate, >"
               "<40%receive_bandwidth: $rate, ><30%send_overhead: $time, receive_overhead: $time, >"
               "<40%regimes: [{min_size: <1..200> B, $memory_regime}"
               "<50%, {min_size: <201..2000> B, $memory_regime}>]>}, "},
    {"memory_regime", "<60%bandwidth: $rate, ><40%total_bandwidth: $rate, >"
                      "<40%send_overhead: $time, ><40%receive_overhead: $time>"},
    {"processors",
     "$node_ranks"
     "<50%speed: <1..50> Gflop/s, ><10%nas_speeds: {cg: 1 Gflop/s}, ><20%combine_bandwidth: $rate, "
     ">"
     "<20%one_sided_overhead: $time, ><30%atomic_time: $time, >"
     "<20%block_transfer: {<70%min_size: $size, >overhead: $time, <70%processor_bandwidth: "
     "$rate>}, >"
     "<25%buffer: {$buffer}, ><25%$with_software>"},
    {"buffer", "<60%size: <<0..4000> B|<1..200> KiB>, ><30%slot: <256..600> B, >"
               "<30%messages: <0..40>, ><70%when_full: wait, ><40%bandwidth: $rate, >"
               "<30%buffered_send: true, ><20%direct_receive: true>"},
    {"forwarding", "forwarding: {by: <processor|control-processor>, <80%overhead: $long_time, >"
                   "<40%bandwidth: $rate, ><30%max_inputs: <1..3>>}, "},

    {"software", "<20%barrier_tree: {arity: <2..4>, delay: $time}, >"
                 "<60%collectives: {<40%$algorithms>$library $switches}, >"},
    {"algorithms", "<50%barrier: $barrier_by, ><50%broadcast: $broadcast_by, >"
                   "<50%alltoall: $alltoall_by, ><50%allgather: $allgather_by, >"
                   "<30%reduce: $reduce_by, ><30%reduce_scatter: $reduce_scatter_by, >"
                   "allreduce: [{algorithm: $allreduce_by, max_size: $size}, "
                   "{algorithm: $allreduce_by, max_ranks: <1..16>}], "},
    {"library", "<|library: open-mpi, |library: nccl, $nccl|library: nccl, $nccl>"
                "<30%overhead: $long_time, ><30%block_overhead: $time, >"
                "<30%staging: [{operation: allreduce, max_size: $size, $staging}, "
                "{operation: $operation, $staging}], >"},
    {"staging", "<70%overhead: $time, ><70%bandwidth: $rate>"},
    {"nccl", "<30%protocol: <ll|ll128|simple>, >"
             "<60%protocols: {<70%ll: {$step_costs}, ><70%ll128: {$step_costs}, >"
             "<70%simple: {$step_costs}>}, >"},
    {"step_costs",
     "<50%efficiency: <1|0.<1..9>>, ><70%node_latency: $time, ><70%network_latency: $long_time>"},
    {"reduction", "delay: $long_time, <50%efficiency: 0.<1..9>>"},
    {"devices", "io: [{name: disk, $device}, {name: host, $device}], "},
    {"device", "bandwidth: $rate, <50%count: <1..3>, ><60%nodes: <1..9>, ><30%first_node: $node, >"
               "<30%total_bandwidth: $rate, ><50%latency: $long_time, >"
               "<30%send_overhead: $time, receive_overhead: $time>"},

    {"record", "<70%flits: true, ><70%ranks: true, ><40%packet: {from: $node, message: <0..2>}, >"
               "<30%start: <0..999> ns, end: <1..9> us, >max_rows: <1|50|2000>"},
    {0},
};
