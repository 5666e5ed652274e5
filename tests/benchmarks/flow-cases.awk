# Draws `count` random studies from `seed`, for tests/benchmarks/flow. Each is a line of fields with
# tabs between: topology, routing, router, switching, nodes, workload, size in bytes, and the study.
# Flitwise refuses some. A graph's edges go into a file in the present folder.

# Park and Miller's generator, so that every awk draws the same cases.
function draw() { seed = seed * 48271 % 2147483647; return seed / 2147483647 }
function below(n) { return int(draw() * n) }
function pick(list, separator,    items) {
    return items[1 + below(split(list, items, separator ? separator : " "))]
}
function min(a, b) { return a < b ? a : b }
# Evenly by the logarithm.
function between(low, high) { return int(low * (high / low) ^ draw()) }

function shape(bits, dimensions,    text, own) {
    for (hops = 0; dimensions; dimensions--) {
        own = int(bits / dimensions + 0.99)
        bits -= own
        hops += 2 ^ own / 3
        text = text 2 ^ own (dimensions > 1 ? ", " : "")
    }
    return "shape: [" text "]"
}

function graph(routers,    file, i) {
    file = "graph-" number ".txt"
    for (i = 0; i < routers; i++)
        printf "%d %d\n%d %d\n", i, (i + 1) % routers, i, (i + 2 + below(routers - 3)) % routers >file
    close(file)
    return "file: " file ", nodes_per_router: 2"
}

# Sets `keys`, `routing`, `nodes`, and about how many `hops` a message makes.
function draw_network(    bits, q, h, own) {
    bits = pick("6 6 6 7 7 7 8 8 9 10 11")
    nodes = 2 ^ bits
    hops = 3
    own = "minimal minimal adaptive ugal"
    topology = pick("hypercube mesh torus torus torus express-mesh hyperx switch fat-tree fat-tree " \
        "fat-tree k-ary-n-tree dragonfly dragonfly dragonfly-plus slim-fly polar-fly graph")
    if (topology == "hypercube") {
        keys = "dimensions: " bits
        hops = bits / 2
    } else if (topology ~ /mesh|torus/) {
        keys = shape(bits, topology == "express-mesh" ? 2 : 2 + below(2))
    } else if (topology == "hyperx") {
        keys = shape(bits - 2, 2) ", nodes_per_router: 4"
        hops = 2
    } else if (topology == "switch") {
        keys = "nodes: " (nodes = min(nodes, 128))
    } else if (topology == "fat-tree") {
        keys = "nodes: " nodes ", radix: " pick("16 24 36 64") ", taper: " pick("1 1 2 3")
    } else if (topology == "k-ary-n-tree") {
        keys = "arity: 4, levels: " (h = int(bits / 2))
        nodes = 4 ^ h
    } else if (topology == "dragonfly") {
        h = bits < 8 ? 2 : bits < 10 ? 3 : 4
        keys = "nodes_per_router: " h ", routers_per_group: " 2 * h ", global_links: " h
        nodes = 2 * h * h * (2 * h * h + 1)
    } else if (topology == "dragonfly-plus") {
        keys = "leaves_per_group: " (h = bits < 8 ? 3 : bits < 10 ? 4 : 5)
        nodes = h * h * (h * h + 1)
    } else if (topology == "slim-fly") {
        keys = "q: " (q = bits < 9 ? 5 : 7) ", nodes_per_router: " (h = 2 + below(3))
        nodes = 2 * q * q * h
    } else if (topology == "polar-fly") {
        keys = "q: " (q = bits < 8 ? 5 : bits < 10 ? 7 : 11)
        nodes = (q * q + q + 1) * (q + 1) / 2
    } else {
        keys = graph((nodes = min(nodes, 256)) / 2)
    }
    if (topology ~ /cube|mesh|torus/)
        own = "dimension-order dimension-order dimension-order adaptive adaptive " \
            pick(topology == "mesh" ? "romm o1turn adaptive-o1turn negative-first odd-even" : \
                topology == "torus" ? "romm" : "o1turn")
    if (topology == "hyperx") own = "dimension-order adaptive dal o1turn"
    if (topology ~ /tree/) own = "d-mod-k d-mod-k random adaptive adaptive-d-mod-k"
    if (topology == "graph") own = "shortest-path shortest-path up-down"
    routing = topology == "switch" ? "direct" : below(6) ? pick(own) : \
        pick("valiant ugal ugal-global progressive")
}

function router_keys() {
    router = pick("default default default channels shallow slow pausing speed-up speed-up voq voq " \
        "shared allocator")
    if (router == "channels") return "virtual_channels: 8"
    if (router == "shallow") return "buffer: " (switching == "wormhole" ? 4 : flits) " flits"
    if (router == "slow") return "release_delay: " latency " ns, wait_for_tail_credit: true"
    if (router == "pausing") return "routing_delay: " latency " ns"
    if (router == "speed-up") return pick("internal_speedup: 2|internal_speedup: 1.5|" \
        "output_speedup: 2|internal_speedup: 2, output_buffer: " 32 * flits " flits", "|")
    if (router == "voq") return "virtual_output_queues: true" pick("|, internal_speedup: 2", "|")
    if (router == "shared") return "shared_buffer: " 8 * flits " flits"
    if (router == "allocator") return pick("arbitration: oldest-first|switch_allocator: wavefront|" \
        "vc_allocator: separable-input-first, switch_allocator: separable-output-first", "|")
    return "credit_delay: 0 ns"
}

