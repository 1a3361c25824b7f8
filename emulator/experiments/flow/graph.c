#include "emulator/experiments/flow/graph.h"

#include <string.h>

#include "emulator/cpu/operation.h"

/* What RAM holds that no instruction has stored. */
#define HOLDS_CELL UINT32_MAX
#define BY_DEVICE BIT(31) /* with the node of what that device was given */

enum { FIRST_SITES = 1 << 12, MOST_REPEATS = 256 };

static uint32_t *site_slot(const FlowGraph *graph, uint64_t key)
{
    for (uint32_t at = (uint32_t)(key >> 32);; at++) {
        uint32_t *slot = &graph->site_table[at & (graph->site_capacity - 1)];

        if (!*slot || g_array_index(graph->sites, FlowSite, *slot).key == key) {
            return slot;
        }
    }
}

static uint32_t add_site(FlowGraph *graph, FlowSite site)
{
    g_array_append_val(graph->sites, site);
    if (2 * graph->sites->len > graph->site_capacity) {
        g_free(graph->site_table);
        graph->site_capacity *= 2;
        graph->site_table = g_new0(uint32_t, graph->site_capacity);
        for (uint32_t i = 1; i < graph->sites->len; i++) {
            *site_slot(graph, g_array_index(graph->sites, FlowSite, i).key) = i;
        }
    }
    return *site_slot(graph, site.key) = graph->sites->len - 1;
}

/* One instruction, as it is recorded or compared. */
typedef struct {
    FlowGraph *graph;
    const CpuOperation *operation;
    const RetiredInstruction *instruction;
    uint32_t site_number;
    FlowSite *site;
} Visit;

static void add_value(FlowGraph *graph, FlowSite *site, uint32_t node, uint32_t value)
{
    site->varying |= value ^ site->usual;
    for (uint32_t lane = 0; node && lane < LANES; lane++) {
        sample_add(&graph->nodes[node].lanes[lane], graph->runs, (uint8_t)(value >> 8 * lane));
    }
}

static void compare(const Visit *visit, uint32_t value)
{
    FlowGraph *graph = visit->graph;
    FlowSite *site = visit->site;
    const uint32_t node = site->cursor;

    site->cursor = graph->nodes[node].next;
    if (!graph->replayed) {
        site->diverges |= !node;
        add_value(graph, site, node, value);
        return;
    }
    graph->replayed[node] = value;
    if (node && node == graph->watched) {
        graph->watched_instruction =
            graph->session->board->state.instructions + visit->instruction->retired;
    }
}

static uint32_t add_node(FlowGraph *graph, FlowNode node)
{
    if (graph->count == FLOW_MOST_NODES) {
        graph->is_full = true;
        return 0;
    }
    graph->nodes[graph->count] = node;
    return graph->count++;
}

static uint32_t record(const Visit *visit, FlowNode node, uint32_t value)
{
    FlowSite *site = visit->site;
    uint32_t number = 0;

    node.site = visit->site_number & (BIT(29) - 1);
    number = add_node(visit->graph, node);
    site->usual = site->first ? site->usual : value;
    *(site->first ? &visit->graph->nodes[site->last].next : &site->first) = number;
    site->last = number;
    add_value(visit->graph, site, number, value);
    return number;
}

static void add_input(FlowNode *node, uint32_t from, uint32_t input)
{
    for (uint32_t i = from; input && i < FLOW_INPUTS && node->inputs[i] != input; i++) {
        if (!node->inputs[i]) {
            node->inputs[i] = input;
            return;
        }
    }
}

static void add_registers(const FlowGraph *graph, FlowNode *node, uint32_t from, uint64_t registers)
{
    for (; registers; registers &= registers - 1) {
        add_input(node, from, graph->registers[__builtin_ctzll(registers)]);
    }
}

static uint64_t bit_of(uint32_t number)
{
    return number == NO_REGISTER ? 0 : UINT64_C(1) << number;
}

