/* The parameter tables of `machine.host`. `flitwise list` shows the keys in this order. */
#include "model/host/settings.h"

#include "model/fabric/fabric.h"

#include <math.h>

static const fw_param regime_rows[] = {
    {FW_KEY(fw_regime, min_size, SIZE, NULL), .min = 1, .max = FW_MOST_BYTES,
     .help = "The size of the shortest message that has this regime's costs."},
    {FW_KEY(fw_regime, send_overhead, TIME, "auto"), .max = FW_LONGEST,
     .help = "The processor's time to send a message of this regime. Auto is that of shorter "
             "messages."},
    {FW_KEY(fw_regime, receive_overhead, TIME, "auto"), .max = FW_LONGEST,
     .help = "The processor's time to receive a message of this regime. Auto is that of shorter "
             "messages."},
    {FW_KEY(fw_regime, copy_bandwidth, RATE, "auto"), .min = 1, .max = INFINITY,
     .help = "The rate at which the processor copies a message of this regime. Auto is that of "
             "shorter messages."},
    {FW_KEY(fw_regime, latency, TIME, "auto"), .max = FW_LONGEST,
     .help = "The delay of a message of this regime that occupies no processor or link. Auto is "
             "that of shorter messages."},
    {FW_KEY(fw_regime, latency_bandwidth, RATE, "auto"), .min = 1, .max = INFINITY,
     .help = "A message of this regime is delayed by its size over this rate as well. Auto is that "
             "of shorter messages."},
    {FW_KEY(fw_regime, sustained_bandwidth, RATE, "auto"), .min = 1, .max = INFINITY,
     .help = "The rate that an adapter sustains over successive messages of this regime. A lone "
             "message is not slowed. Auto is that of shorter messages, and at first no limit."},
    {0},
};

static const fw_param adapter_rows[] = {
    {FW_KEY(fw_adapter_settings, message_rate, NUMBER, "auto"), .min = 1, .max = 1e12,
     .help = "The most messages that one adapter starts in a second, such as 100e6. Auto is no "
             "limit."},
    {FW_KEY(fw_adapter_settings, per_rank, COUNT, "auto"), .min = 1, .max = FW_MOST_HOST_CHANNELS,
     .help = "The number of adapters that a rank sends on in turn, from its nearest on. Auto is "
             "channels over processors, and at least one."},
    {FW_KEY(fw_adapter_settings, stripe_size, SIZE, "auto"), .min = FW_MOST_HOST_CHANNELS,
     .max = FW_MOST_BYTES,
     .help = "The shortest message that is striped: split evenly over all its rank's adapters. "
             "Auto is none."},
    {FW_KEY(fw_adapter_settings, interleave, COUNT, "1"), .min = 1, .max = 64,
     .help = "The most messages that one host channel sends at once, a packet of each in turn."},
    {0},
};

static const fw_param memory_regime_rows[] = {
    {FW_KEY(fw_memory_regime, min_size, SIZE, NULL), .min = 1, .max = FW_MOST_BYTES,
     .help = "The size of the shortest message within a node that has this regime's costs."},
    {FW_KEY(fw_memory_regime, send_overhead, TIME, "auto"), .max = FW_LONGEST,
     .help = "The processor's time to send a message of this regime within its node. Auto is that "
             "of shorter messages."},
    {FW_KEY(fw_memory_regime, receive_overhead, TIME, "auto"), .max = FW_LONGEST,
     .help = "The processor's time to receive a message of this regime from its node. Auto is "
             "that of shorter messages."},
    {FW_KEY(fw_memory_regime, bandwidth, RATE, "auto"), .min = 1, .max = INFINITY,
     .help = "The rate of one rank's messages of this regime. Auto is that of shorter messages."},
    {FW_KEY(fw_memory_regime, total_bandwidth, RATE, "auto"), .min = 1, .max = INFINITY,
     .help = "The rate of all the node's ranks together, for messages of this regime. Auto is "
             "that of shorter messages."},
    {0},
};

