/* The rows of an edge list, as editors, spreadsheets and graph libraries save them. */
#ifndef FW_TOPOLOGIES_GRAPH_ROWS_H
#define FW_TOPOLOGIES_GRAPH_ROWS_H

#include "topologies/graph_source.h"

/* Strings in the source, without quotes. A missing one is empty. */
typedef struct {
    const char *ends[2];
    const char *rest; /* all further columns */
} fw_edge_row;

typedef FW_VECTOR(fw_edge_row) fw_edge_rows;

/* All but comments, empty rows, and the title and header, whose loss it reports. */
bool fw_split_edge_rows(fw_source *source, bool one_way, fw_edge_rows *rows);
/* Takes 7, 007 and 7.0e+00 alike. */
bool fw_is_whole_number(const char *text, uint64_t *number);

#endif
