/* An I2C controller, as the only master of its bus or as a slave (RM0008 section 26). */
#include "emulator/hw/i2c_bus.h"
#include "emulator/hw/slave.h"
#include "emulator/hw/waveform.h"
#include "machines/chips/stm32f1/pads.h"

typedef enum { CR1, CR2, OAR1, OAR2, DR, SR1, SR2, CCR, TRISE, REGISTERS } I2cRegister;

enum {
    CR1_PE = BIT(0),
    CR1_GENERAL_CALL = BIT(6),
    CR1_NO_STRETCH = BIT(7),
    CR1_START = BIT(8),
    CR1_STOP = BIT(9),
    CR1_ACK = BIT(10),
    CR1_POS = BIT(11)
};
enum { CR1_SMBUS_OR_PEC = 0x303a, CR1_SWRST = BIT(15) };
enum {
    CR2_ERRORS = BIT(8),
    CR2_EVENTS = BIT(9),
    CR2_BUFFER = BIT(10),
    CR2_DMA = BIT(11),
    CR2_LAST = BIT(12)
};
enum { SB = BIT(0), ADDR = BIT(1), BTF = BIT(2), ADD10 = BIT(3), RXNE = BIT(6), TXE = BIT(7) };
enum { STOPF = BIT(4), AF = BIT(10), OVR = BIT(11), SR1_ERRORS = 0xdf00 };
enum { SR2_MASTER = BIT(0), SR2_BUSY = BIT(1), SR2_TRA = BIT(2) };
enum { SR2_GENERAL_CALL = BIT(4), SR2_DUAL = BIT(7), OAR1_TEN_BITS = BIT(15), OAR2_DUAL = BIT(0) };
enum { CCR_DUTY = BIT(14), CCR_FAST = BIT(15), TRISE_AT_RESET = 2, TEN_BIT_HEADER = 0xf0 };
enum { SCL, SDA };

static const uint32_t writable[REGISTERS] = {0xbffb, 0x1f3f, 0xc3ff, 0xff, 0xff,
                                             0,      0,      0xcfff, 0x3f};

/* What is on the wires. Between two of these, the master holds SCL low. */
typedef enum { NOTHING, STARTING, ADDRESSING, SENDING, RECEIVING, STOPPING } Activity;

typedef struct {
    uint32_t words[REGISTERS];
    Activity activity;
    VTime bit_time;
    uint32_t flags_read; /* what the latest read of SR1 has shown */
    uint8_t shifted;
    bool is_addressed; /* a slave has answered, and neither it nor DMA has ended the transfer */
    bool has_byte_to_send, holds_byte;
    bool ack_of_next; /* what counts with POS set */
    bool is_slave;    /* from its address to the stop */
    bool is_shifting; /* as a slave, it has taken from DR the byte that it is sending */
} Stm32I2c;

static void begin(Device *dev, Activity activity)
{
    Stm32I2c *i2c = device_state(dev);
    const uint32_t ccr = i2c->words[CCR];
    const uint32_t units = ccr & CCR_FAST ? (ccr & CCR_DUTY ? 25 : 3) : 2;

    i2c->activity = activity;
    i2c->bit_time = device_input(dev, IN_CLOCK) * units * MAX(ccr & 0xfff, 1);
    device_schedule(dev, 0,
                    device_now(dev) +
                        i2c->bit_time * (activity == STARTING || activity == STOPPING ? 1 : 9));
}

static void resume(Device *dev)
{
    Stm32I2c *i2c = device_state(dev);
    uint32_t *words = i2c->words;
    const bool sends = words[SR2] & SR2_TRA;

    /* Until ADDR is cleared, and then for one received byte, a stop has to wait. */
    if (words[SR1] & ADDR || i2c->is_slave) {
        return;
    }
    if (words[CR1] & CR1_STOP && words[SR2] & SR2_MASTER) {
        begin(dev, STOPPING);
    } else if (words[CR1] & CR1_START) {
        words[SR2] |= SR2_BUSY;
        begin(dev, STARTING);
    } else if (i2c->is_addressed && sends && i2c->has_byte_to_send) {
        i2c->has_byte_to_send = false;
        i2c->shifted = (uint8_t)words[DR];
        words[SR1] = (words[SR1] & ~(uint32_t)BTF) | TXE;
        begin(dev, SENDING);
    } else if (i2c->is_addressed && !sends && !i2c->holds_byte) {
        begin(dev, RECEIVING);
    }
}

