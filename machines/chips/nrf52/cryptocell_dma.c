/* The CryptoCell's data flow: from RAM, the RNG's SRAM or the CPU, through the engines that
 * CRYPTO_CTL names, and out again. */
#include <string.h>

#include "emulator/hw/memory.h"
#include "machines/chips/nrf52/cryptocell.h"
#include "machines/chips/nrf52/peripheral.h"

enum {
    DATA_BUFFER = 0xc00,
    DIN_DMA_MEM_BUSY = 0xc20,
    SRC_MEM_ADDR = 0xc28,
    SRC_MEM_SIZE = 0xc2c,
    SRC_SRAM_ADDR = 0xc30,
    SRC_SRAM_SIZE = 0xc34,
    DIN_DMA_SRAM_BUSY = 0xc38,
    DIN_SRAM_ENDIANNESS = 0xc3c,
    DIN_SW_RESET = 0xc44,
    DIN_CPU_DATA = 0xc48,
    DIN_WRITE_ALIGN = 0xc4c,
    DIN_FIFO_EMPTY = 0xc50,
    DIN_FIFO_RESET = 0xc58,
    DOUT_BUFFER = 0xd00, /* where Arm's header has it; the SVD has it at DATA_BUFFER */
    DOUT_DMA_MEM_BUSY = 0xd20,
    DST_MEM_ADDR = 0xd28,
    DST_MEM_SIZE = 0xd2c,
    DST_SRAM_ADDR = 0xd30,
    DST_SRAM_SIZE = 0xd34,
    DOUT_DMA_SRAM_BUSY = 0xd38,
    DOUT_SRAM_ENDIANNESS = 0xd3c,
    DOUT_READ_ALIGN = 0xd44,
    DOUT_FIFO_EMPTY = 0xd50,
    DOUT_SW_RESET = 0xd58,
    SRAM_DATA = 0xf00,
    SRAM_ADDR = 0xf04,
    SRAM_DATA_READY = 0xf08,
};
enum { MEM_SIZE_BITS = 0x3fffffff, DOUT_IS_BIG_ENDIAN = BIT(3), DIN_IS_BIG_ENDIAN = BIT(7) };

static const CcRegister registers[] = {
    {DATA_BUFFER, .count = 9},
    {SRC_MEM_ADDR, 2, UINT32_MAX, .is_write_only = true},
    {SRC_SRAM_ADDR, 1, .kept = UINT32_MAX},
    {SRC_SRAM_SIZE, 1, .is_write_only = true},
    {DIN_DMA_SRAM_BUSY, .count = 1},
    {DIN_SRAM_ENDIANNESS, 1, .kept = 1},
    {DIN_SW_RESET, 3, .is_write_only = true},
    {DIN_FIFO_EMPTY, .count = 1, .at_reset = 1},
    {DIN_FIFO_RESET, 1, .is_write_only = true},
    {DOUT_BUFFER, .count = 9},
    {DST_MEM_ADDR, 2, UINT32_MAX, .is_write_only = true},
    {DST_SRAM_ADDR, 1, .kept = UINT32_MAX},
    {DST_SRAM_SIZE, 1, .is_write_only = true},
    {DOUT_DMA_SRAM_BUSY, .count = 1},
    {DOUT_SRAM_ENDIANNESS, 1, .kept = 1},
    {DOUT_READ_ALIGN, 1, .is_write_only = true},
    {DOUT_FIFO_EMPTY, .count = 1, .at_reset = 1},
    {DOUT_SW_RESET, 1, .is_write_only = true},
    {SRAM_DATA, .count = 1},
    {SRAM_ADDR, 1, 0x7fff, .is_write_only = true},
    {SRAM_DATA_READY, .count = 1, .at_reset = 1},
    {0},
};

typedef enum { FROM_NOTHING, FROM_INPUT, FROM_CIPHER } FlowSource;

typedef struct {
    bool has_aes, has_chacha;
    FlowSource hashed, output;
} Flow;