static FlowNode node_of_operands(const Visit *visit)
{
    const CpuOperation *operation = visit->operation;
    const bool is_masking = operation->flow == FLOW_AND || operation->flow == FLOW_AND_NOT ||
                            operation->flow == FLOW_OR;
    FlowNode node = {.kind = is_masking ? NODE_LOSSY : NODE_COMPUTED};

    add_registers(visit->graph, &node, 0,
                  operation->uses | (is_masking ? bit_of(operation->from) : 0) |
                      (operation->flow > FLOW_STORE ? bit_of(operation->operand) : 0) |
                      (operation->flow == FLOW_INSERT ? bit_of(operation->to) : 0));
    for (uint32_t i = 0; operation->flags_used && i < 2; i++) {
        add_input(&node, 0, visit->graph->flags[i]);
    }
    return node;
}

static uint32_t device_at(const FlowGraph *graph, uint32_t address)
{
    const Machine *machine = graph->session->board->machine;

    for (uint32_t i = 1; i < machine->device_count; i++) {
        if (address - machine->devices[i].base < machine->devices[i].size) {
            return i;
        }
    }
    return 0;
}

static void send(FlowGraph *graph, uint32_t device, uint32_t node)
{
    graph->latest_device = device;
    if (device && node && node != graph->nodes[graph->sent[device]].inputs[1]) {
        graph->sent[device] =
            add_node(graph, (FlowNode){.inputs = {graph->sent[device], node}, .kind = NODE_SENT});
    }
}

static bool is_in_ram(const FlowGraph *graph, const CpuAccess *access, uint32_t *offset)
{
    *offset = machine_unalias(graph->session->board->machine, access->address) - graph->sram->base;
    return *offset < graph->sram->size && access->size <= graph->sram->size - *offset;
}

/* Where that byte of the access's value is. */
static uint32_t offset_of_lane(const FlowGraph *graph, const CpuAccess *access, uint32_t offset,
                               uint32_t lane)
{
    return offset +
           (graph->session->board->machine->cpu.is_big_endian ? access->size - 1 - lane : lane);
}

static void store(FlowGraph *graph, const CpuAccess *access, uint32_t node)
{
    uint32_t offset = 0;

    if (!is_in_ram(graph, access, &offset)) {
        const uint32_t device = device_at(graph, access->address);

        /* A cipher's registers only start its job. */
        send(graph, device,
             graph->session->board->devices[device].type->is_block_cipher ? 0 : node);
        return;
    }
    for (uint32_t lane = 0; lane < access->size; lane++) {
        graph->ram[offset_of_lane(graph, access, offset, lane)] = node * LANES + lane;
    }
    if (graph->events) {
        g_array_append_vals(graph->events, &(FlowEvent){graph->count, offset, node, access->size},
                            1);
    }
}

static FlowNode node_of_load(const Visit *visit, const CpuAccess *access)
{
    const FlowGraph *graph = visit->graph;
    FlowNode node = {.kind = NODE_LOAD};
    uint32_t offset = 0;
    const bool is_ram = is_in_ram(graph, access, &offset);
    const uint32_t device = is_ram ? 0 : device_at(graph, access->address);

    for (uint32_t lane = 0; lane < access->size; lane++) {
        const uint32_t at = offset_of_lane(graph, access, offset, lane);
        const Lane held = is_ram ? graph->ram[at] : BY_DEVICE | graph->sent[device];

        node.lanes[lane].origin = held == HOLDS_CELL ? FROM_CELL
                                  : held & BY_DEVICE ? FROM_OUTSIDE
                                                     : FROM_STORE;
        node.inputs[lane] = held == HOLDS_CELL ? at
                            : held & BY_DEVICE ? (held & ~BY_DEVICE) * LANES
                                               : held;
    }
    if (device || (is_ram && node.lanes[0].origin == FROM_OUTSIDE)) {
        visit->site->device = 1 + (is_ram ? graph->dma_device : device);
    }
    add_registers(graph, &node, LANES, visit->operation->uses);
    return node;
}

/* Makes or compares a node. It is 0 in a run that compares. A loop that polls gives the same values
 * for as long as it waits, and needs no more nodes. */
