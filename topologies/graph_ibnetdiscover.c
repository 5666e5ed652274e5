/* Reads the output of ibnetdiscover. A device's line is followed by one for each cabled port:
 *
 *     Switch  36 "S-0002c90200400098"     # "leaf1" base port 0 lid 6 lmc 0
 *     [1]  "H-0002c9030004e938"[2](2c9030004e93a)     # "host1 HCA-1" lid 27 4xQDR
 */
#include "topologies/graph_infiniband.h"

#include <ctype.h>
#include <string.h>

enum { LAST_PORT = 255 };

static const struct {
    const char *word, *id_prefix;
} kinds[] = {
    [FW_IB_SWITCH] = {"Switch", "S-"},
    [FW_IB_ADAPTER] = {"Ca", "H-"},
    [FW_IB_ROUTER] = {"Rt", "R-"},
};

/* Gbit/s of data on one lane: after 8b/10b encoding up to QDR, after 64b/66b for FDR10, FDR and
 * EDR, and after error correction from HDR on. */
static const struct {
    const char *name;
    double rate;
} speeds[] = {{"SDR", 2},  {"DDR", 4},  {"QDR", 8},   {"FDR10", 10}, {"FDR", 14.0625 * 64 / 66},
              {"EDR", 25}, {"HDR", 50}, {"NDR", 100}, {"XDR", 200}};

/* How the lines start that say nothing of the wiring. The last three come with --grouping. */
static const char *const idle_lines[] = {
    "#",       "vendid=", "devid=",   "sysimgguid=", "switchguid=",
    "caguid=", "rtguid=", "Chassis ", "Hostname:",   "Non-Chassis Nodes",
};

/* What follows a device's kind and its number of ports, or NULL. */
static char *after_kind(const char *line, fw_ib_kind *kind) {
    for (*kind = 0; *kind < FW_COUNT_OF(kinds); ++*kind) {
        const char *end = fw_after(line, kinds[*kind].word);
        uint64_t ports = 0;
        if (end && strspn(end, FW_BLANKS) && (end = fw_after_number(fw_skip_blanks(end), &ports)))
            return fw_skip_blanks(end);
    }
    return NULL;
}

bool fw_is_ibnetdiscover_line(const char *line) {
    fw_ib_kind kind = 0;
    const char *rest = after_kind(line, &kind);
    return fw_after(line, "vendid=") || (rest && *rest == '"');
}

/* Each of these takes and returns the rest of a line, which is NULL once a part is wrong. */

static char *take_id(char *text, fw_ib_device *device) {
    char *end = text && *text == '"' ? strchr(++text, '"') : NULL;
    for (device->kind = 0; end && device->kind < FW_COUNT_OF(kinds); device->kind++) {
        if (fw_after(text, kinds[device->kind].id_prefix)) {
            *end = '\0';
            device->id = text;
            return end + 1;
        }
    }
    return NULL;
}

/* "[3]", which a front panel's number and the port's GUID may follow. */
static char *take_port(char *text, uint32_t *port) {
    uint64_t number = 0;
    text = text && *text == '[' ? fw_after_number(text + 1, &number) : NULL;
    if (!text || *text != ']' || number > LAST_PORT)
        return NULL;
    *port = (uint32_t)number;
    return text + strcspn(text, "\"#");
}

/* A description may itself hold quotes. Without one, the id stands in. */
static char *take_description(char *text, fw_ib_device *device) {
    char *start = text ? strchr(text, '"') : NULL;
    char *end = start ? strrchr(start + 1, '"') : NULL;
    device->description = device->id;
    if (!end)
        return text;
    *end = '\0';
    fw_trim(++start);
    if (*start)
        device->description = fw_skip_blanks(start);
    return end + 1;
}

/* Of a word such as 4xEDR, or zero. */
static double bandwidth_of(const char *word) {
    uint64_t lanes = 0;
    const char *speed = fw_after_number(word, &lanes);
    speed = speed ? fw_after(speed, "x") : NULL;
    if (!speed || !(lanes == 1 || lanes == 2 || lanes == 4 || lanes == 8 || lanes == 12))
        return 0;
    for (size_t i = 0; i < FW_COUNT_OF(speeds); i++) {
        const char *end = fw_after(speed, speeds[i].name);
        if (end && !isalnum((unsigned char)*end))
            return (double)lanes * speeds[i].rate * 1e9 / 8;
    }
    return 0;
}

static bool read_port(const fw_source *source, char *line, fw_ib_subnet *subnet) {
    if (subnet->devices.count == 0)
        return fw_source_refuse(source, line,
                                "this port comes before any Switch or Ca line; save the whole "
                                "output of ibnetdiscover");
    fw_ib_port port = {(uint32_t)subnet->devices.count - 1, .at = line};
    char *rest = take_id(take_port(line, &port.number), &port.peer);
    rest = take_description(take_port(rest, &port.peer_number), &port.peer);
    if (!rest)
        return fw_source_refuse(source, line,
                                "cannot read this port; it should start like [1] "
                                "\"S-0002c90200400098\"[7], so check that the file is whole");
    for (; *rest && port.bandwidth == 0; rest = fw_skip_blanks(rest + strcspn(rest, FW_BLANKS)))
        port.bandwidth = bandwidth_of(rest);
    FW_PUSH(source->arena, subnet->ports, port);
    return true;
}

static bool read_line(const fw_source *source, char *line, fw_ib_subnet *subnet, fw_cases *strays) {
    if (line[0] == '[' && isdigit((unsigned char)line[1]))
        return read_port(source, line, subnet);
    fw_ib_device device = {0};
    char *rest = after_kind(line, &device.kind);
    if (rest) {
        if (!take_description(take_id(rest, &device), &device))
            return fw_source_refuse(source, rest,
                                    "expected a device's id, such as \"S-0002c90200400098\"; check "
                                    "that the file is whole");
        FW_PUSH(source->arena, subnet->devices, device);
        return true;
    }
    for (size_t i = 0; i < FW_COUNT_OF(idle_lines); i++)
        if (!*line || fw_after(line, idle_lines[i]))
            return true;
    fw_add_case(strays, line);
    return true;
}

bool fw_read_ibnetdiscover(fw_source *source, const fw_graph_params *params, fw_draft *draft) {
    fw_ib_subnet subnet = {0};
    fw_cases strays = {0};
    for (char *line; (line = fw_source_line(source));)
        if (!read_line(source, line, &subnet, &strays))
            return false;
    fw_source_report(source, strays, "skipped a line that describes no device or port",
                     "if it is an error from ibnetdiscover, part of the network may be missing");
    return fw_ib_make_draft(&subnet, params, draft);
}