static const Flow flows[32] = {
    [0x00] = {.output = FROM_INPUT},
    [0x01] = {.has_aes = true, .output = FROM_CIPHER},
    [0x02] = {.has_aes = true, .hashed = FROM_CIPHER},
    [0x03] = {.has_aes = true, .hashed = FROM_INPUT, .output = FROM_CIPHER},
    [0x07] = {.hashed = FROM_INPUT},
    [0x09] = {.has_aes = true, .output = FROM_INPUT},
    [0x0a] = {.has_aes = true, .hashed = FROM_CIPHER, .output = FROM_CIPHER},
    [0x10] = {.has_chacha = true, .output = FROM_CIPHER},
};

/* AES takes 4 cycles a round, by AES_HW_FLAGS. The other times are assumed. */
enum { SETUP_CYCLES = 16, AES_BLOCK_CYCLES = 44, LONG_BLOCK_CYCLES = 80 };

static const Flow *flow_of(const Device *dev)
{
    return &flows[cc_get(dev, CRYPTO_CTL)];
}

bool cc_fill_block(CcBlock *block, uint32_t size, CcData *data)
{
    const uint32_t part = MIN(size - block->size, data->size);

    memcpy(block->bytes + block->size, data->bytes, part);
    block->size += part;
    data->bytes += part;
    data->size -= part;
    return block->size == size;
}

void cc_put_output(CcOutput *output, const uint8_t *bytes, uint32_t size)
{
    memcpy(output->bytes + output->size, bytes, size);
    output->size += size;
}

static void take_output(CcOutput *output, void *bytes, uint32_t size)
{
    memcpy(bytes, output->bytes, size);
    output->size -= size;
    memmove(output->bytes, output->bytes + size, output->size);
}

static void pass_through_engines(Device *dev, CcData input)
{
    const Flow *flow = flow_of(dev);
    CcOutput ciphered;
    CcData result = {ciphered.bytes, 0, input.is_last};

    ciphered.size = 0;
    if (flow->has_aes) {
        cc_aes_take(dev, input, &ciphered);
    } else if (flow->has_chacha) {
        cc_chacha_take(dev, input, &ciphered);
    }
    result.size = ciphered.size;
    if (flow->hashed) {
        cc_hash_take(dev, flow->hashed == FROM_INPUT ? input : result);
    }
    if (flow->output) {
        const CcData output = flow->output == FROM_INPUT ? input : result;

        cc_put_output(&cc_engines(dev)->dma.output, output.bytes, output.size);
    }
    if (!flow->hashed && !flow->output) {
        device_misused(dev, "CRYPTO_CTL has no mode 0x%x, so the data is lost",
                       cc_get(dev, CRYPTO_CTL));
    }
}

static void swap_bytes_of_words(uint8_t *bytes, uint32_t size)
{
    for (uint32_t at = 0, word = 0; at + 4 <= size; at += 4) {
        memcpy(&word, bytes + at, 4);
        word = GUINT32_SWAP_LE_BE(word);
        memcpy(bytes + at, &word, 4);
    }
}

/* Outside RAM it reads zeros and writes nothing, and the transfer goes on (assumed). */
static bool reaches(Device *dev, uint32_t address, uint32_t size)
{
    const MemorySpec *ram = device_memory(dev, NRF_SRAM)->spec;

    if (address - ram->base < ram->size && size <= ram->size - (address - ram->base)) {
        return true;
    }
    device_misused(dev, "its DMA reaches only data RAM, and a transfer at 0x%08x is not in it",
                   address);
    cc_request(dev, IRR_AHB_ERROR);
    return false;
}

static void move_rng_sram(Device *dev, uint32_t address, uint8_t *bytes, uint32_t size, bool writes)
{
    uint8_t *sram = ((CryptoCell *)device_state(dev))->rng_sram;

    if (address >= CC_RNG_SRAM_SIZE || size > CC_RNG_SRAM_SIZE - address) {
        device_misused(dev, "the RNG's SRAM has 2 KiB, so the address 0x%x wraps round", address);
    }
    for (uint32_t i = 0; i < size; i++) {
        uint8_t *cell = &sram[(address + i) % CC_RNG_SRAM_SIZE];

        *(writes ? cell : &bytes[i]) = writes ? bytes[i] : *cell;
    }
}

static void advance(Device *dev, CcChannel *channel, uint32_t size, uint32_t done)
{
    channel->address += size;
    channel->left -= size;
    cc_request(dev, channel->left ? 0 : done);
}