static uint32_t put(const Visit *visit, const FlowNode *node, uint32_t value)
{
    FlowSite *site = visit->site;

    site->repeats = value == site->latest ? site->repeats + 1 : 0;
    site->latest = value;
    if (site->repeats > MOST_REPEATS) {
        return visit->graph->runs ? 0 : site->last;
    }
    if (visit->graph->runs) {
        compare(visit, value);
        return 0;
    }
    return record(visit, *node, value);
}

/* An instruction that is skipped has a node all the same, so that the runs stay matched. */
static void write_register(const Visit *visit, FlowNode node, uint32_t number,
                           const CpuAccess *load)
{
    FlowGraph *graph = visit->graph;
    const InstructionSet *instructions = graph->architecture->instructions;
    const bool is_plain = number <= instructions->last_general || number == instructions->link;

    if (number == graph->architecture->pc || number == graph->architecture->calls.stack_pointer) {
        return;
    }
    if (!is_plain && !load) {
        graph->registers[number] = node.inputs[0];
        return;
    }
    if (visit->site->is_conditional && node.kind != NODE_LOAD) {
        node.kind = NODE_LOSSY;
        add_input(&node, 0, graph->registers[number]);
        add_input(&node, 0, graph->flags[0]);
        add_input(&node, 0, graph->flags[1]);
    }
    graph->registers[number] = put(visit, &node,
                                   is_plain && (!load || visit->operation->is_signed)
                                       ? graph->session->system.engine->peek_register(number)
                                       : load->value & UINT32_MAX >> (32 - 8 * load->size));
}

static void transfer(const Visit *visit)
{
    const CpuOperation *operation = visit->operation;
    const RetiredInstruction *instruction = visit->instruction;
    FlowGraph *graph = visit->graph;
    FlowNode loads[RETIRED_MAX_ACCESSES];
    uint64_t left = operation->moved;

    /* All addresses come from the registers as they were before. */
    for (uint32_t i = 0;
         !graph->runs && operation->flow == FLOW_LOAD && i < instruction->access_count; i++) {
        loads[i] = node_of_load(visit, &instruction->accesses[i]);
    }
    for (uint32_t i = 0; left; i++, left &= left - 1) {
        const CpuAccess *access = i < instruction->access_count ? &instruction->accesses[i] : NULL;
        const uint32_t paired = i ? operation->from : operation->to;
        const uint32_t number = paired != NO_REGISTER ? paired : (uint32_t)__builtin_ctzll(left);

        if (operation->flow == FLOW_LOAD) {
            write_register(visit, access && !graph->runs ? loads[i] : (FlowNode){0}, number,
                           access);
        } else if (access && !graph->runs) {
            store(graph, access, graph->registers[number]);
        }
    }
}

static void compute(const Visit *visit)
{
    const CpuOperation *operation = visit->operation;
    FlowGraph *graph = visit->graph;
    const FlowNode node = graph->runs ? (FlowNode){0} : node_of_operands(visit);

    if (operation->calls && !operation->is_in_delay_slot) {
        graph->registers[graph->architecture->instructions->link] = 0;
        return;
    }
    for (uint64_t left = operation->writes; left; left &= left - 1) {
        write_register(visit, node, (uint32_t)__builtin_ctzll(left), NULL);
    }
    if (operation->sets_flags && !visit->instruction->was_skipped) {
        memcpy(graph->flags, node.inputs, sizeof graph->flags);
    }
}

static void decide(const Visit *visit)
{
    const RetiredInstruction *instruction = visit->instruction;
    FlowGraph *graph = visit->graph;
    FlowNode node = {.kind = NODE_DECISION};

    if (visit->site->is_conditional || visit->operation->flags_used) {
        memcpy(node.inputs, graph->flags, sizeof graph->flags);
    } else {
        add_registers(graph, &node, 0, visit->operation->uses);
    }
    put(visit, &node,
        instruction->was_skipped ||
            instruction->next_pc != instruction->pc + visit->operation->size);
}

static void note_landmark(FlowGraph *graph, uint32_t pc)
{
    graph->lowest_sp = MIN(graph->lowest_sp, graph->calls.sp);
    graph->highest_sp = MAX(graph->highest_sp, graph->calls.sp);
    if (g_hash_table_add(graph->landmarks, GUINT_TO_POINTER(pc)) && graph->follows_call) {
        g_array_append_vals(graph->events, &(FlowEvent){graph->count, pc, graph->calls.sp, 0}, 1);
    }
}

