#include "emulator/cpu/arch/riscv/core.h"

#include <string.h>

#include "sram_model/keyed_random.h"

typedef struct {
    uint64_t cycles; /* at `since` */
    VTime since, period;
    uint16_t tags[CACHE_SLOTS]; /* plus 1 */
    uint32_t misses;
    uint32_t next_offset; /* plus 1: a read from here goes on with the command before */
} Core;

static uint16_t tag_of(uint32_t line)
{
    return (uint16_t)(line / CACHE_SETS + 1);
}

static uint32_t find_tag(const Core *core, uint32_t line, uint16_t tag)
{
    for (uint32_t slot = line % CACHE_SETS; slot < CACHE_SLOTS; slot += CACHE_SETS) {
        if (core->tags[slot] == tag) {
            return slot;
        }
    }
    return CACHE_SLOTS;
}

uint32_t core_find_line(const Device *core, uint32_t line)
{
    return find_tag(device_state(core), line, tag_of(line));
}

VTime core_read_flash(Device *core, uint32_t offset, uint32_t size)
{
    Core *state = device_state(core);
    const bool goes_on = state->next_offset == offset + 1;

    state->next_offset = offset + size + 1;
    return (goes_on ? 0 : device_input(core, CORE_IN_COMMAND_TIME)) +
           size * device_input(core, CORE_IN_BYTE_TIME);
}

/* A full set loses a way at random. */
VTime core_fill_line(Device *core, uint32_t line)
{
    Core *state = device_state(core);
    const uint32_t empty = find_tag(state, line, 0);
    const uint32_t way = (uint32_t)(random_at(0, state->misses++) % CACHE_WAYS);

    state->tags[empty < CACHE_SLOTS ? empty : way * CACHE_SETS + line % CACHE_SETS] = tag_of(line);
    return core_read_flash(core, line * CACHE_LINE, CACHE_LINE);
}

void core_empty_cache(Device *core)
{
    Core *state = device_state(core);

    memset(state->tags, 0, sizeof state->tags);
}

static void count_cycles(Device *dev)
{
    Core *core = device_state(dev);
    const uint64_t cycles = core->period ? (device_now(dev) - core->since) / core->period : 0;

    core->cycles += cycles;
    core->since = core->period ? core->since + cycles * core->period : device_now(dev);
    core->period = device_input(dev, IN_CLOCK);
}

static uint32_t core_read(Device *dev, uint32_t offset)
{
    count_cycles(dev);
    return (uint32_t)(((const Core *)device_state(dev))->cycles >> 8 * offset);
}

static void core_write(Device *dev, uint32_t offset, uint32_t value, G_GNUC_UNUSED uint32_t lanes)
{
    Core *core = device_state(dev);

    count_cycles(dev);
    core->cycles = (core->cycles & (uint64_t)UINT32_MAX << (32 - 8 * offset)) | (uint64_t)value
                                                                                    << 8 * offset;
}

static void core_input(Device *dev, G_GNUC_UNUSED uint32_t line, G_GNUC_UNUSED uint64_t value)
{
    ((Core *)device_state(dev))->next_offset = 0;
    count_cycles(dev);
}

static void core_reset(Device *dev, G_GNUC_UNUSED Reset reset)
{
    count_cycles(dev);
}

const DeviceType riscv_core = {
    .summary =
        "the count of cycles; a 16 KiB instruction cache, and the time of each read of flash",
    .not_modelled = "stale lines after flash is rewritten, and the lines that the ITIM takes",
    .registers = "mcycle mcycleh",
    .is_part_of_cpu = true,
    .state_size = sizeof(Core),
    .inputs = CORE_INPUTS,
    .domains = DOMAIN_CORE,
    .reset = core_reset,
    .read = core_read,
    .write = core_write,
    .input = core_input,
};
