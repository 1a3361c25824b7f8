#include "emulator/experiments/flow/values.h"

#include <string.h>

enum { DEDUCTION_WINDOW = 4096, MOST_SENT_BITS = 1024 };

/* A fair bit differs from the first run in half of the others; the margin covers chance. */
#define BITS_OF_A_DIFFERENCE 2.3
/* A result with this share of its operand's bits is taken to give that operand back. */
#define LOSSLESS_SHARE 0.9

double sample_bits(const Sample *sample, uint32_t runs)
{
    return MIN(__builtin_popcount(sample->varying),
               BITS_OF_A_DIFFERENCE * sample->differences / (runs - 1));
}

static Lane *slot_of(const FlowValues *values, const Sample *sample)
{
    for (uint32_t at = sample->signature * UINT32_C(0x85ebca6b) >> 7;; at++) {
        Lane *slot = &values->table[at & (values->capacity - 1)];
        const Sample *other = flow_sample(values->graph, *slot);

        if (!*slot || (other->signature == sample->signature && other->first == sample->first &&
                       other->differences == sample->differences)) {
            return slot;
        }
    }
}

Lane flow_find(const FlowValues *values, const Sample *sample)
{
    return sample->varying ? *slot_of(values, sample) : 0;
}

static bool node_varies(const FlowValues *values, uint32_t node)
{
    const Lane *of = values->of + (size_t)node * LANES;

    return of[0] | of[1] | of[2] | of[3];
}

static void grow_table(FlowValues *values)
{
    g_autofree Lane *old = values->table;
    const uint32_t capacity = values->capacity;

    values->capacity = MAX(2 * capacity, 1024);
    values->table = g_new0(Lane, values->capacity);
    for (uint32_t i = 0; i < capacity; i++) {
        if (old[i]) {
            *slot_of(values, flow_sample(values->graph, old[i])) = old[i];
        }
    }
}

/* What cannot be matched across runs is a value of its own, if only because it is there. */
static void name_unmatched(FlowValues *values, uint32_t number)
{
    const FlowNode *node = &values->graph->nodes[number];
    const uint32_t varying = flow_site(values->graph, number)->varying;
    const bool is_there = node->kind != NODE_SENT || node_varies(values, node->inputs[0]) ||
                          node_varies(values, node->inputs[1]);

    for (uint32_t lane = 0; is_there && lane < LANES; lane++) {
        values->of[number * LANES + lane] =
            lane == 0 || varying >> 8 * lane & UINT8_MAX ? number * LANES + lane : 0;
    }
}

static bool is_matched(const FlowGraph *graph, uint32_t node)
{
    return graph->nodes[node].kind != NODE_SENT && !flow_site(graph, node)->diverges;
}

FlowValues *flow_values_new(const FlowGraph *graph)
{
    FlowValues *values = g_new(FlowValues, 1);
    const size_t lanes = (size_t)graph->count * LANES;
    uint32_t named = 0;

    *values = (FlowValues){graph, g_new0(Lane, lanes), g_malloc0(lanes),
                           .needed_until = g_new0(uint32_t, lanes)};
    grow_table(values);
    for (uint32_t node = 1; node < graph->count; node++) {
        if (!is_matched(graph, node)) {
            name_unmatched(values, node);
            continue;
        }
        for (Lane lane = node * LANES; lane < (node + 1) * LANES; lane++) {
            Lane *slot = flow_sample(graph, lane)->varying
                             ? slot_of(values, flow_sample(graph, lane))
                             : NULL;

            named += slot && !*slot;
            if (slot) {
                values->of[lane] = *slot = *slot ? *slot : lane;
            }
        }
        if (named > values->capacity / 3 * 2) {
            grow_table(values);
        }
    }
    flow_forget(values);
    return values;
}

void flow_values_free(FlowValues *values)
{
    g_free(values->of);
    g_free(values->known);
    g_free(values->table);
    g_free(values->needed_until);
    g_free(values);
}

