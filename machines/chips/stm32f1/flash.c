/* The flash controller and the option bytes (RM0008 section 3.3.3, and the manual PM0075). The
 * second bank's registers are those of ST's stm32f103xg.h. */
#include "emulator/hw/memory.h"
#include "emulator/hw/writes.h"
#include "machines/chips/stm32f1/stm32f1.h"

enum {
    ACR = 0x00,
    KEYR = 0x04,
    OPTKEYR = 0x08,
    SR = 0x0c,
    CR = 0x10,
    AR = 0x14,
    OBR = 0x1c,
    WRPR = 0x20
};
enum { ACR_LATENCY = 7, ACR_STORED = 0x1f, ACR_PREFETCH = BIT(4) };
enum { SR_BSY = BIT(0), SR_PGERR = BIT(2), SR_WRPRTERR = BIT(4), SR_EOP = BIT(5) };
enum { CR_PG = BIT(0), CR_PER = BIT(1), CR_MER = BIT(2), CR_OPTPG = BIT(4), CR_OPTER = BIT(5) };
enum {
    CR_STRT = BIT(6),
    CR_LOCK = BIT(7),
    CR_OPTWRE = BIT(9),
    CR_ERRIE = BIT(10),
    CR_EOPIE = BIT(12)
};
enum { CR_STORED = 0x14b7 };
enum { OBR_ERROR = BIT(0), OBR_PROTECTED = BIT(1), OBR_USER = 2, OBR_BFB2 = BIT(5) };
/* Each option is a byte and then its complement. */
enum { OPTION_RDP, OPTION_USER, OPTION_WRP = 4, OPTIONS = 8, UNPROTECTED = 0xa5 };
enum { BYTES_PER_WRP_BIT = 4 << 10 };
/* The manual asks for a cycle of flash access for each 24 MHz, and so for three at most. */
enum { HZ_PER_ACCESS_CYCLE = 24000000, MAX_ACCESS_CYCLES = 3 };
/* The second bank has what is past the first, and its own KEYR, SR, CR and AR. */
enum { BANKS = 2, FIRST_BANK_SIZE = 512 << 10, SECOND_BANK_REGISTERS = 0x40 };
/* Each bank has a timer for the end of its operation. */
enum { FETCH_TIMER = BANKS, FLASH_TIMERS };

static const uint32_t keys[] = {0x45670123, 0xcdef89ab};

#define PROGRAM_TIME (105 * VTIME_US / 2) /* datasheet, typical */
#define ERASE_TIME (20 * VTIME_MS)        /* datasheet: 20 to 40 */
/* How often a CPU that runs from RAM during an operation is checked for a return to flash. */
#define FETCH_CHECK_TIME (4 * VTIME_US)

typedef struct {
    bool is_of_options, erases;
    uint32_t offset, size;
    uint8_t bytes[2];
    VTime started_at;
} Operation;

typedef struct {
    uint32_t sr, cr, ar;
    uint32_t keys_seen;
    bool is_locked_for_good; /* until a reset */
    Operation operation;
} Bank;

typedef struct {
    uint32_t acr;
    uint32_t obr, wrpr; /* the options, as of the last reset */
    uint32_t option_keys_seen;
    bool has_seen_debugger; /* under read-out protection; until the supply goes */
    Bank banks[BANKS];      /* the first also serves the options */
} Stm32Flash;

static Memory *array_of(const Device *dev)
{
    return device_memory(dev, dev->variant);
}

static Memory *options_of(const Device *dev)
{
    return device_memory(dev, dev->variant + 1);
}

static uint32_t index_of(const Device *dev, const Bank *bank)
{
    return (uint32_t)(bank - ((const Stm32Flash *)device_state(dev))->banks);
}

/* Its `base` is an offset into flash. */
static MemorySpec extent_of(const Device *dev, const Bank *bank)
{
    const uint32_t size = array_of(dev)->spec->size;

    return index_of(dev, bank)
               ? (MemorySpec){.base = FIRST_BANK_SIZE, .size = size - FIRST_BANK_SIZE}
               : (MemorySpec){.size = MIN(size, FIRST_BANK_SIZE)};
}

static VTime duration_of(const Operation *operation)
{
    return operation->erases ? ERASE_TIME : PROGRAM_TIME;
}