static void update(Device *dev)
{
    const Stm32I2c *i2c = device_state(dev);
    const uint32_t *words = i2c->words;
    const uint32_t cr2 = words[CR2];
    const uint32_t events = SB | ADDR | BTF | ADD10 | STOPF | (cr2 & CR2_BUFFER ? RXNE | TXE : 0U);

    if (words[CR1] & CR1_PE && i2c->activity == NOTHING && device_input(dev, IN_CLOCK)) {
        resume(dev);
    }
    device_output(dev, SERIAL_OUT_IRQ, cr2 & CR2_EVENTS && words[SR1] & events);
    device_output(dev, I2C_OUT_ERROR_IRQ, cr2 & CR2_ERRORS && words[SR1] & SR1_ERRORS);
    device_output(dev, SERIAL_OUT_DMA_RX, cr2 & CR2_DMA && words[SR1] & RXNE);
    device_output(dev, SERIAL_OUT_DMA_TX,
                  cr2 & CR2_DMA && words[SR1] & TXE && !(words[SR1] & ADDR));
}

static void end_condition(Stm32I2c *i2c, uint32_t request)
{
    uint32_t *words = i2c->words;

    words[CR1] &= ~request;
    words[SR1] &= ~(uint32_t)(SB | TXE | (words[SR2] & SR2_TRA ? BTF : 0));
    words[SR1] |= request == CR1_START ? SB : 0;
    words[SR2] = request == CR1_START ? SR2_MASTER | SR2_BUSY : 0;
    i2c->is_addressed = i2c->has_byte_to_send = false;
}

/* No part stretches the clock, so SCL can be push-pull; but a part must be able to pull SDA low. */
static bool reaches_bus(Device *dev)
{
    const bool has_clock = pad_is_set_up(dev, SCL, NEEDS_ALTERNATE);
    const bool has_data = pad_is_set_up(dev, SDA, NEEDS_OPEN_DRAIN);

    if (!has_clock) {
        device_misused(dev, "SCL reaches nothing: %s",
                       pad_problem(dev, SCL, NEEDS_OPEN_DRAIN).text);
    }
    if (!has_data) {
        device_misused(dev, "SDA reaches nothing: %s",
                       pad_problem(dev, SDA, NEEDS_OPEN_DRAIN).text);
    }
    return has_clock && has_data;
}

static BusPins pins_of(const Device *dev)
{
    return (BusPins){BUS_I2C, {pad_pin(dev, SCL), pad_pin(dev, SDA)}};
}

static uint8_t exchange(Device *dev, uint32_t frame)
{
    const BusPins pins = pins_of(dev);

    return i2c_exchange(dev, &pins, ((const Stm32I2c *)device_state(dev))->bit_time, frame);
}

static bool send_shifted(Device *dev, I2cFrame frame)
{
    Stm32I2c *i2c = device_state(dev);

    i2c->is_addressed = false;
    if (reaches_bus(dev)) {
        i2c->is_addressed = exchange(dev, frame | i2c->shifted) == I2C_ACK;
        i2c_draw_byte(device_waveform(dev, 0), i2c->bit_time, i2c->shifted, i2c->is_addressed);
    }
    i2c->words[SR1] |= i2c->is_addressed ? 0 : AF;
    return i2c->is_addressed;
}

static void receive_shifted(Stm32I2c *i2c)
{
    i2c->holds_byte = i2c->words[SR1] & RXNE;
    i2c->words[DR] = i2c->holds_byte ? i2c->words[DR] : i2c->shifted;
    i2c->words[SR1] |= i2c->holds_byte ? BTF : RXNE;
}

