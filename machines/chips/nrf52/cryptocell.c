/* The CryptoCell's switch, and its host interface: interrupts, clocks, the always-on domain with
 * the device key, and the way to each engine's registers. */
#include "machines/chips/nrf52/cryptocell.h"

#include <string.h>

#include "sram_model/keyed_random.h"

enum { SWITCH_ENABLE = 0x500 };
enum {
    CLK_STATUS = 0x824,
    VERSION = 0x928,
    CONTEXT_ID = 0x930,
    ICR = 0xa08,
    HOST_SIGNATURE = 0xa24,
    HOST_BOOT = 0xa28,
    HOST_CRYPTOKEY_SEL = 0xa38,
    HOST_IOT_KPRTL_LOCK = 0xa4c,
    HOST_IOT_KDR = 0xa50,
    HOST_IOT_LCS = 0xa60,
};
enum { KEY_DEVICE, KEY_FIXED, ALL_KEY_WORDS = 0xf };
enum { LCS_DEBUG = 0, LCS_SECURE = 2, LCS_STATE = 7, LCS_IS_VALID = BIT(8) };
enum { ENDIANNESS_WORD_ORDER = BIT(11) | BIT(15) };

static const CcRegister host_registers[] = {
    {AES_CLK, 1, 1, .is_write_only = true},
    {HASH_CLK, 2, 1, .is_write_only = true},
    {DMA_CLK, 1, 1, .at_reset = 1, .is_write_only = true},
    {CLK_STATUS, .count = 1, .at_reset = BIT(8)},
    {CHACHA_CLK, 1, 1, .is_write_only = true},
    {CRYPTO_CTL, 1, 0x1f, .is_write_only = true},
    {CRYPTO_BUSY, .count = 1},
    {HASH_BUSY, .count = 1},
    /* Not in the SVD. Nordic's library checks its top byte; the rest is assumed. */
    {VERSION, .count = 1, .at_reset = 0xf0000000},
    {CONTEXT_ID, 1, .kept = 0xff},
    {IRR, .count = 1},
    {IMR, 1, 0x7f0, .at_reset = 0x01ffffff},
    {ICR, 1, .is_write_only = true},
    {HOST_ENDIANNESS, .count = 1},
    {HOST_SIGNATURE, .count = 1, .at_reset = 0x20e00000},
    {HOST_BOOT, .count = 1, .at_reset = 0x4622982c},
    {HOST_CRYPTOKEY_SEL, 1, .kept = 3},
    {HOST_IOT_KPRTL_LOCK, .count = 6},
    {0},
};

static void update_interrupt(Device *dev)
{
    device_output(dev, CC_OUT_IRQ, (cc_get(dev, IRR) & ~cc_get(dev, IMR)) != 0);
}

void cc_request(Device *dev, uint32_t bits)
{
    if (bits & ~cc_get(dev, IRR)) {
        *cc_word(dev, IRR) |= bits;
        update_interrupt(dev);
    }
}

bool cc_has_clock(Device *dev, uint32_t clock, const char *engine)
{
    if (!cc_get(dev, clock)) {
        device_misused(dev, "%s_CLK is off, so that engine does nothing", engine);
    }
    return cc_get(dev, clock);
}

bool cc_hardware_key(Device *dev, uint32_t key[CC_AES_BLOCK / 4])
{
    const CcAlwaysOn *kept = &((CryptoCell *)device_state(dev))->always_on;
    const uint32_t choice = cc_get(dev, HOST_CRYPTOKEY_SEL);

    memset(key, 0, CC_AES_BLOCK);
    if (choice == KEY_DEVICE && kept->device_key_written == ALL_KEY_WORDS) {
        memcpy(key, kept->device_key, CC_AES_BLOCK);
    } else if (choice == KEY_DEVICE) {
        device_misused(dev, "the device key has not been written since the last reset, so AES uses "
                            "a key of zeros");
    } else if (choice == KEY_FIXED && !kept->is_fixed_key_locked) {
        device_not_modelled(dev, "the value of K_PRTL is not public, so another stands in for it");
        memset(key, 0xa5, CC_AES_BLOCK);
    }
    return choice <= KEY_FIXED;
}