double flow_bits(const FlowValues *values, Lane value)
{
    const FlowGraph *graph = values->graph;
    const uint32_t node = value / LANES;

    if (is_matched(graph, node)) {
        return sample_bits(flow_sample(graph, value), graph->runs);
    }
    return graph->nodes[node].kind == NODE_SENT
               ? 0
               : __builtin_popcount(flow_site(graph, node)->varying >> 8 * (value % LANES) &
                                    UINT8_MAX);
}

static double node_bits(const FlowValues *values, uint32_t node)
{
    double bits = 0;

    for (Lane lane = node * LANES; lane < (node + 1) * LANES; lane++) {
        bits += values->of[lane] ? flow_bits(values, lane) : 0;
    }
    return bits;
}

uint32_t flow_operands(const FlowValues *values, Lane lane, Lane operands[MOST_OPERANDS])
{
    const FlowNode *node = &values->graph->nodes[lane / LANES];
    const bool is_load = node->kind == NODE_LOAD;
    uint32_t count = 0;

    if (is_load && node->lanes[lane % LANES].origin == FROM_CELL) {
        return 0;
    }
    if (is_load) {
        /* A lane that was not loaded has the sign of one that was. */
        operands[0] = values->of[node->inputs[node->inputs[lane % LANES] ? lane % LANES : 0]];
        count +=
            node->lanes[0].origin != FROM_CELL || node->inputs[lane % LANES] ? operands[0] != 0 : 0;
    }
    for (uint32_t i = is_load ? LANES : 0; i < FLOW_INPUTS; i++) {
        for (uint32_t each = 0; node->inputs[i] && each < LANES; each++) {
            operands[count] = values->of[node->inputs[i] * LANES + each];
            count += operands[count] != 0;
        }
    }
    return count;
}

bool flow_is_source(const FlowValues *values, Lane value)
{
    Lane operands[MOST_OPERANDS];

    return flow_sample(values->graph, value)->origin != FROM_STORE &&
           flow_operands(values, value, operands) == 0;
}

/* The node from which on decisions may have shaped this value, or 0 if its operands explain it. */
static uint32_t decided_since(const FlowValues *values, Lane lane, uint32_t operands)
{
    const uint32_t number = lane / LANES;
    const FlowNode *node = &values->graph->nodes[number];
    const Lane stored = node->inputs[lane % LANES];
    uint32_t newest = 0;

    if (node->kind == NODE_SENT || flow_sample(values->graph, lane)->origin != FROM_STORE) {
        return 0;
    }
    if (!is_matched(values->graph, number)) {
        return number;
    }
    if (node->kind == NODE_LOAD) {
        return !stored || values->of[stored] == values->of[lane] ||
                       node_varies(values, node->inputs[LANES]) ||
                       node_varies(values, node->inputs[LANES + 1])
                   ? 0
                   : MAX(stored / LANES, 1);
    }
    for (uint32_t i = 0; i < FLOW_INPUTS; i++) {
        newest = MAX(newest, node->inputs[i]);
    }
    return operands ? 0 : newest ? newest : number;
}

static bool is_table(const FlowGraph *graph, uint32_t number)
{
    const FlowNode *node = &graph->nodes[number];

    return node->kind == NODE_LOAD && node->lanes[0].origin == FROM_OUTSIDE &&
           !flow_site(graph, number)->device;
}

bool flow_is_function(const FlowValues *values, Lane value)
{
    const FlowGraph *graph = values->graph;
    const uint32_t node = value / LANES;
    Lane operands[MOST_OPERANDS];

    return is_matched(graph, node) &&
           (graph->nodes[node].kind <= NODE_LOSSY || is_table(graph, node)) &&
           flow_operands(values, value, operands) > 0;
}

void flow_forget(FlowValues *values)
{
    memset(values->known, 0, (size_t)values->graph->count * LANES);
    values->known[0] = true;
}

