#include "emulator/experiments/enrolment.h"

#include <string.h>

#include "emulator/hw/power.h"
#include "emulator/puf/basis.h"
#include "emulator/puf/bias.h"

enum { MOST_COMPARED = 16 << 20, MOST_STORED = 64 << 10, LONGEST_GAP = 256 };
enum { SAMPLES = 3, MOST_WRITES = 3, MATCHED_BYTES = 12, FIRST_SAMPLE = 3000000 };

void experiment_choose_twin(Experiment *experiment, uint64_t twin)
{
    const CompiledTarget *target = experiment->target;
    const Value *own =
        &g_array_index(target->prepared->state.variables, Value, target->first.fields[ASSET_RAM]);

    bias_sample_twin(&experiment->session->board->config, twin, experiment->ram_size,
                     experiment->flips);
    vector_add((void *)experiment->flips, g_bytes_get_data(own->data, NULL),
               words_for(experiment->ram_size));
}

/* Flashing throws translated code away, so the steps that only flash are done once. */
static void flash_enroller(Experiment *experiment)
{
    const GArray *all = experiment->target->enrolment;
    g_autoptr(GArray) flashing = g_array_new(FALSE, FALSE, sizeof(Step));

    experiment->enrolment = g_array_new(FALSE, FALSE, sizeof(Step));
    for (guint i = 0; all && i < all->len; i++) {
        const Step *step = &g_array_index(all, Step, i);
        const bool flashes = flashing->len == i && g_str_equal(step->type->value.name, "flash");

        g_array_append_vals(flashes ? flashing : experiment->enrolment, step, 1);
    }
    session_restore(experiment->session, experiment->target->factory);
    steps_run(experiment->session, flashing); /* as they did for the victim */
    experiment->before_enrolment = session_save(experiment->session);
}

void enrolment_power_up(Experiment *experiment, uint64_t noise)
{
    Board *board = experiment->session->board;

    if (!experiment->before_enrolment) {
        flash_enroller(experiment);
    }
    session_restore(experiment->session, experiment->before_enrolment);
    board->state.noise.trial = noise;
    if (!experiment->session->state.marks.has_powered_up) {
        return;
    }
    /* Nothing has run since the board was powered for flashing. */
    for (uint32_t i = 0; i < board->machine->memory_count; i++) {
        Memory *memory = &board->memories[i];

        if (memory->spec->kind == MEMORY_SRAM) {
            g_autofree uint8_t *values = g_malloc(memory->spec->size);

            experiment->source.power_up(&experiment->source, i, values);
            memory_lose(memory, 0, values, memory->spec->size);
        }
    }
    board_reset(board, RESET_PIN);
}

typedef struct {
    RunHook hook;
    Session *session;
    uint64_t write; /* at whose start the run is given up */
} WriteStop;

static SystemStop run_to_write(RunHook *self, VTime deadline, uint32_t stop_at)
{
    const WriteStop *stop = (WriteStop *)self;
    const SystemStop reason = session_run_system(stop->session, deadline, stop_at | HAPPENED_WRITE);

    return stop->session->board->state.write.number >= stop->write ? SYSTEM_ABANDONED : reason;
}

/* To its end, or to the start of that write. */
static bool run_until(Experiment *experiment, uint32_t write)
{
    Session *session = experiment->session;
    const CompiledTarget *target = experiment->target;
    WriteStop stop = {{run_to_write}, session, session->board->state.write.number + write};
    bool has_ended = false;

    session->run_hook = write ? &stop.hook : NULL;
    has_ended = target->enrolment ? steps_run(session, experiment->enrolment)
                                  : target_install(session, experiment->plan) &&
                                        boot_run(session, target, &target->first) &&
                                        !boot_value(session, &target->first, BOOT_ALARM)->integer;
    session->run_hook = NULL;
    return write ? session->board->state.write.number >= stop.write : has_ended;
}

static GBytes *ram_now(const Experiment *experiment)
{
    return asset_cells(&experiment->target->assets[ASSET_RAM], experiment->session->board);
}

bool enrolment_run(Experiment *experiment, const Storage *storage, uint8_t *stored)
{
    g_autoptr(GBytes) ram = NULL;
    const uint8_t *bytes = NULL;

    if (!run_until(experiment, storage->last_write)) {
        return false;
    }
    if (!storage->last_write) {
        storage_read(storage, experiment->session->board, stored);
        return true;
    }
    ram = ram_now(experiment);
    bytes = g_bytes_get_data(ram, NULL);
    for (uint32_t at = 0; at < storage->whole_size; at++) {
        stored[at] =
            storage->copies[at] == UINT32_MAX ? storage->constants[at] : bytes[storage->copies[at]];
    }
    return true;
}