/* The readable side of the always-on domain. */
static void show_always_on(Device *dev)
{
    const CcAlwaysOn *kept = &((CryptoCell *)device_state(dev))->always_on;

    *cc_word(dev, HOST_IOT_KPRTL_LOCK) = kept->is_fixed_key_locked;
    *cc_word(dev, HOST_IOT_KDR) = kept->device_key_written == ALL_KEY_WORDS;
    *cc_word(dev, HOST_IOT_LCS) = kept->lifecycle;
}

static void write_always_on(Device *dev, uint32_t offset, uint32_t value)
{
    CcAlwaysOn *kept = &((CryptoCell *)device_state(dev))->always_on;
    const uint32_t state = value & LCS_STATE;
    const uint32_t word = (offset - HOST_IOT_KDR) / 4;

    if (offset == HOST_IOT_KPRTL_LOCK) {
        kept->is_fixed_key_locked |= value & 1;
    } else if (offset == HOST_IOT_LCS) {
        if (!(kept->lifecycle & LCS_IS_VALID) && (state == LCS_DEBUG || state == LCS_SECURE)) {
            kept->lifecycle = state | LCS_IS_VALID;
        }
    } else if (kept->device_key_written & BIT(word) && (kept->lifecycle & LCS_STATE) != LCS_DEBUG) {
        device_misused(dev, "the device key is written once after a reset, so this is ignored");
    } else {
        kept->device_key[word] = value;
        kept->device_key_written |= BIT(word);
    }
    show_always_on(dev);
}

static void set_endianness(Device *dev, uint32_t value)
{
    if (!cc_engines(dev)->has_set_endianness) {
        cc_engines(dev)->has_set_endianness = true;
        *cc_word(dev, HOST_ENDIANNESS) = value & 0x8888;
    }
    if (cc_get(dev, HOST_ENDIANNESS) & ENDIANNESS_WORD_ORDER) {
        device_not_modelled(dev, "the order of words in ENDIANNESS is ignored");
    }
}

static void host_written(Device *dev, uint32_t offset, uint32_t value)
{
    if (offset <= CHACHA_CLK) {
        *cc_word(dev, CLK_STATUS) = cc_get(dev, AES_CLK) | cc_get(dev, HASH_CLK) << 2 |
                                    cc_get(dev, PKA_CLK) << 3 | cc_get(dev, CHACHA_CLK) << 7 |
                                    cc_get(dev, DMA_CLK) << 8;
        cc_dma_resume(dev);
    } else if (offset == ICR || offset == IMR) {
        *cc_word(dev, IRR) &= offset == ICR ? ~value : UINT32_MAX;
        *cc_word(dev, IRR) |= cc_rng_wants_interrupt(dev) ? IRR_RNG : 0;
        cc_pka_schedule(dev);
        update_interrupt(dev);
    } else if (offset == HOST_ENDIANNESS) {
        set_endianness(dev, value);
    } else if (offset >= HOST_IOT_KPRTL_LOCK) {
        write_always_on(dev, offset, value);
    }
}

static const CcEngine host = {host_registers, .written = host_written};

static const struct {
    uint32_t end;
    const CcEngine *engine;
} engines[] = {{0x100, &cc_pka},  {0x380, &cc_rng}, {0x400, &cc_chacha},         {0x640, &cc_aes},
               {0x800, &cc_hash}, {0xc00, &host},   {CC_REGISTERS_SIZE, &cc_dma}};

static const CcRegister *find_register(uint32_t offset, const CcEngine **engine)
{
    size_t i = 0;

    while (offset >= engines[i].end) {
        i++;
    }
    *engine = engines[i].engine;
    for (const CcRegister *reg = (*engine)->registers; reg->count; reg++) {
        if (offset - reg->offset < 4U * reg->count) {
            return reg;
        }
    }
    return NULL;
}

