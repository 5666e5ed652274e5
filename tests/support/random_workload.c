/* The rules for small workloads. Those that depend on the machine are made in random_study.c. */
#include "tests/support/random_study.h"

const grammar_rule workload_rules[] = {
    {"placement", "<40%placement: <packed|round-robin|random|random|gray-code|sub-torus|subcube>, >"
                  "<15%ranks_per_node: 1, >"},
    {"placed_alone", "<60%ranks: $all_ranks, >$placement"},
    {"placed_beside_others", "ranks: <1|2|2|4>, $placement"},
    {"repeats", "<30%repeats: <2..3>, >"},
    {"transfer", "transfer: <send|send|put|get>, "},
    {"pair", "between: $two_nodes, $repeats"},
    {"sizes", "sizes: [<0..8> B, <9..300> B, <301..4000> B], "},
    {"partners", "<random-permutation|bit-complement|tornado|neighbor|shift|shift, offset: <1..5>|"
                 "<transpose|bit-reverse|shuffle>>"},

    {"messages", "send: [$message<80%$message><60%$message$message$message>]"},
    {"message", "{from: $endpoint, to: $endpoint, size: $size, <50%at: $long_time>}, "},
    {"spread", "<next-group|nearest-neighbor|diagonal|asymmetric|matrix, matrix: $matrix_file>"},
    {"matrix_text", "<50%from,to,weight\n>$flow<80%$flow><50%$flow$flow$flow>"},
    {"flow", "$node,$node,<1..99>\n"},
    {"exchange", "<80%pattern: <uniform|hotspot, hotspots: [$node]|$partners|$partners|$spread>, >"
                 "<20%packet_size: $packet_size, ><25%reply_size: $packet_size, >"},
    {"packets", "$exchange<20%burst_length: <2..4>, >"},
    {"waiting", "<20%max_outstanding: <1..8>, ><20%reply_delay: $time, >"},
    {"batch_class", "{$exchange $in_class <50%share: <1..9>>}, "},
    {"batch", "$exchange $waiting packets: <1..60>, <30%classes: [$batch_class$batch_class]>"},
    {"load", "load: <0.0<1..9>|0.<1..9>|0.<1..3>|1>, "},
    {"class_by_share", "{$packets $in_class <50%share: <1..9>>}, "},
    {"class_by_load", "{$packets $in_class $load}, "},
    {"traffic", "$packets $waiting <$load|$load classes: "
                "[$class_by_share$class_by_share<50%$class_by_share>], |"
                "$load|classes: [$class_by_load$class_by_load], >"
                "measure: <1..20> us, <70%warmup: $long_time>"},
    {"ping_pong", "size: $size, $pair"},
    {"comms1", "$sizes $pair <30%fit: ordinary, >"},
    {"comms2", "$comms1 <30%counting: genesis>"},
    {"comms3", "$sizes $placed $repeats"},
    {"stream", "size: $size, window: <1..20>, $transfer <30%directions: both, >$pair"},
    {"ring", "size: $size, $placed $repeats"},
    {"shift", "size: $size, offset: <1..5>, $transfer $placed $repeats"},
    {"permutation", "pattern: $partners, size: $size, $repeats"},
    {"halo", "<size: $size, <50%dimensions: <1..4>, >|lattice: [12, 24], site_size: <1..99> B, "
             "site_flops: <0..99>, >compute: $long_time, overlap: $flag, periodic: $flag, "
             "$transfer $placed $repeats"},
    {"collective", "operation: <$operation|$forced|$forced>, size: $vector, <30%root: 1, >"
                   "<30%compute: $long_time, >$placed $repeats"},
    {"synch1", "<60%algorithm: $barrier_by, >$placed $repeats"},
    {"atomics", "operation: <fetch-and-increment|swap>, iterations: <1..40>, work: $time, "
                "<30%words: 2, ><70%pause: <50..900> ns, >$placed"},
    {"io", "<from: disk|to: disk|from: host, to: disk|from: disk, to: ranks>, size: $size, "
           "window: <1..6>, $placed $repeats"},
    {"nas", "kernel: <ep|<mg|cg|ft|is|lu|sp|bt>, iterations: 1|<mg|cg|lu|sp|bt>, iterations: 1>, "
            "<20%compute: false, ><70%ranks: <1|4|4>, >$placement"},
    {"training",
     "layers: <1|2|4|6>, hidden: <1..24>, sequence: <1..16>, vocabulary: <0..50>, "
     "<50%pipeline_parallel: <1|2>, ><30%experts: 4, expert_parallel: <1|2>, >"
     "sharding: <none|optimiser|parameters>, overlap: $flag, ranks: <1|2|4|4>, $placement"},
    {"trace", "file: $trace_file, <20%compute: false, >$placement"},
    {"program", "file: <sum|shift|jacobi, args: [120, 1]>, $placed"},
    {"jobs", "jobs: [$job, $job<20%, $job>]"},

    /* Only a long vector is cut into chunks. */
    {"vector", "<$size|$size|<60000..400000> B>"},
    {"forced", "<barrier, algorithm: $barrier_by|broadcast, algorithm: $broadcast_by|"
               "reduce, algorithm: $reduce_by|allreduce, algorithm: $allreduce_by|"
               "<gather|scatter>, algorithm: <linear|binomial-tree>|"
               "allgather, algorithm: $allgather_by|alltoall, algorithm: $alltoall_by|"
               "reduce-scatter, algorithm: $reduce_scatter_by>"},
    {"any_by", "<binomial-tree|linear|dimension-by-dimension|node-aware|chain>"},
    {"fan_by", "<binary-tree|k-nomial-tree>"},
    {"ring_by", "<ring|parallel-rings>"},
    {"for_all_by", "<recursive-doubling|double-binary-tree|$in_switch>"},
    {"barrier_by", "<$any_by|$any_by|dissemination|$for_all_by>"},
    {"broadcast_by", "<$any_by|$any_by|$fan_by|recursive-doubling|$ring_by|multicast>"},
    {"reduce_by", "<$any_by|$any_by|$fan_by|rabenseifner|$ring_by>"},
    {"allreduce_by", "<$any_by|$for_all_by|$for_all_by|rabenseifner|$ring_by>"},
    {"allgather_by", "<recursive-doubling|bruck|$ring_by|$ring_by|pairwise|dimension-by-dimension|"
                     "node-aware|neighbour-exchange>"},
    {"reduce_scatter_by", "<recursive-halving|$ring_by|$ring_by|pairwise|dimension-by-dimension>"},
    {"alltoall_by", "<bruck|pairwise|linear|shuffled|dimension-by-dimension>"},

    /* No step relies on buffering, so none can leave the ranks waiting. */
    {"trace_text", "<$own_trace|$own_trace|$own_trace|$simgrid_trace|$goal_trace>"},
    {"own_trace", "ranks $trace_ranks\nrepeat <1..2>\n$step$step$step\nend\n$step"},
    {"step", "<irecv <-1|any> tag=1\n<isend|issend|send|ssend|bsend> +1 $size tag=1\nwait|"
             "isend -1 $size request=a\nisend -1 $size\ntest a\nrecv +1\nrecv +1\nwait|"
             "<put|get|iput|iget> +1 $size|compute <<1..999> ns|<1..9999> flop>|sleep <1..999> ns|"
             "rank 0\ncompute <1..9> us\nrank all|<barrier|eureka>|"
             "i<allreduce|broadcast|allgather> $size request=c\n<50%ibarrier\n>"
             "<70%compute <1..9999> ns\n><40%allreduce $size\n>wait|"
             "broadcast $size algorithm=$broadcast_by|"
             "<reduce|allreduce|scan|exscan|gather|scatter|allgather|reduce-scatter> $size|"
             "<alltoall|gatherv|scatterv|allgatherv|alltoallv> <0..300>>\n"},
    {"simgrid_trace", "0 init\n1 init\n0 compute <1..9999>\n0 send 1 0 <0..999> 6\n1 recv 0 0 999\n"
                      "0 barrier\n1 barrier\n0 finalize\n1 finalize\n"},
    {"goal_trace", "num_ranks 2\nrank 0 {\na: send <1..999>b to 1 tag 0\nb: calc <1..999>\n"
                   "c: recv 999b from 1 tag 0\n<50%a requires b\n>}\n"
                   "rank 1 {\na: recv 999b from 0 tag 0\nb: send <1..999>b to 0 tag 0\n"
                   "<50%b <requires|irequires> a\n>}\n"},
    {0},
};