/* Real chips have a margin over the manual's speeds; that it is twofold is assumed. */
static bool is_read_too_fast(Device *dev)
{
    const uint32_t cycles = (((const Stm32Flash *)device_state(dev))->acr & ACR_LATENCY) + 1;
    const VTime access = cycles * device_input(dev, FLASH_IN_HCLK);
    const VTime needed = vtime_period(HZ_PER_ACCESS_CYCLE);

    if (!access || access >= needed || cycles >= MAX_ACCESS_CYCLES) {
        return false;
    }
    device_misused(dev, "ACR.LATENCY is too low: flash needs a wait state above 24 MHz, and two "
                        "above 48 MHz");
    return 2 * access < needed;
}

/* Read-out protection has two locks. A debugger sets the first. A boot from anywhere but flash sets
 * the second, which lasts only until the next reset. */
static bool is_locked(const Device *dev)
{
    const Stm32Flash *flash = device_state(dev);

    return flash->has_seen_debugger ||
           (flash->obr & OBR_PROTECTED && device_input(dev, FLASH_IN_BOOTS_ELSEWHERE));
}

static bool interrupts(const Bank *bank)
{
    return bank->sr & ((bank->cr & CR_EOPIE ? SR_EOP : 0U) |
                       (bank->cr & CR_ERRIE ? SR_PGERR | SR_WRPRTERR : 0U));
}

static void drive_outputs(Device *dev)
{
    Stm32Flash *flash = device_state(dev);

    if (flash->obr & OBR_PROTECTED && device_input(dev, FLASH_IN_DEBUGGER)) {
        flash->has_seen_debugger = true;
        device_notice(dev, "a debugger has attached under read-out protection, so not even the CPU "
                           "can read flash until the next power cycle");
    }
    device_output(dev, FLASH_OUT_BARRED,
                  is_read_too_fast(dev) ? FLASH_UNREADABLE
                  : is_locked(dev)      ? FLASH_LOCKED
                                        : FLASH_OPEN);
    device_output(dev, FLASH_OUT_WAIT_STATES, flash->acr & ACR_LATENCY);
    device_output(dev, FLASH_OUT_IRQ, interrupts(&flash->banks[0]) || interrupts(&flash->banks[1]));
}

/* The CPU runs on from one bank while the other is busy. */
static void stall_if_fetching(Device *dev)
{
    const Bank *banks = ((const Stm32Flash *)device_state(dev))->banks;
    bool is_busy = false;
    bool is_fetching = false;

    for (const Bank *bank = banks; bank < banks + BANKS; bank++) {
        if (bank->sr & SR_BSY) {
            MemorySpec extent = extent_of(dev, bank);

            extent.base += array_of(dev)->spec->base;
            is_busy = true;
            is_fetching |= device_cpu_runs_from(dev, &(Memory){.spec = &extent});
        }
    }
    device_output(dev, FLASH_OUT_STALL, is_fetching);
    device_schedule(dev, FETCH_TIMER,
                    is_busy && !is_fetching ? device_now(dev) + FETCH_CHECK_TIME : VTIME_NEVER);
}

static void end_operation(Device *dev, Bank *bank, VTime done)
{
    const Operation *operation = &bank->operation;

    if (!(bank->sr & SR_BSY)) {
        return;
    }
    memory_program(operation->is_of_options ? options_of(dev) : array_of(dev), operation->offset,
                   operation->erases ? NULL : operation->bytes, operation->size,
                   (WriteProgress){done, duration_of(operation), device_noise(dev)});
    if (done < duration_of(operation)) {
        device_notice(dev, "a reset or a power cut has left a write or an erase half done");
    }
    bank->sr = (bank->sr & ~(uint32_t)SR_BSY) | SR_EOP;
    bank->cr &= ~(uint32_t)CR_STRT;
    device_schedule(dev, index_of(dev, bank), VTIME_NEVER);
    stall_if_fetching(dev);
}

static void flash_timer(Device *dev, uint32_t timer)
{
    if (timer == FETCH_TIMER) {
        stall_if_fetching(dev);
    } else {
        end_operation(dev, &((Stm32Flash *)device_state(dev))->banks[timer], VTIME_NEVER);
        drive_outputs(dev);
    }
}

static void flash_finish(Device *dev)
{
    for (uint32_t bank = 0; bank < BANKS; bank++) {
        flash_timer(dev, bank);
    }
}