static void fetch(Device *dev, CcChannel *from, uint8_t *bytes, uint32_t size)
{
    if (from->is_rng_sram) {
        move_rng_sram(dev, from->address, bytes, size, false);
    } else if (reaches(dev, from->address, size)) {
        nrf_dma_read(dev, from->address, bytes, size);
    } else {
        memset(bytes, 0, size);
    }
    if (from->is_rng_sram ? cc_get(dev, DIN_SRAM_ENDIANNESS)
                          : cc_get(dev, HOST_ENDIANNESS) & DIN_IS_BIG_ENDIAN) {
        swap_bytes_of_words(bytes, size);
    }
    advance(dev, from, size, from->is_rng_sram ? IRR_SRAM_TO_DIN : IRR_MEM_TO_DIN);
}

static void deliver(Device *dev)
{
    CcDma *dma = &cc_engines(dev)->dma;
    CcChannel *to = &dma->destination;
    const uint32_t size = MIN(to->left, dma->output.size);
    uint8_t bytes[sizeof dma->output.bytes];

    if (!size) {
        return;
    }
    take_output(&dma->output, bytes, size);
    if (to->is_rng_sram ? cc_get(dev, DOUT_SRAM_ENDIANNESS)
                        : cc_get(dev, HOST_ENDIANNESS) & DOUT_IS_BIG_ENDIAN) {
        swap_bytes_of_words(bytes, size);
    }
    if (to->is_rng_sram) {
        move_rng_sram(dev, to->address, bytes, size, true);
    } else if (reaches(dev, to->address, size)) {
        nrf_dma_write(dev, to->address, bytes, size);
    }
    advance(dev, to, size, to->is_rng_sram ? IRR_DOUT_TO_SRAM : IRR_DOUT_TO_MEM);
}

static bool can_take_input(Device *dev)
{
    const Flow *flow = flow_of(dev);

    return cc_engines(dev)->dma.output.size <= CC_LONG_BLOCK &&
           (!flow->has_aes || cc_has_clock(dev, AES_CLK, "AES")) &&
           (!flow->has_chacha || cc_has_clock(dev, CHACHA_CLK, "CHACHA")) &&
           (!flow->hashed || cc_has_clock(dev, HASH_CLK, "HASH"));
}

static VTime burst_time(const Flow *flow, uint32_t size)
{
    const uint32_t long_blocks = (size + CC_LONG_BLOCK - 1) / CC_LONG_BLOCK;

    if (flow->has_aes) {
        return (SETUP_CYCLES + (size + CC_AES_BLOCK - 1) / CC_AES_BLOCK * AES_BLOCK_CYCLES) *
               CC_CYCLE;
    }
    return (SETUP_CYCLES +
            (flow->hashed || flow->has_chacha ? long_blocks * LONG_BLOCK_CYCLES : size / 2)) *
           CC_CYCLE;
}

static void show_status(Device *dev)
{
    const CcDma *dma = &cc_engines(dev)->dma;
    const Flow *flow = flow_of(dev);
    const bool is_busy = dma->source.left;

    *cc_word(dev, CRYPTO_BUSY) = is_busy;
    *cc_word(dev, AES_BUSY) = is_busy && flow->has_aes;
    *cc_word(dev, HASH_BUSY) = is_busy && flow->hashed;
    *cc_word(dev, CHACHA_BUSY) = is_busy && flow->has_chacha;
    *cc_word(dev, DIN_DMA_MEM_BUSY) = is_busy && !dma->source.is_rng_sram;
    *cc_word(dev, DIN_DMA_SRAM_BUSY) = is_busy && dma->source.is_rng_sram;
    *cc_word(dev, DIN_FIFO_EMPTY) = !is_busy;
    *cc_word(dev, DOUT_DMA_MEM_BUSY) = dma->destination.left && !dma->destination.is_rng_sram;
    *cc_word(dev, DOUT_DMA_SRAM_BUSY) = dma->destination.left && dma->destination.is_rng_sram;
    *cc_word(dev, DOUT_FIFO_EMPTY) = !dma->output.size;
}

void cc_dma_resume(Device *dev)
{
    CcDma *dma = &cc_engines(dev)->dma;
    const bool has_output = dma->output.size && dma->destination.left;

    if (!dma->is_moving && (has_output || (dma->source.left && can_take_input(dev))) &&
        cc_has_clock(dev, DMA_CLK, "DMA")) {
        dma->is_moving = true;
        device_schedule(dev, CC_TIMER_DMA,
                        device_now(dev) +
                            burst_time(flow_of(dev), MIN(dma->source.left, CC_BURST)));
    }
    show_status(dev);
}

