/* The flash controller (section 4.3) and the access control lists (section 6.3). */
#include <string.h>

#include "emulator/hw/memory.h"
#include "emulator/hw/writes.h"
#include "machines/chips/nrf52/peripheral.h"

enum {
    READY = 0x400,
    READYNEXT = 0x408,
    CONFIG = 0x504,
    ERASEPAGE = 0x508,
    ERASEALL = 0x50c,
    ERASEPCR0 = 0x510, /* an older name for ERASEPAGE */
    ERASEUICR = 0x514,
    ERASEPAGEPARTIAL = 0x518,
    ERASEPAGEPARTIALCFG = 0x51c,
    ICACHECNF = 0x540,
    IHIT = 0x548,
    ACL_ADDR = 0x800,
    ACL_SIZE = 0x804,
    ACL_PERM = 0x808,
};
enum { CONFIG_WRITE = 1, CONFIG_ERASE = 2, CACHE_PROFILING = BIT(8) };
enum { ACL_REGIONS = CPU_FLASH_HOLES, ACL_STRIDE = 0x10, NO_WRITE = BIT(1), NO_READ = BIT(2) };

/* The specification's figures, which are maxima. */
#define WRITE_TIME (41 * VTIME_US)
#define ERASE_PAGE_TIME (85 * VTIME_MS)
#define ERASE_ALL_TIME (169 * VTIME_MS)

static const NrfRegister registers[] = {
    {READY, 0, 1, 2, READYNEXT - READY},
    {CONFIG, .writable = 3},
    {ERASEPAGE, 0, 0, 5, 4},
    {ERASEPAGEPARTIALCFG, 0x7f, .at_reset = 10},
    {ICACHECNF, .writable = 0x101},
    {IHIT, UINT32_MAX, 0, 2, 4},
    {ACL_ADDR, UINT32_MAX, 0, ACL_REGIONS, ACL_STRIDE},
    {ACL_SIZE, UINT32_MAX, 0, ACL_REGIONS, ACL_STRIDE},
    {ACL_PERM, NO_WRITE | NO_READ, 0, ACL_REGIONS, ACL_STRIDE},
    {0},
};

typedef struct {
    uint32_t memory, offset, size;
    bool erases, erases_uicr_too;
    uint8_t bytes[4];
    VTime duration;
    VTime done_before, lasts; /* a partial erase does only so much of its duration */
    VTime started_at;
    uint64_t noise;
} Operation;

typedef struct {
    NrfCommon common;
    bool is_busy;
    Operation operation;
} NrfNvmc;

static void set_busy(Device *dev, bool is_busy)
{
    NrfNvmc *nvmc = device_state(dev);

    nvmc->is_busy = is_busy;
    *nrf_word(dev, READY) = *nrf_word(dev, READYNEXT) = !is_busy;
    device_schedule(dev, 0, is_busy ? device_now(dev) + nvmc->operation.lasts : VTIME_NEVER);
    device_output(dev, NVMC_OUT_STALL,
                  is_busy && device_cpu_runs_from(dev, device_memory(dev, NRF_FLASH)));
}

static void end_operation(Device *dev, VTime spent)
{
    NrfNvmc *nvmc = device_state(dev);
    Operation *operation = &nvmc->operation;
    const WriteProgress progress = {operation->done_before + MIN(spent, operation->lasts),
                                    operation->duration, operation->noise};
    Memory *uicr = device_memory(dev, NRF_UICR);

    if (!nvmc->is_busy) {
        return;
    }
    memory_program(device_memory(dev, operation->memory), operation->offset,
                   operation->erases ? NULL : operation->bytes, operation->size, progress);
    /* Assumed: protection comes off only once all that it protects has gone. */
    if (operation->erases_uicr_too && progress.done >= progress.duration) {
        memory_erase(uicr, 0, uicr->spec->size);
    }
    if (spent < operation->lasts) {
        device_notice(dev, "a reset or a power cut has left a write or an erase half done");
    }
    operation->done_before = progress.done;
    set_busy(dev, false);
}