/* False if it cannot be done. */
static bool begin(Device *dev, Bank *bank, Operation operation)
{
    if (!device_input(dev, FLASH_IN_HSI_RUNS)) {
        device_misused(dev, "nothing is programmed or erased while the HSI oscillator is off");
        return false;
    }
    bank->operation = operation;
    bank->operation.started_at = device_now(dev);
    bank->sr |= SR_BSY;
    device_begin_write_at(dev, duration_of(&operation),
                          (operation.is_of_options ? options_of(dev) : array_of(dev))->spec->base +
                              operation.offset,
                          operation.erases);
    device_schedule(dev, index_of(dev, bank), device_now(dev) + duration_of(&operation));
    stall_if_fetching(dev);
    return true;
}

static void load_options(Device *dev)
{
    Stm32Flash *flash = device_state(dev);
    const uint8_t *pair = memory_bytes(options_of(dev));
    uint64_t values = 0;
    bool has_error = false;

    for (uint32_t i = 0; i < OPTIONS; i++, pair += 2) {
        const bool ok = (pair[0] ^ pair[1]) == 0xff;

        has_error |= !ok && (pair[0] & pair[1]) != MEMORY_ERASED;
        values |= (uint64_t)(ok ? pair[0] : MEMORY_ERASED) << 8 * i;
    }
    flash->obr = ((uint32_t)values >> 8 * OPTION_USER) << OBR_USER | (has_error ? OBR_ERROR : 0U) |
                 ((values & 0xff) == UNPROTECTED ? 0U : OBR_PROTECTED);
    flash->wrpr = (uint32_t)(values >> 8 * OPTION_WRP);
    for (uint32_t line = FLASH_OUT_HARDWARE_WATCHDOG; line < FLASH_OUTPUTS; line++) {
        device_output(dev, line,
                      !(flash->obr & BIT(OBR_USER + line - FLASH_OUT_HARDWARE_WATCHDOG)));
    }
    if (!(flash->obr & OBR_BFB2) && stm32_density(dev) == XL_DENSITY) {
        device_not_modelled(dev, "booting from the second bank, which the option BFB2 asks for");
    }
}

static void flash_reset(Device *dev, Reset reset)
{
    Stm32Flash *flash = device_state(dev);

    for (Bank *bank = flash->banks; bank < flash->banks + BANKS; bank++) {
        end_operation(dev, bank, device_now(dev) - bank->operation.started_at);
    }
    *flash = (Stm32Flash){
        .acr = ACR_PREFETCH,
        .banks = {{.cr = CR_LOCK}, {.cr = CR_LOCK}},
        .has_seen_debugger = flash->has_seen_debugger && !(reset.domains & DOMAIN_RETAINED),
    };
    if (reset.cause != RESET_LOCAL) {
        load_options(dev);
    }
    drive_outputs(dev);
}

/* The last bit covers all the rest, and read-out protection adds the first. */
static bool is_write_protected(const Stm32Flash *flash, uint32_t offset, uint32_t size)
{
    const uint32_t covered = ~flash->wrpr | (flash->obr & OBR_PROTECTED ? 1 : 0);
    const uint32_t first = MIN(offset / BYTES_PER_WRP_BIT, 31);
    const uint32_t last = MIN((offset + size - 1) / BYTES_PER_WRP_BIT, 31);

    return covered >> first << (31 - (last - first));
}

static void erase_page(Device *dev, Bank *bank)
{
    const MemorySpec *spec = array_of(dev)->spec;
    const uint32_t size =
        device_option(dev, STM32_OPTION_FLASH) <= MEDIUM_DENSITY_FLASH ? 1 << 10 : 2 << 10;
    const uint32_t offset = bank->ar % spec->base % spec->size / size * size;

    if (bank->ar % size == size / 2 && size == spec->page_size) {
        device_hint(dev, (LogHint){"page_size", "flash", .value = "128KiB"},
                    "erasing 0x%08x erases all of its 2 KiB page; for a chip with 1 KiB pages",
                    bank->ar);
    }
    if (offset / FIRST_BANK_SIZE != index_of(dev, bank)) { /* that it does nothing is assumed */
        device_misused(dev, "0x%08x is not erased, as it is in the other bank", bank->ar);
    } else if (is_locked(dev) || is_write_protected(device_state(dev), offset, size)) {
        bank->sr |= SR_WRPRTERR;
    } else {
        begin(dev, bank, (Operation){.erases = true, .offset = offset, .size = size});
    }
}