static const fw_param memory_rows[] = {
    {FW_KEY(fw_shared_memory, bandwidth, RATE, "auto"), .min = 1, .max = INFINITY,
     .help = "The rate at which one rank's messages go through shared memory. Auto is no shared "
             "memory: they go through the node's router."},
    {FW_KEY(fw_shared_memory, total_bandwidth, RATE, "unlimited"), .min = 1, .max = INFINITY,
     .help = "The rate of shared memory for all the node's ranks together."},
    {FW_KEY(fw_shared_memory, receive_bandwidth, RATE, "unlimited"), .min = 1, .max = INFINITY,
     .help = "The rate at which one rank takes in messages from all the others of its node. For a "
             "switch, such as NVSwitch, it equals `bandwidth`."},
    {FW_KEY(fw_shared_memory, latency, TIME, "0 ns"), .max = FW_LONGEST,
     .help =
         "The time from when a message has been copied through shared memory until it arrives."},
    {FW_KEY(fw_shared_memory, send_overhead, TIME, "auto"), .max = FW_LONGEST,
     .help = "The processor's time to send a message through shared memory. Auto is "
             "host.send_overhead."},
    {FW_KEY(fw_shared_memory, receive_overhead, TIME, "auto"), .max = FW_LONGEST,
     .help = "The processor's time to receive a message through shared memory. Auto is "
             "host.receive_overhead."},
    {FW_KEY(fw_shared_memory, regimes, GROUP, "[]"),
     FW_GROUP_OF(memory_regime_rows, fw_memory_regime), .most = 64,
     .help = "Other overheads and rates for longer messages within a node, listed by rising "
             "size."},
    {0},
};

static const fw_param forwarding_rows[] = {
    {FW_KEY(fw_forwarding, by, CHOICE, "router"),
     .choices = (const char *const[]){"router", "processor", "control-processor", NULL},
     .help = "What passes packets on: the routers alone, the first processor of each node on the "
             "way, or a control processor at each end of every link."},
    {FW_KEY(fw_forwarding, overhead, TIME, "0 ns"), .max = FW_LONGEST,
     .help = "The time that a processor or control processor takes to forward a packet."},
    {FW_KEY(fw_forwarding, bandwidth, RATE, "unlimited"), .min = 1, .max = INFINITY,
     .help =
         "The rate at which a forwarding processor copies each packet, on top of its overhead."},
    {FW_KEY(fw_forwarding, max_inputs, COUNT, "auto"), .min = 1, .max = FW_MOST_LINKS,
     .help = "The most packets that can enter a node at once. One more overruns, and is sent "
             "again. Auto is no limit."},
    {0},
};

static const fw_param buffer_rows[] = {
    {FW_KEY(fw_message_buffer, size, SIZE, "auto"), .max = FW_MOST_BYTES,
     .help = "The size of each processor's message buffer. Auto is no limit."},
    {FW_KEY(fw_message_buffer, slot, SIZE, "auto"), .min = 1, .max = 0x1p30,
     .help =
         "The room that each packet takes in the message buffer. Auto is the size of its data."},
    {FW_KEY(fw_message_buffer, messages, COUNT, "auto"), .max = UINT32_MAX,
     .help = "The most messages that the buffer's queue holds. Auto is no limit."},
    {FW_KEY(fw_message_buffer, when_full, CHOICE, "overflow"),
     .choices = (const char *const[]){"overflow", "wait", NULL},
     .help = "What a full message buffer does: it ends the run with the status `overflow`, or has "
             "the message wait at its sender for its receive."},
    {FW_KEY(fw_message_buffer, bandwidth, RATE, "unlimited"), .min = 1, .max = INFINITY,
     .help = "The rate at which the processor copies into and out of the message buffer."},
    {FW_KEY(fw_message_buffer, buffered_send, FLAG, "false"),
     .help = "A send copies its message into the sender's buffer, and is then complete."},
    {FW_KEY(fw_message_buffer, direct_receive, FLAG, "false"),
     .help = "A message goes straight to its variable, and takes neither the receiver's buffer nor "
             "its time."},
    {0},
};