static bool on_instruction(CpuListener *self, const RetiredInstruction *instruction)
{
    FlowGraph *graph = (FlowGraph *)self;
    const InstructionSet *instructions = graph->architecture->instructions;
    const CpuOperation *operation = calls_operation(&graph->calls, instructions, instruction);
    const Frame *frame = calls_innermost(&graph->calls);
    const uint64_t key = (frame->hash ^ instruction->pc) * UINT64_C(0x9e3779b97f4a7c15);
    Visit visit = {graph, operation, instruction, .site_number = *site_slot(graph, key)};

    if (!graph->runs && !graph->is_full) {
        if (!visit.site_number) {
            visit.site_number = add_site(
                graph, (FlowSite){key, instruction->pc, frame->call,
                                  .is_conditional = graph->block || instruction->was_skipped});
            if (graph->events) {
                note_landmark(graph, instruction->pc);
            }
        }
        graph->block = instruction_block_after(instructions, instruction->code, graph->block);
        graph->follows_call = operation->calls || operation->may_return;
    }
    if (visit.site_number && !graph->is_full) {
        visit.site = &g_array_index(graph->sites, FlowSite, visit.site_number);
        if (visit.site->is_conditional || operation->branches_on_condition) {
            decide(&visit);
        }
        (operation->flow == FLOW_LOAD || operation->flow == FLOW_STORE ? transfer
                                                                       : compute)(&visit);
    }
    if (operation->is_notable && !instruction->was_skipped) {
        calls_follow(
            &graph->calls, operation, instruction,
            graph->session->system.engine->peek_register(graph->architecture->calls.stack_pointer));
    }
    return true;
}

static uint32_t stack_pointer(const FlowGraph *graph)
{
    return graph->session->system.engine->peek_register(graph->architecture->calls.stack_pointer);
}

static void on_frame_word(CpuListener *self, const CpuAccess *access, uint32_t number)
{
    FlowGraph *graph = (FlowGraph *)self;
    uint32_t offset = 0;

    if (graph->runs || number >= ARCHITECTURE_MOST_WORDS || !is_in_ram(graph, access, &offset)) {
        return;
    }
    if (access->is_store) {
        store(graph, access, graph->registers[number]);
    } else {
        graph->registers[number] = graph->ram[offset] & BY_DEVICE ? 0 : graph->ram[offset] / LANES;
    }
}

static void on_interrupted(CpuListener *self, uint32_t pc, uint32_t frame)
{
    ((FlowGraph *)self)->block = 0;
    calls_interrupt(&((FlowGraph *)self)->calls, pc, frame);
}

/* A handler is the same site wherever it has interrupted. */
static void on_entered(CpuListener *self, uint32_t exception, G_GNUC_UNUSED uint32_t handler)
{
    FlowGraph *graph = (FlowGraph *)self;
    CallStack *stack = &graph->calls.stack;

    calls_enter(&graph->calls, exception, stack_pointer(graph));
    stack->frames[stack->depth - 1].hash = (uint64_t)exception << 32;
}

static void on_resumed(CpuListener *self, G_GNUC_UNUSED uint32_t pc, uint32_t frame)
{
    calls_resume(&((FlowGraph *)self)->calls, frame, stack_pointer((FlowGraph *)self));
}

/* Each boot has sites of its own, so that one that diverges leaves the others matched. */
static void on_reset(CpuListener *self)
{
    FlowGraph *graph = (FlowGraph *)self;

    calls_reset(&graph->calls, stack_pointer(graph));
    graph->calls.stack.frames[0].hash = ++graph->resets << 48;
    memset(graph->registers, 0, sizeof graph->registers);
    graph->block = graph->flags[0] = graph->flags[1] = 0;
}

static FlowGraph *graph_of(SramListener *listener)
{
    return (FlowGraph *)((char *)listener - offsetof(FlowGraph, sram_listener));
}