static void write_cr(Device *dev, Bank *bank, uint32_t value)
{
    const Stm32Flash *flash = device_state(dev);
    const bool is_second = index_of(dev, bank);
    const MemorySpec all = extent_of(dev, bank);

    if (bank->cr & CR_LOCK) {
        if (value & (CR_PG | CR_STRT) && !(value & bank->cr & CR_PG)) {
            device_misused(dev, "CR%s is locked until both keys are written to KEYR%s",
                           is_second ? "2" : "", is_second ? "2" : "");
        }
        return;
    }
    value &= is_second ? ~(uint32_t)(CR_OPTPG | CR_OPTER) : UINT32_MAX;
    bank->cr = (value & CR_STORED) | (bank->cr & ((value & CR_OPTWRE) | CR_STRT));
    if (!(value & CR_STRT) || bank->sr & SR_BSY) {
        return;
    }
    if (value & CR_MER && ~flash->wrpr >> (is_second ? 31 : 0)) {
        bank->sr |= SR_WRPRTERR;
    } else if (value & CR_MER) {
        begin(dev, bank, (Operation){.erases = true, .offset = all.base, .size = all.size});
    } else if (value & CR_PER) {
        erase_page(dev, bank);
    } else if (value & CR_OPTER && bank->cr & CR_OPTWRE) {
        begin(dev, bank, (Operation){.is_of_options = true, .erases = true, .size = 2 * OPTIONS});
    }
    bank->cr |= bank->sr & SR_BSY ? CR_STRT : 0;
}

/* Returns whether that was the last key. */
static bool take_key(uint32_t *seen, uint32_t key)
{
    const bool is_right = key == keys[*seen];

    *seen = is_right && *seen == 0;
    return is_right && *seen == 0;
}

static void write_key(Device *dev, Bank *bank, uint32_t key)
{
    if (key != keys[bank->keys_seen]) {
        bank->is_locked_for_good = true;
        bank->cr |= CR_LOCK;
        device_misused(dev, "a wrong key locks CR until the next reset");
    }
    if (take_key(&bank->keys_seen, key) && !bank->is_locked_for_good) {
        bank->cr &= ~(uint32_t)CR_LOCK;
    }
}

/* Turns a register of the second bank into its twin of the first. */
static Bank *bank_of_register(const Device *dev, uint32_t *offset)
{
    const uint32_t twin = *offset - SECOND_BANK_REGISTERS;
    const bool is_second = twin >= KEYR && twin <= AR && twin != OPTKEYR &&
                           array_of(dev)->spec->size > FIRST_BANK_SIZE;

    *offset = is_second ? twin : *offset;
    return &((Stm32Flash *)device_state(dev))->banks[is_second];
}

static uint32_t flash_read(Device *dev, uint32_t offset)
{
    const Stm32Flash *flash = device_state(dev);
    const Bank *bank = bank_of_register(dev, &offset);

    device_steady_until(dev, VTIME_NEVER);
    switch (offset) {
    case ACR:
        return flash->acr | (flash->acr & ACR_PREFETCH) << 1;
    case KEYR:
    case OPTKEYR:
        return 0;
    case SR:
        return bank->sr;
    case CR:
        return bank->cr;
    case AR:
        return bank->ar;
    case OBR:
        return flash->obr;
    case WRPR:
        return flash->wrpr;
    default:
        return device_read_unmodelled(dev, offset);
    }
}

static void flash_write(Device *dev, uint32_t offset, uint32_t value, uint32_t lanes)
{
    Stm32Flash *flash = device_state(dev);
    Bank *bank = bank_of_register(dev, &offset);

    switch (offset) {
    case ACR:
        flash->acr = merge_bits(flash->acr, value, lanes & ACR_STORED);
        break;
    case KEYR:
        write_key(dev, bank, value);
        break;
    case OPTKEYR:
        bank->cr |=
            take_key(&flash->option_keys_seen, value) && !(bank->cr & CR_LOCK) ? CR_OPTWRE : 0;
        break;
    case SR:
        bank->sr &= ~(value & lanes & (SR_PGERR | SR_WRPRTERR | SR_EOP));
        break;
    case CR:
        write_cr(dev, bank, merge_bits(bank->cr, value, lanes));
        break;
    case AR:
        bank->ar = merge_bits(bank->ar, value, lanes);
        break;
    case OBR:
    case WRPR:
        break;
    default:
        device_write_unmodelled(dev, offset);
    }
    drive_outputs(dev);
}

