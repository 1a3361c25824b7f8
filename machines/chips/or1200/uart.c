/* A 16550 on the CPU's clock (Texas Instruments, PC16550D). A byte reaches the console once its
 * last bit has gone out. */
#include <string.h>

#include "machines/chips/or1200/or1200.h"
#include "machines/chips/uart_line.h"

enum { DATA, IER, IIR, FCR = IIR, LCR, MCR, LSR, MSR, SCRATCH };
enum { IER_RECEIVED = BIT(0), IER_EMPTY = BIT(1), IER_LINE = BIT(2) };
enum { IIR_NONE = 0x01, IIR_EMPTY = 0x02, IIR_RECEIVED = 0x04, IIR_LINE = 0x06 };
enum { IIR_TIMEOUT = 0x0c, IIR_FIFOS = 0xc0 };
enum { FCR_FIFOS = BIT(0), FCR_CLEARS_RECEIVER = BIT(1), FCR_CLEARS_SENDER = BIT(2) };
enum { LCR_TWO_STOPS = BIT(2), LCR_PARITY = BIT(3), LCR_BREAK = BIT(6), LCR_DIVISOR = BIT(7) };
enum { MCR_LOOPBACK = BIT(4), MSR_OTHER_END_READY = 0xb0 };
enum { LSR_RECEIVED = BIT(0), LSR_OVERRUN = BIT(1), LSR_EMPTY = BIT(5), LSR_IDLE = BIT(6) };
enum { FIFO_BYTES = 16, TIMEOUT_FRAMES = 4 };
enum { SENDING, RECEIVING, TIMEOUT, TIMERS };

typedef struct {
    uint8_t bytes[1 + FIFO_BYTES];
    uint32_t count;
} Fifo;

typedef struct {
    uint8_t ier, fcr, lcr, mcr, scratch, divisor[2];
    Fifo sender; /* its first byte is in the shift register */
    Fifo receiver;
    uint32_t flushed; /* so many of the sender's bytes have reached the console early */
    bool is_receiving, has_overrun, has_timed_out, empty_is_pending;
    VTime sent_frame_time; /* of the byte that is going out; 0 while none is */
    VTime line_frame_time; /* of the other end; 0 until the receiver has had a rate */
} Uart;

/* Leaves the byte in place if it is the last, as a register that is read again does. */
static uint8_t fifo_take(Fifo *fifo)
{
    const uint8_t first = fifo->bytes[0];

    if (fifo->count) {
        memmove(fifo->bytes, fifo->bytes + 1, --fifo->count);
    }
    return first;
}

/* False is a loss: of this byte if the FIFO is full, and without FIFOs of the byte before. */
static bool fifo_put(const Uart *uart, Fifo *fifo, uint32_t shifted, uint8_t byte)
{
    const bool has_room = fifo->count < shifted + (uart->fcr & FCR_FIFOS ? FIFO_BYTES : 1);

    fifo->count += has_room;
    if (has_room || !(uart->fcr & FCR_FIFOS)) {
        fifo->bytes[fifo->count - 1] = byte;
    }
    return has_room;
}

/* 0 with no divisor. */
static VTime frame_time(const Uart *uart)
{
    const uint64_t divisor = (uint32_t)uart->divisor[1] << 8 | uart->divisor[0];
    const uint32_t bits = 7U + uart->lcr % 4U + (uart->lcr & LCR_TWO_STOPS ? 1 : 0) +
                          (uart->lcr & LCR_PARITY ? 1 : 0);

    return or1200_time(16 * divisor * bits);
}

static uint8_t data_bits(const Uart *uart, uint8_t byte)
{
    return byte & UINT8_MAX >> (3 - uart->lcr % 4);
}

static uint32_t trigger_level(const Uart *uart)
{
    static const uint8_t levels[] = {1, 4, 8, 14};

    return levels[uart->fcr >> 6];
}

