/* A 16550 on the CPU's clock (Texas Instruments, PC16550D). The other end sends a byte only when
 * the guest has taken the last, so nothing overruns. */
#include "machines/or1200/or1200.h"

enum { DATA, IER, IIR, FCR = IIR, LCR, MCR, LSR, MSR, SCRATCH };
enum { IER_RECEIVED = BIT(0), IER_EMPTY = BIT(1) };
enum { IIR_NONE = 0x01, IIR_EMPTY = 0x02, IIR_RECEIVED = 0x04, IIR_FIFOS = 0xc0 };
enum { LCR_TWO_STOPS = BIT(2), LCR_PARITY = BIT(3), LCR_BREAK = BIT(6), LCR_DIVISOR = BIT(7) };
enum { MCR_LOOPBACK = BIT(4), MSR_OTHER_END_READY = 0xb0, FIFO_BYTES = 16 };
enum { LSR_RECEIVED = BIT(0), LSR_EMPTY = BIT(5), LSR_IDLE = BIT(6) };
enum { SENDING, RECEIVING, TIMERS };

typedef struct {
    uint8_t ier, lcr, mcr, scratch, divisor[2], received;
    bool is_powered, has_fifos, has_received, tells_empty;
    VTime empty_at, sent_at, received_at;
} Uart;

static VTime frame_time(const Uart *uart)
{
    const uint64_t divisor = MAX((uint32_t)uart->divisor[1] << 8 | uart->divisor[0], 1);
    const uint32_t bits = 7U + uart->lcr % 4U + (uart->lcr & LCR_TWO_STOPS ? 1 : 0) +
                          (uart->lcr & LCR_PARITY ? 1 : 0);

    return or1200_time(16 * divisor * bits);
}

static uint32_t interrupt_id(const Uart *uart)
{
    if (uart->ier & IER_RECEIVED && uart->has_received) {
        return IIR_RECEIVED;
    }
    return uart->ier & IER_EMPTY && uart->tells_empty ? IIR_EMPTY : IIR_NONE;
}

static void update(Device *dev)
{
    const Uart *uart = device_state(dev);
    const bool will_receive = uart->is_powered && !uart->has_received &&
                              !(uart->mcr & MCR_LOOPBACK) && device_console_waiting(dev);

    device_schedule(dev, RECEIVING,
                    will_receive ? MAX(device_now(dev), uart->received_at + frame_time(uart))
                                 : VTIME_NEVER);
    device_output(dev, 0, interrupt_id(uart) != IIR_NONE);
}

static void uart_reset(Device *dev, Reset reset)
{
    Uart *uart = device_state(dev);

    uart->is_powered = reset.cause != RESET_LOCAL;
    update(dev);
}

static void send(Device *dev, uint8_t byte)
{
    Uart *uart = device_state(dev);
    const VTime now = device_now(dev);
    const VTime room = uart->has_fifos ? (FIFO_BYTES - 1) * frame_time(uart) : 0;

    if (!uart->divisor[0] && !uart->divisor[1]) {
        device_misused(dev, "it sends with no divisor set; a real board would print nothing");
    } else if (uart->empty_at > now + room) {
        device_misused(dev, "a byte is written with no room for it; a real board would lose it");
    }
    if (uart->empty_at <= now + room) {
        uart->empty_at = MAX(uart->sent_at, now);
        uart->sent_at = uart->empty_at + frame_time(uart);
    }
    uart->tells_empty = false;
    device_schedule(dev, SENDING, uart->empty_at);
    if (uart->mcr & MCR_LOOPBACK) {
        uart->received = byte;
        uart->has_received = true;
    } else {
        device_console_put(dev, byte, uart->sent_at);
    }
}

static uint32_t line_status(Device *dev)
{
    const Uart *uart = device_state(dev);
    const VTime now = device_now(dev);

    device_steady_until(dev, uart->sent_at > now ? uart->sent_at : VTIME_NEVER);
    return (uart->has_received ? LSR_RECEIVED : 0U) | (uart->empty_at <= now ? LSR_EMPTY : 0U) |
           (uart->sent_at <= now ? LSR_IDLE : 0U);
}

static uint32_t uart_read(Device *dev, uint32_t offset)
{
    Uart *uart = device_state(dev);
    const uint8_t stored[] = {[IER] = uart->ier,
                              [LCR] = uart->lcr,
                              [MCR] = uart->mcr,
                              [MSR] = MSR_OTHER_END_READY,
                              [SCRATCH] = uart->scratch};
    const uint32_t id = interrupt_id(uart);

    if (uart->lcr & LCR_DIVISOR && offset <= IER) {
        return uart->divisor[offset];
    }
    switch (offset) {
    case DATA:
        uart->has_received = false;
        update(dev);
        return uart->received;
    case IIR:
        uart->tells_empty &= id != IIR_EMPTY;
        update(dev);
        return id | (uart->has_fifos ? IIR_FIFOS : 0);
    case LSR:
        return line_status(dev);
    default:
        return stored[offset];
    }
}

static void uart_write(Device *dev, uint32_t offset, uint32_t value, G_GNUC_UNUSED uint32_t lanes)
{
    Uart *uart = device_state(dev);
    const uint8_t byte = (uint8_t)value;

    if (uart->lcr & LCR_DIVISOR && offset <= IER) {
        uart->divisor[offset] = byte;
    } else if (offset == DATA) {
        send(dev, byte);
    } else if (offset == IER) {
        uart->tells_empty |= byte & ~uart->ier & IER_EMPTY && uart->empty_at <= device_now(dev);
        uart->ier = byte & 0x0f;
    } else if (offset == FCR) {
        uart->has_fifos = byte & 1;
    } else if (offset == LCR) {
        uart->lcr = byte;
    } else if (offset == MCR) {
        uart->mcr = byte & 0x1f;
    } else if (offset == SCRATCH) {
        uart->scratch = byte;
    }
    if (uart->lcr & LCR_BREAK) {
        device_not_modelled(dev, "breaks");
    }
    update(dev);
}

static void uart_timer(Device *dev, uint32_t timer)
{
    Uart *uart = device_state(dev);

    if (timer == SENDING) {
        uart->tells_empty = true;
    } else if (device_console_waiting(dev)) {
        uart->received = device_console_take(dev);
        uart->received_at = device_now(dev);
        uart->has_received = true;
    }
    update(dev);
}

static bool uart_console_poll(Device *dev)
{
    const Uart *uart = device_state(dev);

    update(dev);
    return uart->ier & IER_RECEIVED && !uart->has_received;
}

const DeviceType uart_16550 = {
    .summary = "sending and receiving at the baud rate, the sender's FIFO, interrupts, loopback",
    .not_modelled = "the receiver's trigger levels, line errors, breaks and modem lines",
    .state_size = sizeof(Uart),
    .outputs = 1,
    .timers = TIMERS,
    .domains = DOMAIN_CORE,
    .has_byte_registers = true,
    .reset = uart_reset,
    .read = uart_read,
    .write = uart_write,
    .timer = uart_timer,
    .console_poll = uart_console_poll,
};