void flow_know(FlowValues *values, const GArray *samples)
{
    for (guint i = 0; i < samples->len; i++) {
        values->known[flow_find(values, &g_array_index(samples, Sample, i))] = true;
    }
}

static bool node_is_known(const FlowValues *values, uint32_t node)
{
    const Lane *of = values->of + (size_t)node * LANES;

    return values->known[of[0]] & values->known[of[1]] & values->known[of[2]] &
           values->known[of[3]];
}

static bool deduce_result(FlowValues *values, uint32_t node)
{
    bool has_learnt = false;

    for (Lane lane = node * LANES; lane < (node + 1) * LANES; lane++) {
        Lane operands[MOST_OPERANDS];
        const uint32_t count =
            values->known[values->of[lane]] ? 0 : flow_operands(values, lane, operands);
        uint32_t known = 0;

        while (known < count && values->known[operands[known]]) {
            known++;
        }
        if (count && known == count && !decided_since(values, lane, count)) {
            values->known[values->of[lane]] = true;
            has_learnt = true;
        }
    }
    return has_learnt;
}

/* A table in flash gives its index back, as an instruction does its operand. */
static bool deduce_operand(FlowValues *values, uint32_t number)
{
    const FlowNode *node = &values->graph->nodes[number];
    const bool looks_up = is_table(values->graph, number);
    uint32_t unknown = 0;

    if (node->kind != NODE_COMPUTED && !looks_up) {
        return false;
    }
    for (uint32_t i = looks_up ? LANES : 0; i < FLOW_INPUTS; i++) {
        if (!node_is_known(values, node->inputs[i])) {
            if (unknown) {
                return false;
            }
            unknown = node->inputs[i];
        }
    }
    if (!unknown || node_bits(values, number) < LOSSLESS_SHARE * node_bits(values, unknown) ||
        node_bits(values, number) == 0) {
        return false;
    }
    for (Lane lane = unknown * LANES; lane < (unknown + 1) * LANES; lane++) {
        values->known[values->of[lane]] = true;
    }
    return true;
}

static bool is_recoding(const FlowValues *values, const FlowNode *node)
{
    uint32_t varying = 0;

    for (uint32_t i = node->kind == NODE_LOAD ? LANES : 0; i < FLOW_INPUTS; i++) {
        varying += node_varies(values, node->inputs[i]);
    }
    return varying <= 1;
}

static bool deduce_at(FlowValues *values, uint32_t node, bool only_recoding)
{
    if (!node_varies(values, node) ||
        (only_recoding && !is_recoding(values, &values->graph->nodes[node]))) {
        return false;
    }
    if (!node_is_known(values, node)) {
        return deduce_result(values, node);
    }
    return is_matched(values->graph, node) && deduce_operand(values, node);
}

/* Running a cipher backward turns round at each step, so each window is finished before the next.
 */
void flow_deduce(FlowValues *values, bool only_recoding)
{
    const uint32_t count = values->graph->count;
    const uint32_t windows = (count + DEDUCTION_WINDOW - 1) / DEDUCTION_WINDOW;

    for (bool has_gained = true, from_end = false; has_gained; from_end = !from_end) {
        has_gained = false;
        for (uint32_t i = 0; i < windows; i++) {
            const uint32_t start = (from_end ? windows - 1 - i : i) * DEDUCTION_WINDOW;
            const uint32_t end = MIN(start + DEDUCTION_WINDOW, count);

            for (bool has_learnt = true, is_back = from_end; has_learnt; is_back = !is_back) {
                has_learnt = false;
                for (uint32_t at = start; at < end; at++) {
                    has_learnt |=
                        deduce_at(values, is_back ? start + end - 1 - at : at, only_recoding);
                }
                has_gained |= has_learnt;
            }
        }
    }
}