static const fw_param block_transfer_rows[] = {
    {FW_KEY(fw_block_transfer, min_size, SIZE, "auto"), .max = FW_MOST_BYTES,
     .help = "The shortest put or get that the block transfer engine does. Auto is no engine."},
    {FW_KEY(fw_block_transfer, overhead, TIME, "0 ns"), .max = FW_LONGEST,
     .help = "The processor's time to start the block transfer engine, in place of "
             "one_sided_overhead."},
    {FW_KEY(fw_block_transfer, processor_bandwidth, RATE, "unlimited"), .min = 1, .max = INFINITY,
     .help = "The rate at which the processor drives a put or a get that the block transfer engine "
             "does not do. It is busy while the bytes travel."},
    {0},
};

#define KERNEL(name, index)                                                                        \
    .key = (name), .kind = FW_PARAM_SPEED, .offset = (index) * sizeof(double), .fallback = "auto", \
    .min = 1, .max = INFINITY,                                                                     \
    .help = "One processor's speed on this NAS kernel. Auto is host.speed."

static const fw_param kernel_rows[] = {
    {KERNEL("ep", FW_EP)}, {KERNEL("mg", FW_MG)}, {KERNEL("cg", FW_CG)},
    {KERNEL("ft", FW_FT)}, {KERNEL("is", FW_IS)}, {KERNEL("lu", FW_LU)},
    {KERNEL("sp", FW_SP)}, {KERNEL("bt", FW_BT)}, {0}};

