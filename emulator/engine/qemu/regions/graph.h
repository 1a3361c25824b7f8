/* The blocks of the region that is being built, and how likely each is to run.
 *
 * Flags are left as expressions across blocks, so a block is made once for each way in which they
 * can stand at its start, and for each chain of calls that leads to it. */
#ifndef ENGINE_QEMU_REGIONS_GRAPH_H
#define ENGINE_QEMU_REGIONS_GRAPH_H

#include "emulator/engine/qemu/regions/values.h"

enum { MOST_NODES = 128, DEEPEST_CALL = 4 };

typedef enum { UNTESTED, PASSED, FAILED } Outcome; /* of an IT block's condition */

typedef struct {
    uint32_t pc, it_state, outcome, depth;
    uint32_t returns[DEEPEST_CALL];
    Flags flags;
} Point;

/* Where a block starts. It is an exit unless it gets built. */
typedef struct {
    Point point;
    TCGLabel *label;
    double chance; /* that a run from the entry comes here */
    double priority;
    uint32_t heat;
    bool is_built, has_stored;
} Node;

typedef struct {
    Node nodes[MOST_NODES]; /* the first is the entry */
    uint32_t node_count;
    bool has_loop;
    bool may_have_stored; /* also where a node says that it has not */
} Graph;

extern Graph graph;

/* Or has been one. */
static inline bool is_breakpoint(uint32_t pc)
{
    return *hook_mark(pc) & HOOK_MARK_STARTS_BLOCK;
}

void graph_start(Point entry, uint32_t heat);
/* Which that share of the runs of `from` take. The result is where it leads. */
Node *graph_add_edge(const Node *from, bool has_stored, Point point, double share, uint32_t heat);
/* Of those that have run and are not yet built; or NULL. */
Node *graph_likeliest(void);
bool graph_has_too_many_versions(const Point *point);

#endif