static uint32_t interrupt_id(const Uart *uart)
{
    if (uart->ier & IER_LINE && uart->has_overrun) {
        return IIR_LINE;
    }
    if (uart->ier & IER_RECEIVED && uart->receiver.count >= trigger_level(uart)) {
        return IIR_RECEIVED;
    }
    if (uart->ier & IER_RECEIVED && uart->has_timed_out) {
        return IIR_TIMEOUT;
    }
    return uart->ier & IER_EMPTY && uart->empty_is_pending ? IIR_EMPTY : IIR_NONE;
}

static bool is_listening(const Uart *uart)
{
    return frame_time(uart) && !(uart->mcr & MCR_LOOPBACK);
}

/* A patient sender stops at the trigger level, as flow control would make it. The other kind starts
 * once the receiver has had a rate, and then stops for nothing. */
static bool other_end_sends(const Device *dev)
{
    const Uart *uart = device_state(dev);

    return uart_input_is_at_line_rate(dev)
               ? uart->line_frame_time != 0
               : is_listening(uart) && uart->receiver.count < trigger_level(uart);
}

static void update(Device *dev)
{
    Uart *uart = device_state(dev);

    if (uart->sender.count && !uart->sent_frame_time && frame_time(uart)) {
        uart->sent_frame_time = frame_time(uart);
        uart->empty_is_pending |= uart->sender.count == 1;
        device_schedule(dev, SENDING, device_now(dev) + uart->sent_frame_time);
    }
    /* Drivers set the divisor first and the frame's length after, as they leave its registers. */
    if (is_listening(uart) && !(uart->lcr & LCR_DIVISOR)) {
        uart->line_frame_time = frame_time(uart);
    }
    if (!uart->is_receiving && uart->line_frame_time && device_console_waiting(dev) &&
        other_end_sends(dev)) {
        uart->is_receiving = true;
        device_schedule(dev, RECEIVING, device_now(dev) + uart->line_frame_time);
    }
    device_output(dev, 0, interrupt_id(uart) != IIR_NONE);
}

static void restart_timeout(Device *dev)
{
    Uart *uart = device_state(dev);
    const bool is_below_trigger =
        uart->receiver.count && uart->receiver.count < trigger_level(uart);

    uart->has_timed_out = false;
    device_schedule(dev, TIMEOUT,
                    is_below_trigger ? device_now(dev) + TIMEOUT_FRAMES * frame_time(uart)
                                     : VTIME_NEVER);
}

static void receive(Device *dev, uint8_t byte)
{
    Uart *uart = device_state(dev);

    if (!fifo_put(uart, &uart->receiver, 0, data_bits(uart, byte))) {
        uart->has_overrun = true;
        device_notice(dev, "input has overrun the receiver, and a byte is lost");
    }
    if (!uart->has_timed_out) {
        restart_timeout(dev);
    }
}

static void put_on_console(Device *dev, uint8_t byte)
{
    const Uart *uart = device_state(dev);

    device_console_put(dev, data_bits(uart, byte), device_now(dev) + frame_time(uart));
}

static void end_frame(Device *dev)
{
    Uart *uart = device_state(dev);
    const uint8_t byte = fifo_take(&uart->sender);

    if (uart->flushed) {
        uart->flushed--;
    } else if (uart->sent_frame_time != frame_time(uart)) {
        device_notice(dev, "a byte is lost, as its rate or length changed while it was going out; "
                           "wait for LSR's TEMT first");
    } else {
        (uart->mcr & MCR_LOOPBACK ? receive : put_on_console)(dev, byte);
    }
    uart->sent_frame_time = 0;
}

static void uart_console_flush(Device *dev)
{
    Uart *uart = device_state(dev);

    while (is_listening(uart) && uart->flushed < uart->sender.count) {
        put_on_console(dev, uart->sender.bytes[uart->flushed++]);
    }
}

static void uart_reset(Device *dev, Reset reset)
{
    Uart *uart = device_state(dev);

    if (reset.cause == RESET_SOFTWARE && uart->sender.count > uart->flushed) {
        device_notice(dev, "a reset has cut off bytes that were still going out; wait for LSR's "
                           "TEMT first");
    }
    *uart = (Uart){0};
    for (uint32_t timer = 0; timer < TIMERS; timer++) {
        device_schedule(dev, timer, VTIME_NEVER);
    }
    update(dev);
}