static void nvmc_finish(Device *dev)
{
    end_operation(dev, VTIME_NEVER);
}

static void nvmc_timer(Device *dev, G_GNUC_UNUSED uint32_t timer)
{
    nvmc_finish(dev);
}

static void begin(Device *dev, Operation operation)
{
    NrfNvmc *nvmc = device_state(dev);

    if (device_input(dev, NVMC_IN_POWER_FAILING)) {
        device_notice(dev, "the power-fail comparator has stopped a write or an erase");
        return;
    }
    operation.lasts = operation.lasts ? operation.lasts : operation.duration;
    operation.noise = operation.noise ? operation.noise : device_noise(dev);
    operation.started_at = device_now(dev);
    nvmc->operation = operation;
    device_begin_write_at(dev, operation.lasts,
                          device_memory(dev, operation.memory)->spec->base + operation.offset,
                          operation.erases);
    set_busy(dev, true);
}

static bool is_denied(const Device *dev, uint32_t permission, uint32_t offset, uint32_t size)
{
    for (uint32_t at = 0; at < ACL_REGIONS * ACL_STRIDE; at += ACL_STRIDE) {
        const uint64_t start = nrf_get(dev, ACL_ADDR + at);
        const uint64_t end = start + nrf_get(dev, ACL_SIZE + at);

        if (nrf_get(dev, ACL_PERM + at) & permission &&
            MAX(start, offset) < MIN(end, offset + size)) {
            return true;
        }
    }
    return false;
}

static bool uicr_asks_for_protection(const Device *dev)
{
    return memory_bytes(device_memory(dev, NRF_UICR))[UICR_APPROTECT] == 0;
}

/* Successive partial erases of one page add up. */
static void continue_erase(const Device *dev, Operation *erase)
{
    const Operation *last = &((const NrfNvmc *)device_state(dev))->operation;

    erase->lasts = MAX(nrf_get(dev, ERASEPAGEPARTIALCFG), 1) * VTIME_MS;
    if (last->erases && last->memory == erase->memory && last->offset == erase->offset) {
        erase->done_before = last->done_before;
        erase->noise = last->noise;
    }
}

static void erase(Device *dev, uint32_t offset, uint32_t value)
{
    const uint32_t flash_size = device_memory(dev, NRF_FLASH)->spec->size;
    Operation operation = {NRF_FLASH, value / NRF_FLASH_PAGE * NRF_FLASH_PAGE, NRF_FLASH_PAGE,
                           .erases = true, .duration = ERASE_PAGE_TIME};

    nvmc_finish(dev);
    if (offset == ERASEALL) {
        operation = (Operation){NRF_FLASH, 0, flash_size, true, true, .duration = ERASE_ALL_TIME};
    } else if (offset == ERASEUICR) {
        operation.memory = NRF_UICR;
    } else if (offset == ERASEPAGEPARTIAL) {
        continue_erase(dev, &operation);
    }
    if (nrf_get(dev, CONFIG) != CONFIG_ERASE) {
        device_misused(dev, "an erase is ignored, as CONFIG does not enable erasing");
    } else if (operation.offset >= flash_size) {
        device_misused(dev, "there is no page at 0x%08x to erase", value);
    } else if (operation.memory == NRF_UICR && uicr_asks_for_protection(dev)) {
        device_misused(dev, "under APPROTECT, the UICR is erased only with all of flash");
    } else if (operation.memory == NRF_FLASH &&
               is_denied(dev, NO_WRITE, operation.offset, operation.size)) {
        device_misused(dev, "the ACL blocks an erase at 0x%08x", operation.offset);
    } else {
        begin(dev, operation);
    }
}

