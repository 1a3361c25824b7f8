#include "emulator/engine/qemu/regions/graph.h"

enum { MOST_VERSIONS = 3 }; /* of one block; then its flags are computed on the way in */

Graph graph;

void graph_start(Point entry, uint32_t heat)
{
    graph.nodes[0] = (Node){entry, gen_new_label(), .chance = 1, .priority = 1, .heat = heat};
    graph.node_count = 1;
    graph.has_loop = graph.may_have_stored = false;
}

Node *graph_add_edge(const Node *from, bool has_stored, Point point, double share, uint32_t heat)
{
    /* A breakpoint at the entry must be met each time. */
    Node *node = graph.nodes + is_breakpoint(graph.nodes->point.pc);

    while (node < graph.nodes + graph.node_count &&
           memcmp(&node->point, &point, sizeof point) != 0) {
        node++;
    }
    if (node == graph.nodes + graph.node_count) {
        graph.nodes[graph.node_count++] = (Node){.point = point, .label = gen_new_label()};
    }
    if (node->is_built) {
        graph.has_loop = true;
        graph.may_have_stored |= has_stored && !node->has_stored;
        return node;
    }
    node->has_stored |= has_stored;
    node->heat = MAX(node->heat, heat);
    node->chance += from->chance * share;
    /* What follows a loop is as likely as the loop. */
    node->priority = MAX(node->priority, heat ? from->priority * MAX(share, 0.25) : 0);
    return node;
}

Node *graph_likeliest(void)
{
    Node *best = NULL;

    for (Node *node = graph.nodes; node < graph.nodes + graph.node_count; node++) {
        if (!node->is_built && node->priority > (best ? best->priority : 0)) {
            best = node;
        }
    }
    return best;
}

bool graph_has_too_many_versions(const Point *point)
{
    const Flags assigned = flags_as_assigned();
    uint32_t versions = 0;

    for (const Node *node = graph.nodes; node < graph.nodes + graph.node_count; node++) {
        versions += node->is_built && memcmp(&node->point, point, offsetof(Point, flags)) == 0;
    }
    return versions > MOST_VERSIONS && memcmp(&point->flags, &assigned, sizeof assigned) != 0;
}