bool experiment_enrol(Experiment *experiment, uint64_t run, uint8_t *stored)
{
    const Storage *storage = experiment_storage(experiment);

    enrolment_power_up(experiment, experiment_random(experiment, 0, run));
    return enrolment_run(experiment, storage, stored);
}

void storage_read(const Storage *storage, Board *board, uint8_t *bytes)
{
    for (guint i = 0; i < storage->ranges->len; i++) {
        const AssetPart *part = &g_array_index(storage->ranges, AssetPart, i);

        memory_read(board_memory(board, part->memory), part->offset, bytes, part->size);
        bytes += part->size;
    }
}

void storage_write(const Storage *storage, Board *board, const uint8_t *bytes)
{
    for (guint i = 0; i < storage->ranges->len; i++) {
        const AssetPart *part = &g_array_index(storage->ranges, AssetPart, i);

        memory_write(board_memory(board, part->memory), part->offset, bytes, part->size);
        bytes += part->size;
    }
}

static void add_range(Storage *storage, AssetPart part, bool is_open)
{
    guint index = storage->ranges->len;

    part.size = MIN(part.size, MOST_STORED - storage->whole_size);
    for (uint32_t closed = storage->whole_size - storage->size; is_open && closed;) {
        closed -= g_array_index(storage->ranges, AssetPart, --index).size;
    }
    if (part.size) {
        g_array_insert_val(storage->ranges, index, part);
    }
    storage->size += is_open ? part.size : 0;
    storage->whole_size += part.size;
}

static bool is_open_to_attacker(Session *session, const MemorySpec *memory, uint32_t offset)
{
    const bool is_probed = memory->kind == MEMORY_EXTERNAL || memory->is_off_chip;

    return system_access(
        &session->system,
        (Access){is_probed ? BY_BUS_PROBE : BY_DEBUGGER, memory, memory->base + offset, .size = 1},
        &(uint8_t){0}, NULL);
}

static void add_differences(Storage *storage, Experiment *experiment, const MemorySpec *memory,
                            GBytes *const contents[2])
{
    const Asset *helper = &experiment->target->assets[ASSET_HELPER];
    size_t size = 0;
    const uint8_t *a = g_bytes_get_data(contents[0], &size);
    const uint8_t *b = g_bytes_get_data(contents[1], NULL);
    AssetPart run = {.memory = memory};

    for (uint32_t at = 0; at <= size; at++) {
        const bool is_helper = helper->memory == memory && at - helper->offset < helper->size;

        if (run.size && (at == size || is_helper || at > run.offset + run.size + LONGEST_GAP)) {
            add_range(storage, run, is_open_to_attacker(experiment->session, memory, run.offset));
            run.size = 0;
        }
        if (!run.size && at % LONGEST_GAP == 0 && at + LONGEST_GAP <= size &&
            memcmp(a + at, b + at, LONGEST_GAP) == 0) {
            at += LONGEST_GAP - 1;
        } else if (at < size && !is_helper && a[at] != b[at]) {
            run.offset = run.size ? run.offset : at & ~UINT32_C(3);
            run.size = MIN((at | 3) + 1, (uint32_t)size) - run.offset;
        }
    }
}

static GBytes *contents_of(const Memory *memory)
{
    const uint32_t size =
        memory_is_non_volatile(memory->spec) ? MIN(memory->spec->size, MOST_COMPARED) : 0;
    void *bytes = g_malloc(size + 1);

    if (size) {
        memory_read(memory, 0, bytes, size);
    }
    return g_bytes_new_take(bytes, size);
}

static bool enrol_sample(Experiment *experiment, uint32_t sample, uint32_t write)
{
    experiment_choose_twin(experiment, FIRST_SAMPLE + sample);
    enrolment_power_up(experiment, FIRST_SAMPLE + sample);
    return run_until(experiment, write);
}

static void find_ranges(Storage *storage, Experiment *experiment)
{
    Session *session = experiment->session;
    const CompiledTarget *target = experiment->target;
    const uint32_t count = session->board->machine->memory_count;
    GBytes *contents[MACHINE_MAX_MEMORIES][2];
    bool has_twin = false;

    if (target->assets[ASSET_HELPER].memory) {
        add_range(storage, asset_part(&target->assets[ASSET_HELPER], 0), true);
    }
    for (uint32_t sample = 0; sample < SAMPLES && !has_twin; sample++) {
        has_twin = enrol_sample(experiment, sample, 0) &&
                   (!target->enrolment || (target_install(session, experiment->plan) &&
                                           boot_run(session, target, &target->first)));
    }
    for (uint32_t i = 0; has_twin && i < count; i++) {
        contents[i][0] = contents_of(&session->board->memories[i]);
    }
    session_restore(session, target->prepared);
    board_reset(session->board, RESET_PIN); /* the debug port may be asleep */
    for (uint32_t i = 0; has_twin && i < count; i++) {
        contents[i][1] = contents_of(&session->board->memories[i]);
        add_differences(storage, experiment, session->board->memories[i].spec, contents[i]);
        g_bytes_unref(contents[i][0]);
        g_bytes_unref(contents[i][1]);
    }
}