static const fw_param host_rows[] = {
    {FW_KEY(fw_host_settings, processors, COUNT, "1"), .min = 1, .max = 1024,
     .help = "The number of processors on each node. They share its bus and its channels."},
    {FW_KEY(fw_host_settings, channels, COUNT, "1"), .min = 1, .max = FW_MOST_HOST_CHANNELS,
     .help = "The number of links each way between a node and the network. On a network of "
             "switches each is an adapter, and takes a port."},
    {FW_KEY(fw_host_settings, adapter, GROUP, "{}"), FW_GROUP_OF(adapter_rows, fw_adapter_settings),
     .help = "How ranks use their node's adapters."},
    {FW_KEY(fw_host_settings, send_overhead, TIME, "0 ns"), .max = FW_LONGEST,
     .help = "The processor's time for each message that it sends."},
    {FW_KEY(fw_host_settings, receive_overhead, TIME, "0 ns"), .max = FW_LONGEST,
     .help = "The processor's time for each message that it receives."},
    {FW_KEY(fw_host_settings, copy_bandwidth, RATE, "unlimited"), .min = 1, .max = INFINITY,
     .help = "The processor copies each message at this rate, before sending it and again after "
             "receiving it."},
    {FW_KEY(fw_host_settings, latency, TIME, "0 ns"), .max = FW_LONGEST,
     .help = "A delay of each message that crosses the network. It occupies no processor or link, "
             "so the delays of several messages overlap."},
    {FW_KEY(fw_host_settings, latency_bandwidth, RATE, "unlimited"), .min = 1, .max = INFINITY,
     .help = "Each message is delayed by its size over this rate, on top of host.latency. This "
             "does not limit the rate of a stream."},
    {FW_KEY(fw_host_settings, bus_bandwidth, RATE, "unlimited"), .min = 1, .max = INFINITY,
     .help = "The rate of the bus, which all that enters and leaves a node shares. Time on the bus "
             "overlaps with time on the link."},
    {FW_KEY(fw_host_settings, message_limit, SIZE, "auto"), .max = FW_MOST_BYTES,
     .help = "The largest message that the machine takes. Auto is 1 PiB."},
    {FW_KEY(fw_host_settings, split_messages, FLAG, "false"),
     .help = "A message longer than message_limit goes in pieces, and is not refused."},
    {FW_KEY(fw_host_settings, regimes, GROUP, "[]"), FW_GROUP_OF(regime_rows, fw_regime),
     .most = 64,
     .help =
         "Other overheads, copy rates and latencies for longer messages, listed by rising size."},
    {FW_KEY(fw_host_settings, eager_limit, SIZE, "auto"), .max = FW_MOST_BYTES,
     .help = "The longest message that is sent at once. A longer one waits for its receive, which "
             "takes a handshake. Auto is no limit."},
    {FW_KEY(fw_host_settings, unexpected_bandwidth, RATE, "unlimited"), .min = 1, .max = INFINITY,
     .help =
         "A message that arrives before its receive is posted is copied once more, at this rate."},
    {FW_KEY(fw_host_settings, one_sided_overhead, TIME, "auto"), .max = FW_LONGEST,
     .help = "The processor's time for a put or a get. Auto is that for a send."},
    {FW_KEY(fw_host_settings, block_transfer, GROUP, "{}"),
     FW_GROUP_OF(block_transfer_rows, fw_block_transfer),
     .help = "An engine that does long puts and gets while the processor goes on."},
    {FW_KEY(fw_host_settings, atomic_time, TIME, "0 ns"), .max = FW_LONGEST,
     .help = "The time that a rank's memory takes to serve one fetch-and-increment or swap."},
    {FW_KEY(fw_host_settings, buffer, GROUP, "{}"), FW_GROUP_OF(buffer_rows, fw_message_buffer),
     .help = "Where each processor keeps messages until it has received them."},
    {FW_KEY(fw_host_settings, forwarding, GROUP, "{}"), FW_GROUP_OF(forwarding_rows, fw_forwarding),
     .help = "Store-and-forward in software, packet by packet."},
    {FW_KEY(fw_host_settings, shared_memory, GROUP, "{}"),
     FW_GROUP_OF(memory_rows, fw_shared_memory),
     .help = "How the ranks of one node reach each other."},
    {FW_KEY(fw_host_settings, byte_order, CHOICE, "little-endian"),
     .choices = (const char *const[]){"little-endian", "big-endian", NULL},
     .help = "The byte order of a cluster's processors. Data for a cluster with the other order is "
             "converted."},
    {FW_KEY(fw_host_settings, conversion, CHOICE, "sender"),
     .choices = (const char *const[]){"sender", "both-ends", NULL},
     .help = "Between clusters, the sender converts data if the byte orders differ; or both ends "
             "always do, as with XDR."},
    {FW_KEY(fw_host_settings, conversion_bandwidth, RATE, "unlimited"), .min = 1, .max = INFINITY,
     .help = "A processor converts what goes between clusters at this rate."},
    {FW_KEY(fw_host_settings, poll_time, TIME, "0 ns"), .max = FW_LONGEST,
     .help = "The time that a gateway takes to look once for a message on this network."},
    {FW_KEY(fw_host_settings, poll_priority, COUNT, "1"), .min = 1, .max = 1e6,
     .help =
         "How often a gateway polls this network, relative to the priority of its other network."},
    {FW_KEY(fw_host_settings, speed, SPEED, "unlimited"), .min = 1, .max = INFINITY,
     .help = "The speed that one processor sustains, such as 2 Gflop/s."},
    {FW_KEY(fw_host_settings, node_speed, SPEED, "unlimited"), .min = 1, .max = INFINITY,
     .help = "The speed that a whole node sustains, shared equally by its processors. It is used "
             "unless host.speed is given."},
    {FW_KEY(fw_host_settings, nas_speeds, GROUP, "{}"),
     FW_GROUP_OF(kernel_rows, double[FW_KERNELS]),
     .help = "The speed that one processor sustains on each NAS kernel, in the kernel's own "
             "operations."},
    {FW_KEY(fw_host_settings, combine_bandwidth, RATE, "unlimited"), .min = 1, .max = INFINITY,
     .help = "In a reduction, the processor combines what it receives at this rate."},
    {0},
};

const fw_params fw_host_params = {.rows = host_rows, .size = sizeof(fw_host_settings)};