void cc_reset_registers(Device *dev, const CcEngine *engine)
{
    for (const CcRegister *reg = engine->registers; reg->count; reg++) {
        for (uint32_t i = 0; i < reg->count; i++) {
            cc_word(dev, reg->offset)[i] = reg->at_reset;
        }
    }
}

static uint32_t cc_read(Device *dev, uint32_t offset)
{
    const CcPka *pka = &cc_engines(dev)->pka;
    const CcEngine *engine = NULL;
    const CcRegister *reg = NULL;

    if (!((CryptoCell *)device_state(dev))->is_enabled) {
        device_misused(dev, "read while CRYPTOCELL.ENABLE is 0, which gives 0");
        device_steady_until(dev, VTIME_NEVER);
        return 0;
    }
    if (pka->is_running && pka->done_at <= device_now(dev)) {
        cc_pka_catch_up(dev);
    }
    /* A driver asks this before each operation, and seldom twice if the answer is yes. */
    if (offset == PKA_PIPE && !pka->has_queued && pka->is_running) {
        return 1;
    }
    device_steady_until(dev, pka->is_running ? pka->done_at : VTIME_NEVER);
    if (offset == PKA_PIPE || offset == PKA_DONE) {
        return cc_get(dev, offset);
    }
    reg = find_register(offset, &engine);
    if (!reg) {
        return device_read_unmodelled(dev, offset);
    }
    if (reg->is_write_only) {
        return 0;
    }
    return engine->read ? engine->read(dev, offset) : cc_get(dev, offset);
}

static void cc_write(Device *dev, uint32_t offset, uint32_t value, uint32_t lanes)
{
    const CcEngine *engine = NULL;
    const CcRegister *reg = NULL;

    if (!((CryptoCell *)device_state(dev))->is_enabled) {
        /* Nordic's libraries write these two, to no effect, just after they have switched it off.
         */
        if (offset != IMR && offset != HOST_ENDIANNESS) {
            device_misused(dev, "written while CRYPTOCELL.ENABLE is 0, which does nothing");
        }
        return;
    }
    value &= lanes;
    cc_pka_catch_up(dev);
    if (offset == PKA_OPCODE) {
        cc_pka_issue(dev, value);
        return;
    }
    reg = find_register(offset, &engine);
    if (!reg) {
        device_write_unmodelled(dev, offset);
        return;
    }
    *cc_word(dev, offset) = merge_bits(cc_get(dev, offset), value, reg->kept);
    engine->written(dev, offset, value);
}

static void cc_timer(Device *dev, uint32_t timer)
{
    if (timer == CC_TIMER_DMA) {
        cc_dma_timer(dev);
    } else if (timer == CC_TIMER_PKA) {
        cc_pka_catch_up(dev);
    } else {
        cc_rng_timer(dev, timer);
    }
}

/* A pattern of the chip's own stands in for the cells' physics. */
static void power_up_srams(Device *dev)
{
    CryptoCell *cc = device_state(dev);
    const uint64_t key =
        random_subkey(random_chip_key(RANDOM_UNIQUE_ID, device_chip(dev)), dev->base);

    if (cc->has_sram_values) {
        return;
    }
    cc->has_sram_values = true;
    for (uint32_t i = 0; i < CC_PKA_LIMBS; i++) {
        cc->pka_sram[i] = random_at(key, i);
    }
    for (uint32_t i = 0; i < CC_RNG_SRAM_SIZE; i++) {
        cc->rng_sram[i] = (uint8_t)random_at(key, CC_PKA_LIMBS + i);
    }
}

static void reset_engines(Device *dev)
{
    for (size_t i = 0; i < G_N_ELEMENTS(engines); i++) {
        cc_reset_registers(dev, engines[i].engine);
    }
    show_always_on(dev);
}

static void switch_off(Device *dev)
{
    CryptoCell *cc = device_state(dev);

    if (cc->is_enabled) {
        cc_pka_catch_up(dev);
        cc->is_enabled = false;
        cc->engines = (CcEngines){0};
        for (uint32_t timer = 0; timer < CC_TIMERS; timer++) {
            device_schedule(dev, timer, VTIME_NEVER);
        }
        device_output(dev, CC_OUT_IRQ, false);
    }
}