double flow_unknown_bits(const FlowValues *values, const GArray *samples)
{
    double bits = 0;

    for (guint i = 0; i < samples->len; i++) {
        const Sample *sample = &g_array_index(samples, Sample, i);
        const Lane value = flow_find(values, sample);

        bits += value && values->known[value] ? 0 : sample_bits(sample, values->graph->runs);
    }
    return bits;
}

static void need(FlowValues *values, Lane value, uint32_t until)
{
    if (!values->known[value]) {
        values->needed_until[value] = MAX(values->needed_until[value], until);
    }
}

/* Decisions are needed back to `since`, and then one more, which led there. */
typedef struct {
    uint32_t since, until;
} Branches;

static void slice_node(FlowValues *values, uint32_t node, Branches *branches)
{
    if (branches && branches->until && values->graph->nodes[node].kind == NODE_DECISION &&
        flow_bits(values, node * LANES) > 0) {
        need(values, values->of[(size_t)node * LANES], branches->until);
        *branches = node < branches->since ? (Branches){UINT32_MAX, 0} : *branches;
    }
    for (Lane lane = node * LANES; lane < (node + 1) * LANES; lane++) {
        Lane operands[MOST_OPERANDS];
        const uint32_t count =
            values->needed_until[lane] ? flow_operands(values, lane, operands) : 0;
        const uint32_t since =
            branches && values->needed_until[lane] ? decided_since(values, lane, count) : 0;

        for (uint32_t i = 0; i < count; i++) {
            need(values, operands[i], node);
        }
        if (since) {
            *branches = (Branches){MIN(branches->since, since), MAX(branches->until, node)};
        }
    }
}

bool flow_slice(FlowValues *values, const GArray *samples, bool has_branches)
{
    const uint32_t count = values->graph->count;
    Branches branches = {UINT32_MAX, 0};
    uint32_t varying = 0;
    uint32_t found = 0;

    memset(values->needed_until, 0, (size_t)count * LANES * sizeof *values->needed_until);
    for (guint i = 0; i < samples->len; i++) {
        const Sample *sample = &g_array_index(samples, Sample, i);

        varying += sample->varying != 0;
        found += flow_find(values, sample) != 0;
        need(values, flow_find(values, sample), count);
    }
    for (uint32_t node = count - 1; node > 0; node--) {
        slice_node(values, node, has_branches ? &branches : NULL);
    }
    return 8 * found >= 7 * varying;
}

/* A device holds no more than it was given. */
static double sent_bits(const FlowValues *values, uint32_t node)
{
    double bits = 0;

    for (uint32_t i = 0; node && i < MOST_SENT_BITS && bits < MOST_SENT_BITS; i++) {
        const FlowNode *sent = &values->graph->nodes[node];

        bits += values->graph->nodes[sent->inputs[1]].kind == NODE_SENT
                    ? MOST_SENT_BITS
                    : node_bits(values, sent->inputs[1]);
        node = sent->inputs[0];
    }
    return bits;
}

/* A source exists before it is read. */
float *flow_widths(const FlowValues *values)
{
    const FlowGraph *graph = values->graph;
    g_autofree int32_t *changes = g_new0(int32_t, graph->count + 1);
    float *widths = g_new(float, graph->count);
    int64_t sixteenths = 0;

    for (Lane value = LANES; value < graph->count * LANES; value++) {
        if (values->needed_until[value]) {
            const int32_t bits = (int32_t)(16 * (graph->nodes[value / LANES].kind == NODE_SENT
                                                     ? sent_bits(values, value / LANES)
                                                     : flow_bits(values, value)) +
                                           0.5);

            changes[flow_is_source(values, value) ? 0 : value / LANES] += bits;
            changes[values->needed_until[value]] -= bits;
        }
    }
    for (uint32_t node = 0; node < graph->count; node++) {
        sixteenths += changes[node];
        widths[node] = (float)sixteenths / 16;
    }
    return widths;
}