/* Each ACL register takes one value that is not 0, until the next reset. */
static bool nvmc_write(Device *dev, uint32_t offset, uint32_t value)
{
    const bool takes_a_page = offset != ERASEALL && offset != ERASEUICR;

    if (offset >= ERASEPAGE && offset <= ERASEPAGEPARTIAL && (takes_a_page || value & 1)) {
        erase(dev, offset, takes_a_page ? value : 0);
    } else if (offset == ICACHECNF && value & CACHE_PROFILING) {
        device_not_modelled(dev, "the instruction cache, so its counters stand still");
    }
    return offset >= ACL_ADDR && nrf_get(dev, offset);
}

static void drive_holes(Device *dev)
{
    for (uint32_t region = 0; region < ACL_REGIONS; region++) {
        const uint32_t at = region * ACL_STRIDE;

        device_output(dev, NVMC_OUT_HOLE + region,
                      nrf_get(dev, ACL_PERM + at) & NO_READ
                          ? (uint64_t)nrf_get(dev, ACL_ADDR + at) << 32 |
                                nrf_get(dev, ACL_SIZE + at)
                          : 0);
    }
}

static void nvmc_reset(Device *dev, Reset reset)
{
    NrfNvmc *nvmc = device_state(dev);

    end_operation(dev, device_now(dev) - nvmc->operation.started_at);
    memset(nvmc, 0, sizeof *nvmc);
    nrf_reset(dev, reset);
    drive_holes(dev);
}

static const char *nvmc_admit(Device *dev, const MemoryAccess *access)
{
    return access->memory == device_memory(dev, NRF_FLASH) &&
                   is_denied(dev, access->written ? NO_WRITE : NO_READ, access->offset,
                             access->size)
               ? "the ACL"
               : NULL;
}

static bool nvmc_store(Device *dev, const MemoryAccess *access)
{
    const uint32_t address = access->memory->spec->base + access->offset;
    Operation operation = {access->memory == device_memory(dev, NRF_FLASH) ? NRF_FLASH : NRF_UICR,
                           access->offset, 4, .duration = WRITE_TIME};

    if (nrf_get(dev, CONFIG) != CONFIG_WRITE) {
        device_misused(dev, "the write to 0x%08x is ignored, as CONFIG does not enable writing",
                       address);
        return true;
    }
    if (access->size != 4 || access->offset % 4) {
        device_misused(dev, "the write to 0x%08x faults: flash takes only whole words", address);
        return false;
    }
    if (nvmc_admit(dev, access)) {
        device_misused(dev, "the write to 0x%08x faults: the ACL blocks it", address);
        return false;
    }
    nvmc_finish(dev); /* the bus waits for the one before */
    memcpy(operation.bytes, access->written, sizeof operation.bytes);
    begin(dev, operation);
    return true;
}

/* The control access port's erase, which no protection stops. What it leaves in RAM is assumed. */
static void nvmc_input(Device *dev, uint32_t line, uint64_t value)
{
    if (line != NVMC_IN_ERASE_ALL || !value) {
        return;
    }
    nvmc_finish(dev);
    for (uint32_t index = NRF_SRAM; index <= NRF_UICR; index++) {
        memory_erase(device_memory(dev, index), 0, device_memory(dev, index)->spec->size);
    }
}

const NrfType nrf_nvmc = {
    .device =
        {
            NRF_DEVICE(NrfNvmc),
            .summary = "writing and erasing flash and the UICR, partial erases, the ACL, erase-all",
            .not_modelled = "wear, the limit of two writes to a word, the instruction cache",
            .inputs = NVMC_INPUTS,
            .outputs = NVMC_OUTPUTS,
            .timers = 1,
            .domains = DOMAIN_CORE,
            .clears_itself = true,
            .reset = nvmc_reset,
            .timer = nvmc_timer,
            .input = nvmc_input,
            .store = nvmc_store,
            .admit = nvmc_admit,
            .finish = nvmc_finish,
        },
    .registers = registers,
    .write = nvmc_write,
    .update = drive_holes,
};