static void end_receiving(Device *dev)
{
    Stm32I2c *i2c = device_state(dev);
    uint32_t *words = i2c->words;
    const bool is_full = words[SR1] & RXNE;
    const bool is_last_of_dma = words[CR2] & CR2_DMA && words[CR2] & CR2_LAST &&
                                device_input(dev, I2C_IN_DMA_LEFT) <= 1U + is_full;
    const bool acknowledges =
        !is_last_of_dma && (words[CR1] & CR1_POS ? i2c->ack_of_next : words[CR1] & CR1_ACK);

    i2c->shifted = BUS_QUIET;
    if (reaches_bus(dev)) {
        i2c->shifted = exchange(dev, acknowledges ? I2C_READ : I2C_READ_LAST);
        i2c_draw_byte(device_waveform(dev, 0), i2c->bit_time, i2c->shifted, acknowledges);
    }
    i2c->is_addressed = !is_last_of_dma;
    receive_shifted(i2c);
}

static void i2c_timer(Device *dev, G_GNUC_UNUSED uint32_t timer)
{
    Stm32I2c *i2c = device_state(dev);
    uint32_t *words = i2c->words;

    if (i2c->activity == STARTING) {
        if (reaches_bus(dev)) {
            i2c_draw_start(device_waveform(dev, 0), i2c->bit_time);
        }
        end_condition(i2c, CR1_START);
    } else if (i2c->activity == STOPPING) {
        if (reaches_bus(dev)) {
            i2c_draw_stop(device_waveform(dev, 0), i2c->bit_time);
            exchange(dev, I2C_STOP);
        }
        end_condition(i2c, CR1_STOP);
    } else if (i2c->activity == RECEIVING) {
        end_receiving(dev);
    } else if (i2c->activity == SENDING) {
        words[SR1] |= send_shifted(dev, I2C_WRITE) && !i2c->has_byte_to_send ? BTF : 0;
    } else if (send_shifted(dev, I2C_ADDRESS)) {
        words[SR1] |= ADDR | (i2c->shifted & 1 ? 0 : TXE);
        words[SR2] |= i2c->shifted & 1 ? 0 : SR2_TRA;
    } else if ((i2c->shifted & 0xf8) == TEN_BIT_HEADER) {
        device_not_modelled(dev, "10-bit addresses");
    }
    i2c->ack_of_next = words[CR1] & CR1_ACK;
    i2c->activity = NOTHING;
    update(dev);
}

static void i2c_reset(Device *dev, G_GNUC_UNUSED Reset reset)
{
    Stm32I2c *i2c = device_state(dev);

    i2c->words[TRISE] = TRISE_AT_RESET;
    update(dev);
}

static uint32_t read_data(Device *dev)
{
    Stm32I2c *i2c = device_state(dev);
    const uint32_t data = i2c->words[DR];

    i2c->words[SR1] &= ~(uint32_t)(BTF | (i2c->holds_byte ? 0 : RXNE));
    i2c->words[DR] = i2c->holds_byte ? i2c->shifted : data;
    i2c->holds_byte = false;
    update(dev);
    return data;
}

static uint32_t i2c_read(Device *dev, uint32_t offset)
{
    Stm32I2c *i2c = device_state(dev);
    const I2cRegister which = offset / 4;

    if (which >= REGISTERS) {
        return device_read_unmodelled(dev, offset);
    }
    if (which == DR) {
        return read_data(dev);
    }
    if (which == SR2 && i2c->flags_read & i2c->words[SR1] & ADDR) {
        i2c->words[SR1] &= ~(uint32_t)ADDR;
        i2c->flags_read = 0;
        if (!(i2c->words[SR2] & SR2_TRA) && !i2c->holds_byte && i2c->words[SR2] & SR2_MASTER) {
            begin(dev, RECEIVING);
        }
        update(dev);
        return i2c->words[SR2];
    }
    i2c->flags_read = which == SR1 ? i2c->words[SR1] : i2c->flags_read;
    device_steady_until(dev, VTIME_NEVER);
    return i2c->words[which];
}

