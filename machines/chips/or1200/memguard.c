/* The caches and the guard as part of the board: their keys, resets, registers and alarm, and the
 * copy of the image at each boot. The engine drives them through or1200_memory_path. */
#include <math.h>
#include <string.h>

#include "emulator/hw/boot_copy.h"
#include "machines/chips/or1200/or1200.h"
#include "memguard_dev/signer.h"
#include "sram_model/keyed_random.h"

enum { MODE = 0x0, STATUS = 0x4, VIOLATION = 4 * (MEMGUARD_SPR_VIOLATION - MEMGUARD_SPR) };
enum { STALE_CACHE = 4 * (MEMGUARD_SPR_STALE_CACHE - MEMGUARD_SPR) };
enum { COUNTERS = 4 * (MEMGUARD_SPR_COUNTERS - MEMGUARD_SPR) };

typedef struct {
    Caches caches;
    uint32_t status, violation;
    bool is_verifying; /* a line that will fail */
} GuardDevice;

MemoryPath or1200_memory_path(const Board *board)
{
    static Signer signer; /* only a worker, which has one thread, turns the guard on */
    const Memory *sram = &board->memories[OR1200_SRAM];
    GuardDevice *device = device_state(&board->devices[sram->spec->controller]);

    return (MemoryPath){
        &device->caches,
        {memory_bytes(sram), memory_bytes(&board->memories[OR1200_SIGNATURES]), &signer}};
}

static void start_guard(Device *dev, Reset reset)
{
    Memguard *guard = &((GuardDevice *)device_state(dev))->caches.guard;
    const MemguardMode mode = (MemguardMode)device_option(dev, OR1200_OPTION_MEMGUARD);
    const uint64_t source = mode == MEMGUARD_HARDENED
                                ? device_noise(dev)
                                : random_chip_key(RANDOM_DEVICE_NOISE, device_chip(dev));
    uint64_t key[MEMGUARD_KEY / sizeof(uint64_t)];

    /* The paper's stamps are RAM on the chip, and its key is the chip's for life. */
    if (mode == MEMGUARD_HARDENED || reset.domains & DOMAIN_RETAINED) {
        memguard_forget(guard);
    }
    for (uint32_t i = 0; i < G_N_ELEMENTS(key); i++) {
        key[i] = random_at(source, i);
    }
    memguard_start(guard, mode, (const uint8_t *)key);
}

static void copy_image(Device *dev)
{
    const MemoryPath path = or1200_memory_path(dev->board);
    const Memory *flash = device_memory(dev, OR1200_FLASH);
    SramListener *listener = dev->board->sram_listener;

    for (BootRange next = {0}; boot_copy_next(flash, &next);) {
        caches_poke(&path, next.offset, memory_bytes(flash) + next.offset, next.size);
        if (listener) {
            listener->changed(listener, next.offset, next.size, false);
        }
    }
    memguard_settle(&path.memory);
}

static void guard_reset(Device *dev, Reset reset)
{
    GuardDevice *device = device_state(dev);

    device->status = device->violation = 0;
    device->is_verifying = false;
    device_schedule(dev, 0, VTIME_NEVER);
    caches_empty(&device->caches, (uint32_t)device_option(dev, OR1200_OPTION_DCACHE));
    start_guard(dev, reset);
    if (reset.cause != RESET_LOCAL) {
        copy_image(dev);
    }
}

static uint32_t guard_read(Device *dev, uint32_t offset)
{
    const GuardDevice *device = device_state(dev);
    const uint32_t words[] = {device->caches.guard.mode, device->status, device->violation};
    uint64_t counter = 0;

    if (offset <= VIOLATION) {
        return words[offset / 4];
    }
    if (offset - COUNTERS >= sizeof(MemguardCounters)) {
        return device_read_unmodelled(dev, offset);
    }
    memcpy(&counter, (const uint8_t *)&device->caches.counters + (offset - COUNTERS - offset % 8),
           8);
    return (uint32_t)(offset % 8 ? counter : counter >> 32);
}

static void flag_violation(GuardDevice *device)
{
    device->status = 1;
    device->is_verifying = false;
}

static void note_violation(Device *dev, uint32_t address)
{
    GuardDevice *device = device_state(dev);

    if (device->is_verifying) {
        return;
    }
    device->violation = address;
    device->caches.counters.violations++;
    if (device->caches.guard.mode == MEMGUARD_PAPER) {
        device->is_verifying = true;
        device_schedule(dev, 0, device_now(dev) + or1200_time(MEMGUARD_UNVERIFIED_CYCLES));
    } else {
        flag_violation(device);
    }
}