static void on_sram_changed(SramListener *self, uint32_t offset, uint32_t size, bool is_lost)
{
    FlowGraph *graph = graph_of(self);
    const bool is_dma = !is_lost && graph->session->board->accessor == BY_DMA;

    graph->dma_device = is_dma ? graph->latest_device : graph->dma_device;

    for (uint32_t at = offset; at < MIN(offset + size, graph->sram->size); at++) {
        graph->ram[at] = is_dma ? BY_DEVICE | graph->sent[graph->latest_device] : HOLDS_CELL;
    }
}

static void send_ram(FlowGraph *graph, uint32_t device, uint32_t offset, uint32_t size)
{

    for (uint32_t at = offset; at < offset + size; at++) {
        const Lane held = graph->ram[at];

        send(graph, device,
             held == HOLDS_CELL ? 0
             : held & BY_DEVICE ? held & ~BY_DEVICE
                                : held / LANES);
    }
}

/* What a cipher gives follows from its latest job alone. */
static void on_sram_sent(SramListener *self, uint32_t offset, uint32_t size, const Device *by)
{
    FlowGraph *graph = graph_of(self);
    const uint32_t device = (uint32_t)(by - by->board->devices);
    FlowNode job = {.kind = NODE_SENT};

    if (!by->type->is_block_cipher) {
        send_ram(graph, device, offset, size);
        return;
    }
    for (uint32_t half = 0; half < 2; half++) {
        graph->sent[device] = 0;
        send_ram(graph, device, offset + half * size / 2, size / 2);
        job.inputs[half] = graph->sent[device] ? graph->sent[device]
                                               : add_node(graph, (FlowNode){.kind = NODE_SENT});
    }
    graph->sent[device] = add_node(graph, job);
    g_array_append_val(graph->ciphers, graph->sent[device]);
}

FlowGraph *flow_graph_new(Session *session)
{
    FlowGraph *graph = g_new(FlowGraph, 1);
    const MemorySpec *sram = machine_memory(session->board->machine, MEMORY_SRAM);

    *graph = (FlowGraph){
        {on_instruction, on_frame_word, on_interrupted, on_entered, on_resumed, .reset = on_reset},
        {on_sram_changed, on_sram_sent},
        session,
        architecture_of(session->board->machine),
        sram,
        .nodes = g_new0(FlowNode, FLOW_MOST_NODES),
        .count = 1,
        .sites = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(FlowSite)), 1),
        .site_table = g_new0(uint32_t, FIRST_SITES),
        .site_capacity = FIRST_SITES,
        .lowest_sp = UINT32_MAX,
        .ram = memset(g_new(Lane, sram->size), UINT8_MAX, sram->size * sizeof(Lane)),
        .ciphers = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
        .landmarks = g_hash_table_new(NULL, NULL),
    };
    calls_init(&graph->calls);
    return graph;
}

void flow_graph_free(FlowGraph *graph)
{
    calls_clear(&graph->calls);
    g_clear_pointer(&graph->events, g_array_unref);
    g_hash_table_unref(graph->landmarks);
    g_array_unref(graph->ciphers);
    g_array_unref(graph->sites);
    g_free(graph->site_table);
    g_free(graph->replayed);
    g_free(graph->nodes);
    g_free(graph->ram);
    g_free(graph);
}

void flow_run_begin(FlowGraph *graph)
{
    for (guint i = 0; i < graph->sites->len; i++) {
        FlowSite *site = &g_array_index(graph->sites, FlowSite, i);

        site->cursor = site->first;
        site->latest = site->repeats = 0;
    }
    graph->resets = graph->watched_instruction = 0;
    graph->session->board->sram_listener = graph->runs ? NULL : &graph->sram_listener;
    system_set_listener(&graph->session->system, &graph->listener);
    on_reset(&graph->listener);
}

void flow_run_end(FlowGraph *graph)
{
    graph->session->board->sram_listener = NULL;
    system_set_listener(&graph->session->system, NULL);
    if (graph->replayed) {
        return;
    }
    for (guint i = 0; graph->runs && i < graph->sites->len; i++) {
        FlowSite *site = &g_array_index(graph->sites, FlowSite, i);

        site->diverges |= site->cursor != 0;
    }
    graph->runs++;
}
