/* A DMA controller (RM0008 section 13). */
#include "machines/chips/stm32f1/stm32f1.h"

enum { ISR = 0x00, IFCR = 0x04, FIRST_CHANNEL = 0x08, CHANNEL_STRIDE = 0x14 };
typedef enum { CCR, CNDTR, CPAR, CMAR, CHANNEL_REGISTERS } DmaRegister;
/* A channel's four flags, and the last three's enables in CCR. */
enum { ANY = BIT(0), COMPLETE = BIT(1), HALF = BIT(2), FAILED = BIT(3), CAUSES = 0xe };
enum { CCR_ENABLE = BIT(0), CCR_FROM_MEMORY = BIT(4), CCR_CIRCULAR = BIT(5) };
enum { CCR_PRIORITY = 0x3000, CCR_NEEDS_NO_REQUEST = BIT(14), CCR_STORED = 0x7fff };
enum { PERIPHERAL, MEMORY, SIDES };
enum { CYCLES_PER_TRANSFER = 6 }; /* assumed; the CPU loses none */

typedef struct {
    uint32_t words[CHANNEL_REGISTERS];
    uint32_t addresses[SIDES];
    uint32_t length;
    bool was_pulsed;
} Channel;

typedef struct {
    Channel channels[DMA_MAX_CHANNELS];
    uint32_t flags;
    bool is_moving;
} Stm32Dma;

static bool is_requested(const Device *dev, uint32_t index)
{
    const Channel *channel = &((const Stm32Dma *)device_state(dev))->channels[index];
    bool requested = channel->was_pulsed || channel->words[CCR] & CCR_NEEDS_NO_REQUEST;

    if (!(channel->words[CCR] & CCR_ENABLE) || !channel->words[CNDTR]) {
        return false;
    }
    for (uint32_t line = 1; line < DMA_REQUEST_LINES; line++) {
        requested |= device_input(dev, DMA_IN_REQUEST(index + 1, line)) != 0;
    }
    return requested;
}

/* The count of channels if none wants a transfer. */
static uint32_t most_urgent(const Device *dev)
{
    const Channel *channels = ((const Stm32Dma *)device_state(dev))->channels;
    uint32_t best = dev->variant;

    for (uint32_t i = 0; i < dev->variant; i++) {
        if (is_requested(dev, i) &&
            (best == dev->variant || (channels[i].words[CCR] & CCR_PRIORITY) >
                                         (channels[best].words[CCR] & CCR_PRIORITY))) {
            best = i;
        }
    }
    return best;
}

static void start_if_requested(Device *dev)
{
    Stm32Dma *dma = device_state(dev);
    const VTime cycle = device_input(dev, IN_CLOCK);

    if (!dma->is_moving && cycle && most_urgent(dev) < dev->variant) {
        dma->is_moving = true;
        device_schedule(dev, 0, device_now(dev) + CYCLES_PER_TRANSFER * cycle);
    }
}

static void drive_channel(Device *dev, uint32_t index)
{
    const Stm32Dma *dma = device_state(dev);
    const Channel *channel = &dma->channels[index];
    /* DMA2's last two channels share an interrupt. */
    const bool shares = dev->variant < DMA_MAX_CHANNELS && index + 2 >= dev->variant;
    const uint32_t first = shares ? dev->variant - 2 : index;
    uint32_t raised = 0;

    for (uint32_t i = first; i <= first + shares; i++) {
        raised |= dma->flags >> 4 * i & dma->channels[i].words[CCR] & CAUSES;
    }
    device_output(dev, DMA_OUT_IRQ(first + 1), raised != 0);
    device_output(dev, DMA_OUT_LEFT(index + 1),
                  channel->words[CCR] & CCR_ENABLE ? channel->words[CNDTR] : 0);
}

static void drive_channels(Device *dev)
{
    for (uint32_t i = 0; i < dev->variant; i++) {
        drive_channel(dev, i);
    }
}

static void rewind_channel(Channel *channel)
{
    channel->addresses[PERIPHERAL] = channel->words[CPAR];
    channel->addresses[MEMORY] = channel->words[CMAR];
}

static void transfer(Device *dev, uint32_t index)
{
    Stm32Dma *dma = device_state(dev);
    Channel *channel = &dma->channels[index];
    const uint32_t ccr = channel->words[CCR];
    const uint32_t from = ccr & CCR_FROM_MEMORY ? MEMORY : PERIPHERAL;
    uint32_t sizes[SIDES];
    uint32_t places[SIDES];
    uint32_t value = 0;
    uint32_t flags = 0;

    for (uint32_t side = 0; side < SIDES; side++) {
        sizes[side] = 1U << MIN(ccr >> (8 + 2 * side) & 3, 2);
        places[side] = channel->addresses[side] & ~(sizes[side] - 1);
        channel->addresses[side] += ccr & BIT(6 + side) ? sizes[side] : 0;
    }
    channel->was_pulsed = false;
    channel->words[CNDTR]--;
    flags = (channel->words[CNDTR] == 0 ? COMPLETE : 0U) |
            (channel->words[CNDTR] == channel->length / 2 ? HALF : 0U);
    if (channel->words[CNDTR] == 0 && ccr & CCR_CIRCULAR) {
        channel->words[CNDTR] = channel->length;
        rewind_channel(channel);
    }
    if (!(ccr & CCR_NEEDS_NO_REQUEST)) {
        device_note_sent(dev, places[from], sizes[from]);
    }
    if (!device_load(dev, places[from], sizes[from], &value) ||
        !device_store(dev, places[!from], sizes[!from], value)) {
        device_misused(dev, "channel %u cannot move data from 0x%08x to 0x%08x, and stops",
                       index + 1, places[from], places[!from]);
        channel->words[CCR] &= ~(uint32_t)CCR_ENABLE;
        flags = FAILED;
    }
    dma->flags |= flags ? (flags | ANY) << 4 * index : 0;
    drive_channel(dev, index);
}