typedef struct {
    uint8_t *stored[SAMPLES];
    GBytes *ram[SAMPLES];
} Samples;

static bool is_copy(const Samples *samples, uint32_t at, size_t offset)
{
    bool is_equal = offset < g_bytes_get_size(samples->ram[0]);

    for (uint32_t i = 0; i < SAMPLES && is_equal; i++) {
        is_equal = ((const uint8_t *)g_bytes_get_data(samples->ram[i], NULL))[offset] ==
                   samples->stored[i][at];
    }
    return is_equal;
}

/* Each stored byte must follow on from a copy that has been found, start another, or be constant.
 */
static bool find_copies(Storage *storage, const Samples *samples)
{
    size_t size = 0;
    const uint8_t *ram = g_bytes_get_data(samples->ram[0], &size);
    size_t offset = size;

    for (uint32_t at = 0; at < storage->whole_size; at++, offset++) {
        const uint8_t *const *stored = (const uint8_t *const *)samples->stored;
        const bool varies = stored[0][at] != stored[1][at] || stored[0][at] != stored[2][at];

        if (varies && !is_copy(samples, at, offset)) {
            const uint8_t *found =
                memmem(ram, size, stored[0] + at, MIN(MATCHED_BYTES, storage->whole_size - at));

            offset = found ? (size_t)(found - ram) : size;
            for (uint32_t back = 1;
                 found && back <= at && storage->copies[at - back] == UINT32_MAX &&
                 is_copy(samples, at - back, offset - back);
                 back++) {
                storage->copies[at - back] = (uint32_t)offset - back;
            }
        }
        if (varies && !is_copy(samples, at, offset)) {
            return false;
        }
        storage->copies[at] = is_copy(samples, at, offset) ? (uint32_t)offset : UINT32_MAX;
    }
    return true;
}

static void find_last_write(Storage *storage, Experiment *experiment)
{
    Samples samples = {0};
    bool is_enrolled = true;

    storage->copies = g_new(uint32_t, storage->whole_size);
    for (uint32_t i = 0; i < SAMPLES; i++) {
        samples.stored[i] = g_malloc0(storage->whole_size);
        is_enrolled = is_enrolled && enrol_sample(experiment, i, 0);
        storage_read(storage, experiment->session->board, samples.stored[i]);
    }
    for (uint32_t write = 1; is_enrolled && write <= MOST_WRITES && !storage->last_write; write++) {
        for (uint32_t i = 0; i < SAMPLES; i++) {
            is_enrolled &= enrol_sample(experiment, i, write);
            g_bytes_unref(samples.ram[i]);
            samples.ram[i] = ram_now(experiment);
        }
        storage->last_write = is_enrolled && find_copies(storage, &samples) ? write : 0;
    }
    storage->constants = g_steal_pointer(&samples.stored[0]);
    for (uint32_t i = 0; i < SAMPLES; i++) {
        g_free(samples.stored[i]);
        g_bytes_unref(samples.ram[i]);
    }
}

static void storage_free(Storage *storage)
{
    g_array_unref(storage->ranges);
    g_free(storage->copies);
    g_free(storage->constants);
    g_free(storage);
}

const Storage *experiment_storage(Experiment *experiment)
{
    static GHashTable *known; /* by fingerprint */
    const bool holds_cells = experiment->holds_cells;
    Storage *storage = NULL;

    known = known ? known
                  : g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                          (GDestroyNotify)storage_free);
    storage = g_hash_table_lookup(known, experiment->target->fingerprint);
    if (storage) {
        return storage;
    }
    storage = g_new(Storage, 1);
    *storage = (Storage){.ranges = g_array_new(FALSE, FALSE, sizeof(AssetPart))};
    g_hash_table_insert(known, g_strdup(experiment->target->fingerprint), storage);
    experiment->holds_cells = false;
    find_ranges(storage, experiment);
    if (storage->whole_size && experiment->target->enrolment) {
        find_last_write(storage, experiment);
    }
    experiment->holds_cells = holds_cells;
    memset(experiment->flips, 0, experiment->ram_size);
    return storage;
}