static void write_data(Device *dev, uint8_t byte)
{
    Stm32I2c *i2c = device_state(dev);

    i2c->words[DR] = byte;
    if (i2c->words[SR1] & SB && i2c->activity == NOTHING) {
        i2c->words[SR1] &= ~(uint32_t)(SB | RXNE | BTF);
        i2c->holds_byte = false;
        i2c->shifted = byte;
        begin(dev, ADDRESSING);
    } else {
        i2c->words[SR1] &= ~(uint32_t)(TXE | RXNE | (i2c->is_slave ? BTF : 0));
        i2c->has_byte_to_send = true;
    }
}

/* Turning it off, or a software reset, lets go of the bus. */
static void write_cr1(Device *dev, uint32_t value)
{
    Stm32I2c *i2c = device_state(dev);
    const Stm32I2c before = *i2c;

    if (value & CR1_SMBUS_OR_PEC) {
        device_not_modelled(dev, "SMBus and packet error checking");
    }
    i2c->words[SR1] &= ~(i2c->flags_read & STOPF);
    i2c->flags_read &= ~(uint32_t)STOPF;
    if (value & CR1_SWRST || !(value & CR1_PE)) {
        *i2c = (Stm32I2c){.words[TRISE] = TRISE_AT_RESET};
        for (I2cRegister i = 0; i < REGISTERS && !(value & CR1_SWRST); i++) {
            i2c->words[i] = before.words[i] & writable[i];
        }
        value &= ~(uint32_t)(CR1_START | CR1_ACK | CR1_POS | (value & CR1_SWRST ? CR1_PE : 0));
        device_schedule(dev, 0, VTIME_NEVER);
    }
    if (!(i2c->words[SR2] & SR2_BUSY)) {
        i2c_draw_idle(device_waveform(dev, 0));
        value &= ~(uint32_t)CR1_STOP;
    }
    i2c->words[CR1] = value;
}

static void i2c_write(Device *dev, uint32_t offset, uint32_t value, G_GNUC_UNUSED uint32_t lanes)
{
    Stm32I2c *i2c = device_state(dev);
    const I2cRegister which = offset / 4;

    if (which >= REGISTERS) {
        device_write_unmodelled(dev, offset);
    } else if (which == CR1) {
        write_cr1(dev, value & writable[CR1]);
    } else if (which == DR) {
        write_data(dev, (uint8_t)value);
    } else if (which == SR1) {
        i2c->words[SR1] &= value | ~(uint32_t)SR1_ERRORS;
    } else {
        i2c->words[which] = merge_bits(i2c->words[which], value, writable[which]);
    }
    update(dev);
}

static int32_t take_own_address(Device *dev, uint32_t byte)
{
    Stm32I2c *i2c = device_state(dev);
    uint32_t *words = i2c->words;
    const bool is_first =
        byte > 1 && !(words[OAR1] & OAR1_TEN_BITS) && !((byte ^ words[OAR1]) & 0xfe);
    const bool is_second = byte > 1 && words[OAR2] & OAR2_DUAL && !((byte ^ words[OAR2]) & 0xfe);
    const bool is_general = byte == 0 && words[CR1] & CR1_GENERAL_CALL;

    i2c->is_addressed = words[CR1] & CR1_ACK && (is_first || is_second || is_general);
    if (!i2c->is_addressed) {
        return SLAVE_ABSENT;
    }
    i2c->is_slave = true;
    i2c->has_byte_to_send = i2c->is_shifting = false;
    words[SR1] = (words[SR1] & ~(uint32_t)(TXE | BTF)) | ADDR | (byte & 1 ? TXE : 0);
    words[SR2] = SR2_BUSY | (byte & 1 ? SR2_TRA : 0U) | (is_general ? SR2_GENERAL_CALL : 0U) |
                 (is_second && !is_first ? SR2_DUAL : 0U);
    return I2C_ACK;
}