static void dma_timer(Device *dev, G_GNUC_UNUSED uint32_t timer)
{
    Stm32Dma *dma = device_state(dev);
    const uint32_t index = most_urgent(dev);

    if (index < dev->variant) {
        transfer(dev, index);
    }
    dma->is_moving = false;
    start_if_requested(dev);
}

static void dma_reset(Device *dev, G_GNUC_UNUSED Reset reset)
{
    drive_channels(dev);
}

static Channel *find_channel(Device *dev, uint32_t offset, DmaRegister *which)
{
    const uint32_t index = (offset - FIRST_CHANNEL) / CHANNEL_STRIDE;

    *which = (offset - FIRST_CHANNEL) % CHANNEL_STRIDE / 4;
    return index < dev->variant && *which < CHANNEL_REGISTERS
               ? &((Stm32Dma *)device_state(dev))->channels[index]
               : NULL;
}

static uint32_t dma_read(Device *dev, uint32_t offset)
{
    const Stm32Dma *dma = device_state(dev);
    DmaRegister which = CCR;
    const Channel *channel = find_channel(dev, offset, &which);

    device_steady_until(dev, VTIME_NEVER);
    if (offset < FIRST_CHANNEL) {
        return offset == ISR ? dma->flags : 0;
    }
    return channel ? channel->words[which] : device_read_unmodelled(dev, offset);
}

static void clear_flags(Stm32Dma *dma, uint32_t cleared)
{
    for (uint32_t shift = 0; shift < 4 * DMA_MAX_CHANNELS; shift += 4) {
        const uint32_t left =
            cleared >> shift & ANY ? 0 : (dma->flags & ~cleared) >> shift & CAUSES;

        dma->flags = merge_bits(dma->flags, (left | (left != 0)) << shift, UINT32_C(15) << shift);
    }
}

static void write_channel(Device *dev, Channel *channel, DmaRegister which, uint32_t value)
{
    const bool is_enabled = channel->words[CCR] & CCR_ENABLE;

    if (which == CNDTR && is_enabled) {
        device_misused(dev, "CNDTR takes no write while its channel is enabled");
    } else if (which == CNDTR) {
        channel->words[CNDTR] = channel->length = value & 0xffff;
    } else {
        channel->words[which] = which == CCR ? value & CCR_STORED : value;
    }
    if (!is_enabled) {
        channel->was_pulsed = false;
        rewind_channel(channel);
    }
}

static void dma_write(Device *dev, uint32_t offset, uint32_t value, uint32_t lanes)
{
    DmaRegister which = CCR;
    Channel *channel = find_channel(dev, offset, &which);

    if (offset == IFCR) {
        clear_flags(device_state(dev), value & lanes);
    } else if (channel) {
        write_channel(dev, channel, which, merge_bits(channel->words[which], value, lanes));
    } else if (offset != ISR) {
        device_write_unmodelled(dev, offset);
    }
    drive_channels(dev);
    start_if_requested(dev);
}

static void dma_input(Device *dev, uint32_t line, uint64_t value)
{
    Stm32Dma *dma = device_state(dev);

    if (value && line >= IN_FIRST && (line - IN_FIRST) % DMA_REQUEST_LINES == 0) {
        dma->channels[(line - IN_FIRST) / DMA_REQUEST_LINES].was_pulsed = true;
    }
    if (value) {
        start_if_requested(dev);
    }
}

const DeviceType stm32_dma = {
    .summary = "all channels and requests, priorities, circular and memory-to-memory transfers",
    .not_modelled = "the bus cycles that it takes from the CPU",
    .registers =
        "ISR IFCR CCR1 CNDTR1 CPAR1 CMAR1 - CCR2 CNDTR2 CPAR2 CMAR2 - CCR3 CNDTR3 CPAR3 CMAR3 - "
        "CCR4 CNDTR4 CPAR4 CMAR4 - CCR5 CNDTR5 CPAR5 CMAR5 - CCR6 CNDTR6 CPAR6 CMAR6 - CCR7 "
        "CNDTR7 CPAR7 CMAR7",
    .state_size = sizeof(Stm32Dma),
    .inputs = DMA_IN_REQUEST(DMA_MAX_CHANNELS + 1, 0),
    .outputs = DMA_OUT_LEFT(DMA_MAX_CHANNELS + 1),
    .timers = 1,
    .domains = DOMAIN_CORE,
    .reset = dma_reset,
    .read = dma_read,
    .write = dma_write,
    .timer = dma_timer,
    .input = dma_input,
};