/* Read-out protection comes off only with all that it protects. */
static void erase_if_unprotecting(Device *dev, const MemoryAccess *access)
{
    const Stm32Flash *flash = device_state(dev);
    Memory *array = array_of(dev);

    if (access->memory == options_of(dev) && flash->obr & OBR_PROTECTED && access->offset < 2 &&
        (access->offset ? memory_bytes(access->memory)[0] : access->written[0]) == UNPROTECTED) {
        device_notice(dev, "removing read-out protection has erased all of flash");
        memory_erase(array, 0, array->spec->size);
    }
}

static bool flash_store(Device *dev, const MemoryAccess *access)
{
    Stm32Flash *flash = device_state(dev);
    const bool is_of_options = access->memory == options_of(dev);
    Bank *bank = &flash->banks[access->offset / FIRST_BANK_SIZE];
    const uint32_t needed = is_of_options ? CR_OPTPG | CR_OPTWRE : CR_PG;
    uint8_t old[2];
    Operation operation = {.is_of_options = is_of_options, .offset = access->offset, .size = 2};

    if ((bank->cr & needed) != needed || access->size != 2 || access->offset % 2) {
        device_misused(dev, "the write to 0x%08x faults: %s takes only half-words, with %s set",
                       access->memory->spec->base + access->offset, access->memory->spec->name,
                       is_of_options         ? "CR.OPTPG"
                       : index_of(dev, bank) ? "CR2.PG"
                                             : "CR.PG");
        return false;
    }
    if (bank->cr & (CR_PER | CR_MER | CR_OPTER)) {
        device_misused(dev, "nothing is programmed while CR.%s is still set from an erase",
                       bank->cr & CR_PER   ? "PER"
                       : bank->cr & CR_MER ? "MER"
                                           : "OPTER");
        return true;
    }
    end_operation(dev, bank, VTIME_NEVER); /* the bus waits for the one before */
    memory_read(access->memory, access->offset, old, sizeof old);
    operation.bytes[0] = access->written[0];
    operation.bytes[1] = is_of_options ? (uint8_t)~access->written[0] : access->written[1];
    if (!is_of_options && (is_locked(dev) || is_write_protected(flash, access->offset, 2))) {
        bank->sr |= SR_WRPRTERR;
    } else if ((old[0] & old[1]) != MEMORY_ERASED && (operation.bytes[0] | operation.bytes[1])) {
        bank->sr |= is_of_options ? SR_WRPRTERR : SR_PGERR;
    } else if (begin(dev, bank, operation)) {
        erase_if_unprotecting(dev, access);
    }
    drive_outputs(dev);
    return true;
}

static const char *flash_admit(Device *dev, const MemoryAccess *access)
{
    const Stm32Flash *flash = device_state(dev);

    if (access->memory == options_of(dev)) {
        if (access->written) {
            erase_if_unprotecting(dev, access);
        }
        return NULL;
    }
    if (is_locked(dev)) {
        return "read-out protection";
    }
    return access->written && is_write_protected(flash, access->offset, access->size)
               ? "write protection"
               : NULL;
}

static void flash_input(Device *dev, G_GNUC_UNUSED uint32_t line, G_GNUC_UNUSED uint64_t value)
{
    drive_outputs(dev);
}

const DeviceType stm32_flash = {
    .summary = "wait states, programming, erasing, option bytes, read-out and write protection",
    .not_modelled = "wear, the prefetch buffer, the least supply for programming, the stall of a "
                    "load from a busy bank by code elsewhere, booting from a second bank",
    .registers = "ACR KEYR OPTKEYR SR CR AR - OBR WRPR @44 KEYR2 - SR2 CR2 AR2",
    .state_size = sizeof(Stm32Flash),
    .inputs = FLASH_INPUTS,
    .outputs = FLASH_OUTPUTS,
    .timers = FLASH_TIMERS,
    .domains = DOMAIN_CORE | DOMAIN_RETAINED,
    .clears_itself = true,
    .reset = flash_reset,
    .read = flash_read,
    .write = flash_write,
    .timer = flash_timer,
    .input = flash_input,
    .store = flash_store,
    .admit = flash_admit,
    .finish = flash_finish,
};