/* Without stretching, it sends the last byte again. */
static int32_t begin_as_slave(Stm32I2c *i2c)
{
    uint32_t *words = i2c->words;
    const bool needs_byte = words[SR2] & SR2_TRA && !i2c->is_shifting;
    const bool lacks_byte = needs_byte && !i2c->has_byte_to_send;

    if (!(words[CR1] & CR1_NO_STRETCH) && (words[SR1] & ADDR || i2c->holds_byte || lacks_byte)) {
        return SLAVE_STRETCHES;
    }
    if (needs_byte) {
        words[SR1] |= TXE | (lacks_byte ? OVR : 0);
        i2c->shifted = (uint8_t)words[DR];
        i2c->has_byte_to_send = false;
        i2c->is_shifting = true;
    }
    return 0;
}

static int32_t end_as_slave(Stm32I2c *i2c, uint32_t frame)
{
    uint32_t *words = i2c->words;
    const bool stretches = !(words[CR1] & CR1_NO_STRETCH);

    if (words[SR2] & SR2_TRA) {
        i2c->is_shifting = false;
        i2c->is_addressed = frame != I2C_READ_LAST;
        words[SR1] |= !i2c->is_addressed ? AF : stretches && !i2c->has_byte_to_send ? BTF : 0;
        return i2c->shifted;
    }
    if (!stretches && words[SR1] & RXNE) {
        words[SR1] |= OVR;
    } else {
        i2c->shifted = (uint8_t)frame;
        receive_shifted(i2c);
    }
    i2c->is_addressed = words[CR1] & CR1_ACK;
    return i2c->is_addressed ? I2C_ACK : BUS_QUIET;
}

static int32_t i2c_as_slave(Device *dev, const BusPins *pins, uint32_t frame)
{
    Stm32I2c *i2c = device_state(dev);
    uint32_t *words = i2c->words;
    const BusPins own = pins_of(dev);
    int32_t answer = SLAVE_ABSENT;

    if (!(words[CR1] & CR1_PE) || !device_input(dev, IN_CLOCK) || words[SR2] & SR2_MASTER ||
        i2c->activity != NOTHING || !slave_is_on(&own, pins) || !reaches_bus(dev)) {
        return SLAVE_ABSENT;
    }
    if (i2c_frame_kind(frame) == I2C_ADDRESS) {
        answer = take_own_address(dev, frame & 0xff);
    } else if (frame == I2C_STOP && i2c->is_slave) {
        /* After a byte that was not acknowledged, a stop sets no flag. */
        words[SR1] |= i2c->is_addressed ? STOPF : 0;
        i2c->is_slave = false;
        end_condition(i2c, CR1_STOP);
    } else if (i2c->is_addressed) {
        answer = frame == SLAVE_BYTE_BEGINS ? begin_as_slave(i2c) : end_as_slave(i2c, frame);
    }
    update(dev);
    return answer;
}

static void i2c_input(Device *dev, uint32_t line, G_GNUC_UNUSED uint64_t value)
{
    if (line == IN_CLOCK) {
        update(dev);
    }
}

const DeviceType stm32_i2c = {
    .summary = "a master at its clock rate, or a script's slave, with interrupts and DMA",
    .not_modelled = "arbitration, 10-bit addresses, SMBus",
    .registers = "CR1 CR2 OAR1 OAR2 DR SR1 SR2 CCR TRISE",
    .signals = I2C_SIGNALS,
    .state_size = sizeof(Stm32I2c),
    .inputs = I2C_INPUTS,
    .outputs = I2C_OUTPUTS,
    .timers = 1,
    .domains = DOMAIN_CORE,
    .reset = i2c_reset,
    .read = i2c_read,
    .write = i2c_write,
    .timer = i2c_timer,
    .input = i2c_input,
    .as_slave = i2c_as_slave,
};