void cc_dma_timer(Device *dev)
{
    CcDma *dma = &cc_engines(dev)->dma;
    const uint32_t size = MIN(dma->source.left, CC_BURST);
    uint8_t bytes[CC_BURST];

    dma->is_moving = false;
    if (size && can_take_input(dev)) {
        fetch(dev, &dma->source, bytes, size);
        pass_through_engines(dev, (CcData){bytes, size, !dma->source.left});
    }
    deliver(dev);
    cc_dma_resume(dev);
}

static void take_word_from_cpu(Device *dev, uint32_t word)
{
    CcDma *dma = &cc_engines(dev)->dma;
    const uint32_t size = dma->cpu_bytes_left ? MIN(dma->cpu_bytes_left, 4) : 4;
    const bool is_last = dma->cpu_bytes_left == size;

    if (!can_take_input(dev)) {
        device_misused(dev, "DIN_BUFFER is written while it can take nothing, so the word is lost");
        return;
    }
    dma->cpu_bytes_left -= MIN(dma->cpu_bytes_left, size);
    pass_through_engines(dev, (CcData){(const uint8_t *)&word, size, is_last});
}

static uint32_t move_sram_word(Device *dev, uint32_t word, bool writes)
{
    move_rng_sram(dev, cc_get(dev, SRAM_ADDR) & ~UINT32_C(3), (uint8_t *)&word, 4, writes);
    *cc_word(dev, SRAM_ADDR) += 4;
    return word;
}

static uint32_t dma_read(Device *dev, uint32_t offset)
{
    CcOutput *output = &cc_engines(dev)->dma.output;
    uint32_t word = 0;

    if (offset == SRAM_DATA) {
        /* It gives what the read before has fetched, so drivers throw the first word away. */
        word = cc_get(dev, SRAM_DATA);
        *cc_word(dev, SRAM_DATA) = move_sram_word(dev, 0, false);
    } else if (offset - DATA_BUFFER < 32 || offset - DOUT_BUFFER < 32) {
        take_output(output, &word, MIN(output->size, 4));
        cc_dma_resume(dev);
    } else {
        return cc_get(dev, offset);
    }
    device_steady_until(dev, 0);
    return word;
}

static void start_source(Device *dev, CcChannel source)
{
    CcDma *dma = &cc_engines(dev)->dma;

    if (dma->source.left) {
        device_misused(dev, "a transfer is started before the last has ended, and replaces it");
    }
    dma->source = source;
    dma->is_moving = false;
    device_schedule(dev, CC_TIMER_DMA, VTIME_NEVER);
}

static void dma_written(Device *dev, uint32_t offset, uint32_t value)
{
    CcDma *dma = &cc_engines(dev)->dma;

    switch (offset) {
    case SRC_MEM_SIZE:
        start_source(dev, (CcChannel){cc_get(dev, SRC_MEM_ADDR), value & MEM_SIZE_BITS, false});
        break;
    case SRC_SRAM_SIZE:
        start_source(dev, (CcChannel){cc_get(dev, SRC_SRAM_ADDR), value, true});
        break;
    case DST_MEM_SIZE:
        dma->destination = (CcChannel){cc_get(dev, DST_MEM_ADDR), value & MEM_SIZE_BITS, false};
        break;
    case DST_SRAM_SIZE:
        dma->destination = (CcChannel){cc_get(dev, DST_SRAM_ADDR), value, true};
        break;
    case DIN_CPU_DATA:
        dma->cpu_bytes_left = value & UINT16_MAX;
        break;
    case DIN_SW_RESET:
        dma->source.left = dma->cpu_bytes_left = 0;
        break;
    case DOUT_SW_RESET:
        dma->destination.left = dma->output.size = 0;
        break;
    case SRAM_DATA:
        move_sram_word(dev, value, true);
        break;
    default:
        if (offset - DATA_BUFFER < 32) {
            take_word_from_cpu(dev, value);
        }
    }
    cc_dma_resume(dev);
}

const CcEngine cc_dma = {registers, dma_read, dma_written};