static void cc_input(Device *dev, G_GNUC_UNUSED uint32_t line, uint64_t is_enabled)
{
    switch_off(dev);
    if (is_enabled) {
        ((CryptoCell *)device_state(dev))->is_enabled = true;
        power_up_srams(dev);
        reset_engines(dev);
    }
}

/* The SRAMs keep their contents for as long as the core has power (assumed, as the worse case for
 * a secret that is left there). */
static void cc_reset(Device *dev, Reset reset)
{
    CryptoCell *cc = device_state(dev);

    switch_off(dev);
    cc->always_on = (CcAlwaysOn){.lifecycle = LCS_SECURE};
    cc->has_sram_values &= reset.cause != RESET_LOCAL;
}

static void serve_registers(Device *dev, const MemoryAccess *access, uint8_t *bytes)
{
    if (!((CryptoCell *)device_state(dev))->is_enabled) {
        reset_engines(dev); /* as whoever switches it on finds them */
    }
    for (uint32_t i = 0; i < access->size; i++) {
        const uint32_t offset = access->offset + i;
        const CcEngine *engine = NULL;
        const CcRegister *reg = find_register(offset, &engine);

        bytes[i] =
            (uint8_t)(reg && !reg->is_write_only ? cc_get(dev, offset) >> offset % 4 * 8 : 0);
    }
}

static void cc_serve(Device *dev, const MemoryAccess *access, G_GNUC_UNUSED MemoryView view,
                     uint8_t *bytes)
{
    CryptoCell *cc = device_state(dev);
    uint8_t *sram = access->memory == device_memory(dev, dev->variant + CC_MEMORY_PKA)
                        ? (uint8_t *)cc->pka_sram
                        : cc->rng_sram;

    cc_pka_catch_up(dev);
    power_up_srams(dev);
    if (access->memory != device_memory(dev, dev->variant + CC_MEMORY_REGISTERS)) {
        memcpy(access->written ? sram + access->offset : bytes,
               access->written ? access->written : sram + access->offset, access->size);
    } else if (access->written) {
        device_notice(dev, "a write to its registers by the memory's name does nothing; give the "
                           "register's address");
    } else {
        serve_registers(dev, access, bytes);
    }
}

const DeviceType nrf_cc310 = {
    .summary = "AES-128, SHA-1, SHA-2, ChaCha, the TRNG, the PKA, DMA and the device key",
    .not_modelled = "the value of K_PRTL, swapped word orders, and a wrong Barrett tag",
    .state_size = sizeof(CryptoCell),
    .inputs = CC_INPUTS,
    .outputs = CC_OUTPUTS,
    .timers = CC_TIMERS,
    .domains = DOMAIN_CORE,
    .clears_itself = true,
    .reset = cc_reset,
    .read = cc_read,
    .write = cc_write,
    .timer = cc_timer,
    .input = cc_input,
    .serve = cc_serve,
};

static uint32_t switch_read(Device *dev, uint32_t offset)
{
    device_steady_until(dev, VTIME_NEVER);
    return offset == SWITCH_ENABLE ? *(bool *)device_state(dev)
                                   : device_read_unmodelled(dev, offset);
}

static void switch_write(Device *dev, uint32_t offset, uint32_t value, uint32_t lanes)
{
    if (offset == SWITCH_ENABLE) {
        *(bool *)device_state(dev) = value & lanes & 1;
        device_output(dev, CRYPTOCELL_OUT_ENABLED, value & lanes & 1);
    } else {
        device_write_unmodelled(dev, offset);
    }
}

static void switch_reset(Device *dev, G_GNUC_UNUSED Reset reset)
{
    device_output(dev, CRYPTOCELL_OUT_ENABLED, false);
}

const DeviceType nrf_cryptocell = {
    .summary = "ENABLE, without which CC310 has no power",
    .state_size = sizeof(bool),
    .outputs = CRYPTOCELL_OUTPUTS,
    .domains = DOMAIN_CORE,
    .reset = switch_reset,
    .read = switch_read,
    .write = switch_write,
};
