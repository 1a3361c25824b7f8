/* Counts by source file, and how lcov wants them written. The format is in geninfo(1). */
#ifndef COVERAGE_TRACEFILE_H
#define COVERAGE_TRACEFILE_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#define EACH_NODE(node, tree)                                                                      \
    for (GTreeNode * (node) = g_tree_node_first(tree); (node); (node) = g_tree_node_next(node))

typedef struct {
    uint64_t runs, jumps;
} Count;

typedef struct {
    uint64_t runs;      /* over all programs */
    uint64_t most_runs; /* of an instruction in the program at hand */
    GArray *branches;   /* of Count */
} Line;

typedef struct {
    uint32_t line; /* where it is declared; 0 once it is found to have no code */
    uint64_t calls;
} Function;

typedef struct {
    GTree *lines, *functions;
} Source;

int tree_by_text(const void *a, const void *b, void *context);
int tree_by_number(const void *a, const void *b, void *context);

/* Of Source, by path. */
GTree *tracefile_new(void);
/* These two add it if it is new. */
Source *tracefile_source(GTree *sources, const char *path);
Line *source_line(Source *source, uint32_t number);
/* The calls of copies of one function add up. */
void source_add_function(Source *source, const char *given_name, uint32_t line, uint64_t calls);

/* First makes functions agree with their lines. False if there is no line at all. */
bool tracefile_write(GTree *sources, FILE *out);

#endif
