/* What the engines of the CryptoCell 310 (section 6.6) share. Registers follow Nordic's SVD, and
 * behaviour follows the open drivers of Arm, TF-M and Embassy; docs/reference/cryptocell.md lists
 * what is assumed. */
#ifndef MACHINES_CHIPS_NRF52_CRYPTOCELL_H
#define MACHINES_CHIPS_NRF52_CRYPTOCELL_H

#include "machines/chips/nrf52/nrf52.h"

#define CC_CYCLE (VTIME_SECOND / 64000000)

enum { CC_PKA_LIMBS = CC_PKA_SRAM_SIZE / 8, CC_AES_BLOCK = 16, CC_LONG_BLOCK = 64 };
/* The DMA moves so many bytes at a time, and a power cut leaves whole bursts. */
enum { CC_BURST = 256 };
enum { CC_TIMER_DMA, CC_TIMER_RNG, CC_TIMER_WATCHDOG, CC_TIMER_PKA, CC_TIMERS };

enum {
    RNG_CLK = 0x1c4,
    CHACHA_BUSY = 0x3b0,
    AES_BUSY = 0x470,
    AES_CLK = 0x810,
    HASH_CLK = 0x818,
    PKA_CLK = 0x81c,
    DMA_CLK = 0x820,
    CHACHA_CLK = 0x858,
    CRYPTO_CTL = 0x900,
    CRYPTO_BUSY = 0x910,
    HASH_BUSY = 0x91c,
    IRR = 0xa00,
    IMR = 0xa04,
    HOST_ENDIANNESS = 0xa0c,
};
enum {
    IRR_SRAM_TO_DIN = BIT(4),
    IRR_DOUT_TO_SRAM = BIT(5),
    IRR_MEM_TO_DIN = BIT(6),
    IRR_DOUT_TO_MEM = BIT(7),
    IRR_AHB_ERROR = BIT(8),
    IRR_PKA = BIT(9),
    IRR_RNG = BIT(10),
};

/* Bytes on their way into or out of an engine. */
typedef struct {
    uint32_t size;
    uint8_t bytes[CC_LONG_BLOCK];
} CcBlock;

typedef struct {
    uint32_t size;
    uint8_t bytes[CC_BURST + 2 * CC_LONG_BLOCK];
} CcOutput;

typedef struct {
    uint32_t address, left;
    bool is_rng_sram;
} CcChannel;

typedef struct {
    CcChannel source, destination;
    uint32_t cpu_bytes_left;
    bool is_moving; /* else it is idle, or waits for a clock or for room */
    CcOutput output;
} CcDma;

typedef struct {
    CcBlock input;
    uint8_t subkeys[2][CC_AES_BLOCK];
} CcAes;

typedef struct {
    CcBlock input;
    uint32_t latest_loaded; /* the offset of that word of HASH_H */
} CcHash;

typedef struct {
    bool is_collecting;
    uint32_t autocorrelation_failures; /* in a row */
    uint32_t dma_address, dma_samples_left;
} CcRng;

typedef struct {
    bool is_running, has_queued;
    uint32_t running, queued; /* opcodes */
    VTime done_at;
    uint32_t read_address, write_address;
    bool knows_starts;
    uint64_t starts[CC_PKA_LIMBS / 64]; /* a bit for each limb at which a register starts */
} CcPka;

/* All that ENABLE switches off. */
typedef struct {
    uint32_t words[CC_REGISTERS_SIZE / 4];
    bool has_set_endianness;
    CcDma dma;
    CcAes aes;
    CcHash hash;
    CcBlock chacha_input;
    CcRng rng;
    CcPka pka;
} CcEngines;

typedef struct {
    uint32_t lifecycle;
    bool is_fixed_key_locked;
    uint32_t device_key[CC_AES_BLOCK / 4];
    uint32_t device_key_written; /* a bit for each word */
} CcAlwaysOn;

typedef struct {
    CcEngines engines;
    CcAlwaysOn always_on;
    bool is_enabled;
    bool has_sram_values; /* they are drawn only if someone looks */
    uint64_t pka_sram[CC_PKA_LIMBS];
    uint8_t rng_sram[CC_RNG_SRAM_SIZE];
} CryptoCell;

/* `count` registers in a row, which keep the bits `kept` of a write. */
typedef struct {
    uint16_t offset, count;
    uint32_t kept, at_reset;
    bool is_write_only;
} CcRegister;

typedef struct {
    const CcRegister *registers; /* ends with an empty one */
    /* What a read gives and does, if that is not just to give the word. May be NULL. */
    uint32_t (*read)(Device *dev, uint32_t offset);
    /* After the word has taken its bits. */
    void (*written)(Device *dev, uint32_t offset, uint32_t value);
} CcEngine;

extern const CcEngine cc_aes, cc_chacha, cc_dma, cc_hash, cc_pka, cc_rng;

static inline CcEngines *cc_engines(const Device *dev)
{
    return &((CryptoCell *)device_state(dev))->engines;
}

static inline uint32_t *cc_word(const Device *dev, uint32_t offset)
{
    return &cc_engines(dev)->words[offset / 4];
}

static inline uint32_t cc_get(const Device *dev, uint32_t offset)
{
    return *cc_word(dev, offset);
}

void cc_reset_registers(Device *dev, const CcEngine *engine);
/* Sets those bits of IRR. */
void cc_request(Device *dev, uint32_t bits);
/* Logs it if that clock register is off. */
bool cc_has_clock(Device *dev, uint32_t clock, const char *engine);
/* The key that HOST_CRYPTOKEY_SEL names; false if that is the software's own. */
bool cc_hardware_key(Device *dev, uint32_t key[CC_AES_BLOCK / 4]);

/* A stretch of the data flow. With `is_last`, the transfer ends with it. */
typedef struct {
    const uint8_t *bytes;
    uint32_t size;
    bool is_last;
} CcData;

/* Moves bytes from `data` until `block` has `size` of them; says whether it has. */
bool cc_fill_block(CcBlock *block, uint32_t size, CcData *data);
void cc_put_output(CcOutput *output, const uint8_t *bytes, uint32_t size);
void cc_aes_take(Device *dev, CcData data, CcOutput *output);
void cc_chacha_take(Device *dev, CcData data, CcOutput *output);
void cc_hash_take(Device *dev, CcData data);

/* Goes on with a transfer that was waiting for a clock. */
void cc_dma_resume(Device *dev);
void cc_dma_timer(Device *dev);
void cc_rng_timer(Device *dev, uint32_t timer);
bool cc_rng_wants_interrupt(const Device *dev);

/* The PKA has a timer only while its interrupt is unmasked. Otherwise an operation is carried out
 * when someone next looks, which keeps a driver's polling cheap. */
enum { PKA_OPCODE = 0x80, PKA_PIPE = 0xb0, PKA_DONE = 0xb4 };
void cc_pka_catch_up(Device *dev);
void cc_pka_schedule(Device *dev);
void cc_pka_issue(Device *dev, uint32_t opcode);

/* One operation of the PKA. */
enum { PKA_MEMORY_MAP = 0, PKA_N_NP_T0_T1 = 0x84, PKA_STATUS = 0x88, PKA_L = 0x90 };
uint64_t cc_pka_cycles(const Device *dev, uint32_t opcode);
void cc_pka_execute(Device *dev, uint32_t opcode);

#endif