static void guard_write(Device *dev, uint32_t offset, uint32_t value, G_GNUC_UNUSED uint32_t lanes)
{
    GuardDevice *device = device_state(dev);

    if (offset == STATUS) {
        device->status &= ~value;
    } else if (offset == VIOLATION) {
        note_violation(dev, value);
    } else if (offset == STALE_CACHE) {
        device_misused(dev, "a cache is turned on before each of its lines is invalidated; a real "
                            "one would still hold lines from before the reset");
    } else {
        device_misused(dev, "a register that can only be read is written");
    }
}

static void guard_timer(Device *dev, G_GNUC_UNUSED uint32_t timer)
{
    flag_violation(device_state(dev));
    device_pulse(dev, 0);
}

/* Lines that have never been through the guard are taken to be reached round it. */
static void write_as_used(const MemoryPath *path, uint32_t start, uint32_t end,
                          const uint8_t *bytes)
{
    while (start < end) {
        const uint32_t size = MIN(end, line_address(start) + MEMGUARD_LINE) - start;

        if (memguard_has_written(&path->caches->guard, start) ||
            cache_holds(&path->caches->data, start)) {
            caches_poke(path, start, bytes, size);
        } else {
            memcpy(path->memory.lines + start, bytes, size);
        }
        start += size;
        bytes += size;
    }
}

static void write_round_image(Device *dev, const MemoryAccess *access)
{
    const MemoryPath path = or1200_memory_path(dev->board);
    const uint32_t end = access->offset + access->size;
    BootRange image = {0};

    for (uint32_t start = access->offset; start < end;
         start = MAX(start, image.offset + image.size)) {
        boot_copy_next(device_memory(dev, OR1200_FLASH), &image);
        write_as_used(&path, start, MIN(end, image.offset),
                      access->written + (start - access->offset));
    }
}

static bool store_raw(G_GNUC_UNUSED Device *dev, const MemoryAccess *access)
{
    memory_write(access->memory, access->offset, access->written, access->size);
    return true;
}

/* No firmware uses the signatures. */
static void serve_signatures(Device *dev, const MemoryAccess *access, MemoryView view,
                             uint8_t *bytes)
{
    if (!access->written) {
        memcpy(bytes, memory_bytes(access->memory) + access->offset, access->size);
    } else if (view != VIEW_AS_USED) {
        store_raw(dev, access);
    }
}

static void guard_serve(Device *dev, const MemoryAccess *access, MemoryView view, uint8_t *bytes)
{
    const MemoryPath path = or1200_memory_path(dev->board);

    if (access->memory == device_memory(dev, OR1200_SIGNATURES)) {
        serve_signatures(dev, access, view, bytes);
        return;
    }
    if (!access->written) {
        caches_peek(&path, access->offset, bytes, access->size);
        return;
    }
    if (view == VIEW_AS_USED) {
        write_round_image(dev, access);
    } else {
        caches_poke(&path, access->offset, access->written, access->size);
    }
    memguard_settle(&path.memory);
    memory_changed(access->memory, access->offset, access->size);
}

static void append_rate(GString *text, const char *name, double rate)
{
    if (isnan(rate)) {
        g_string_append_printf(text, "no %s", name);
    } else {
        g_string_append_printf(text, "%.2f %% of %s", 100 * rate, name);
    }
}

static void guard_summarise(const Device *dev, GString *text)
{
    const Caches *caches = device_state(dev);
    const MemguardCounters *counters = &caches->counters;
    const HitRates rates = memguard_hit_rates(counters);
    const MemguardCycles cycles = memguard_cycles(counters, caches->guard.mode);

    g_string_append(text, "cache hits: ");
    append_rate(text, "reads", rates.reads);
    append_rate(g_string_append(text, ", "), "writes", rates.writes);
    append_rate(g_string_append(text, ", "), "fetches", rates.fetches);
    g_string_append_printf(
        text,
        "\nmemguard %s: %" G_GUINT64_FORMAT " write-backs, %" G_GUINT64_FORMAT
        " violations, %.2f %% more cycles\n",
        memguard_mode_names[caches->guard.mode], counters->write_backs, counters->violations,
        100.0 * (double)(cycles.for_data + cycles.for_code) / (double)MAX(cycles.plain, 1));
}

const DeviceType or1200_memguard = {
    .summary = "both caches, and the encryption and signing of every line that leaves the chip",
    .not_modelled =
        "prefetching and locking; stalls are counted as a cost, and take no virtual time",
    .registers = "MODE STATUS VIOLATION",
    .is_part_of_cpu = true,
    .state_size = sizeof(GuardDevice),
    .outputs = 1,
    .timers = 1,
    .domains = DOMAIN_CORE | DOMAIN_RETAINED,
    .clears_itself = true,
    .reset = guard_reset,
    .read = guard_read,
    .write = guard_write,
    .timer = guard_timer,
    .store = store_raw,
    .serve = guard_serve,
    .summarise = guard_summarise,
};