# Sets `machine`, and what a byte costs the flit engine on each link, in flits.
function draw_machine(    sizes, rate, host) {
    switching = pick("wormhole wormhole wormhole cut-through cut-through cut-through " \
        "store-and-forward hybrid")
    split(pick("16 256 0|16 256 16|64 480 32|256 2048 64|512 4096 32|512 4096 64", "|"), sizes, " ")
    flits = int((sizes[2] + sizes[3] - 1) / sizes[1]) + 1
    cost = (switching == "wormhole" ? flits : 4) / sizes[2]
    rate = pick(sizes[2] < 1000 ? "1 2 10" : "10 25 50")
    latency = pick("5 20 50 100 500")
    adapters = pick("1 1 1 1 2 4")
    processors = below(3) ? adapters : 2 * adapters
    host = "channels: " adapters ", processors: " processors ", speed: 10 Gflop/s"
    if (below(2)) host = host ", send_overhead: 300 ns, receive_overhead: 300 ns"
    if (!below(3)) host = host ", eager_limit: 16 KiB"
    if (!below(5)) host = host ", adapter: {interleave: 4}"
    if (!below(12)) { host = host ", bus_bandwidth: " 1.5 * rate " GB/s"; cost = flits / sizes[2] }
    machine = "{topology: {kind: " topology ", " keys "}, routing: " routing ", switching: " \
        switching ", link: {bandwidth: " rate " GB/s, latency: " latency " ns}, " \
        (below(8) ? "" : "links: {host: {bandwidth: " rate * pick("0.5 2") " GB/s}}, ") \
        "packet: {flit: " sizes[1] " B, payload: " sizes[2] " B, header: " sizes[3] " B" \
        (sizes[1] > 64 ? ", phit: 32 B" : "") "}, router: {delay: " pick("0 20 100") " ns, " \
        router_keys() "}, host: {" host "}}"
}

# The longest message that the flit engine can send so many times in a few seconds.
function most(messages) { return min(4e7 / (messages * cost * (hops + 2)), 2 ^ 26) }
# Half of the sizes are near that, where the fidelities can differ most.
function draw_size(messages,    top) {
    top = most(messages)
    size = top < 8 || messages * (hops + 2) > 6e6 ? 0 : between(below(2) || top < 64 ? 8 : top / 8, top)
    return size
}

function placement() { return below(3) ? "" : ", placement: random" }

function collective(ranks,    operation, whole, steps) {
    operation = pick("allreduce allreduce broadcast reduce alltoall alltoall alltoallv allgather " \
        "reduce-scatter gather scatter")
    whole = operation ~ /reduce$|cast/
    steps = whole ? 4 : operation ~ /^gather|^scatter/ ? 8 : ranks
    workload = operation
    return "{kind: collective, ranks: " ranks ", operation: " operation ", size: " \
        draw_size(ranks * steps) (operation == "allreduce" && ranks < 600 && !below(3) ? \
        ", algorithm: ring" : "") placement() "}"
}

function halo(ranks,    repeats) {
    repeats = pick("2 2 40")
    return "{kind: halo, ranks: " ranks ", dimensions: 3, repeats: " repeats ", size: " \
        draw_size(6 * repeats * ranks) placement() "}"
}

# Messages of all sizes from 8 B up, between random nodes.
function mixed(    count, i, from, text) {
    count = min(nodes * pick("1 2 4"), 1000)
    size = int(most(count / 8))
    for (i = 0; i < count; i++) {
        from = below(nodes)
        text = text (i ? ", " : "") "{from: " from ", to: " (from + 1 + below(nodes - 1)) % nodes \
            ", size: " between(below(2) ? 8 : size / 64, size) "}"
    }
    return "{kind: messages, send: [" text "]}"
}

function kernel(ranks,    name) {
    name = pick("cg mg ft is sp bt lu")
    size = 1 # a kernel has no one size
    workload = name
    return "{kind: nas, kernel: " name ", class: " (cost < 0.02 ? "A" : "W") ", iterations: 2, " \
        "compute: " (below(3) ? "false" : "true") ", ranks: " \
        (ranks >= 256 && name ~ /cg|mg/ ? 256 : 64) placement() "}"
}

function jobs(ranks,    first, larger, second) {
    first = collective(ranks / 2)
    larger = size
    second = halo(ranks / 2)
    workload = "jobs"
    size = larger && size ? (larger > size ? larger : size) : 0
    gsub(/, placement: random/, "", first)
    gsub(/, placement: random/, "", second)
    sub(/}$/, ", placement: random}", first)
    return "{kind: jobs, jobs: [" first ", " second "]}"
}

function draw_workload(    ranks) {
    for (ranks = 1; 2 * ranks <= min(nodes * processors, 2048);) ranks *= 2
    workload = pick("permutation permutation permutation collective collective collective " \
        "collective halo halo mixed mixed nas jobs")
    if (workload == "permutation")
        return "{kind: permutation, size: " draw_size(nodes) ", pattern: " \
            pick("random-permutation random-permutation random-permutation tornado shift" \
            (2 ^ 30 % nodes ? "" : " transpose bit-complement bit-reverse shuffle")) "}"
    if (workload == "collective") return collective(ranks)
    if (workload == "halo") return halo(ranks)
    if (workload == "mixed") return mixed()
    return workload == "nas" ? kernel(ranks) : jobs(ranks)
}

BEGIN {
    OFS = "\t"
    for (i = 0; i < 10; i++) draw()
    for (number = 1; number <= count; number++) {
        draw_network()
        draw_machine()
        text = draw_workload()
        if (size > 0)
            print topology, routing, router, switching, nodes, workload, (size > 1 ? size : ""),
                "{machine: " machine ", workload: " text ", seed: " number "}"
    }
}