static void send(Device *dev, uint8_t byte)
{
    Uart *uart = device_state(dev);

    if (!frame_time(uart)) {
        device_misused(dev, "it sends with no divisor set, so nothing comes out");
        return;
    }
    if (!fifo_put(uart, &uart->sender, 1, byte)) {
        device_misused(dev, "a byte is written with no room for it, and one is lost");
    }
    uart->empty_is_pending = false;
}

static void control_fifos(Device *dev, uint8_t fcr)
{
    Uart *uart = device_state(dev);
    const bool switches = (fcr ^ uart->fcr) & FCR_FIFOS;

    uart->fcr = fcr & FCR_FIFOS ? fcr : 0;
    if (switches || uart->fcr & FCR_CLEARS_RECEIVER) {
        uart->receiver.count = 0;
    }
    if ((switches || uart->fcr & FCR_CLEARS_SENDER) && uart->sender.count > 1) {
        uart->sender.count = 1;
        uart->flushed = MIN(uart->flushed, 1);
        uart->empty_is_pending = true;
    }
    restart_timeout(dev);
}

static uint32_t line_status(Device *dev)
{
    Uart *uart = device_state(dev);
    const uint32_t status =
        (uart->receiver.count ? LSR_RECEIVED : 0U) | (uart->has_overrun ? LSR_OVERRUN : 0U) |
        (uart->sender.count <= 1 ? LSR_EMPTY : 0U) | (uart->sender.count ? 0U : LSR_IDLE);

    if (uart->has_overrun) {
        uart->has_overrun = false;
        update(dev);
    } else {
        device_steady_until(dev, VTIME_NEVER);
    }
    return status;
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
    uint8_t byte = 0;

    if (uart->lcr & LCR_DIVISOR && offset <= IER) {
        return uart->divisor[offset];
    }
    switch (offset) {
    case DATA:
        byte = fifo_take(&uart->receiver);
        restart_timeout(dev);
        update(dev);
        return byte;
    case IIR:
        uart->empty_is_pending &= id != IIR_EMPTY;
        update(dev);
        return id | (uart->fcr & FCR_FIFOS ? IIR_FIFOS : 0);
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
        uart->empty_is_pending |= byte & ~uart->ier & IER_EMPTY && uart->sender.count <= 1;
        uart->ier = byte & 0x0f;
    } else if (offset == FCR) {
        control_fifos(dev, byte);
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

/* A patient sender keeps a byte that the receiver has stopped listening for. */
static void end_incoming_frame(Device *dev)
{
    Uart *uart = device_state(dev);

    uart->is_receiving = false;
    if (device_console_waiting(dev) && other_end_sends(dev)) {
        const uint8_t byte = device_console_take(dev);

        if (is_listening(uart)) {
            receive(dev, byte);
        }
    }
}

static void uart_timer(Device *dev, uint32_t timer)
{
    Uart *uart = device_state(dev);

    if (timer == SENDING) {
        end_frame(dev);
    } else if (timer == RECEIVING) {
        end_incoming_frame(dev);
    } else {
        uart->has_timed_out = true;
    }
    update(dev);
}

static bool uart_console_poll(Device *dev)
{
    const Uart *uart = device_state(dev);

    update(dev);
    return uart->ier & IER_RECEIVED && is_listening(uart) &&
           uart->receiver.count < trigger_level(uart);
}

const DeviceType uart_16550 = {
    .summary = "sending and receiving at the baud rate, FIFOs, overruns, interrupts, loopback",
    .not_modelled = "parity and framing errors, breaks and modem lines",
    .state_size = sizeof(Uart),
    .outputs = 1,
    .timers = TIMERS,
    .domains = DOMAIN_CORE,
    .clears_itself = true,
    .has_byte_registers = true,
    .reset = uart_reset,
    .read = uart_read,
    .write = uart_write,
    .timer = uart_timer,
    .console_poll = uart_console_poll,
    .console_flush = uart_console_flush,
};
