/* i2c_transfer and spi_transfer: the script as the master of a bus on which the MCU is a slave. */
#include "emulator/hw/i2c_bus.h"
#include "emulator/hw/machine_file.h"
#include "emulator/hw/signals.h"
#include "emulator/hw/slave.h"
#include "emulator/hw/spi_bus.h"
#include "emulator/hw/waveform.h"
#include "emulator/scenario/arguments.h"
#include "emulator/scenario/payload.h"

enum { MOST_BYTES = 65536, SLOWEST_HZ = 100, FASTEST_HZ = 32000000 };

typedef struct {
    const Node *bus, *select;
    BusPins pins;
    PinId select_pin;
    uint32_t address, size, mode;
    Payload payload;
    Into answer;
    VTime bit_time, pause;
    bool must_be_refused;
} Transfer;

static bool parse_rate(G_GNUC_UNUSED const Field *field, const char *text, void *bit_time,
                       GError **error)
{
    uint64_t hertz = 0;

    if (!parse_hertz(text, &hertz, error)) {
        return false;
    }
    if (hertz < SLOWEST_HZ || hertz > FASTEST_HZ) {
        return bad_input(error, "'%s' is out of range; give 100Hz to 32MHz", text);
    }
    *(VTime *)bit_time = vtime_period(hertz);
    return true;
}

static const FieldType field_rate = {"100kHz", .parse = parse_rate};

#define TRANSFER_KEY(key, kind, member, ...) FIELD(key, kind, Transfer, member, __VA_ARGS__)
#define COMMON_KEYS(rate)                                                                          \
    TRANSFER_KEY("bus", field_bus, bus, "A controller's name, or a map of pins", FIELD_REQUIRED),  \
        PAYLOAD_KEYS(Transfer, 0),                                                                 \
        TRANSFER_KEY("answer", field_bytes_variable, answer,                                       \
                     "The variable for the bytes that are received"),                              \
        TRANSFER_KEY("rate", field_rate, bit_time, "The clock rate", .initial = (rate))

static const Field i2c_keys[] = {
    COMMON_KEYS("100kHz"),
    TRANSFER_KEY("address", field_count, address, "The MCU's 7-bit address", FIELD_REQUIRED,
                 .most = 0x7f),
    TRANSFER_KEY("size", field_count, size, "How many bytes to read after that", .least = 1,
                 .most = MOST_BYTES),
    TRANSFER_KEY("refused", field_truth, must_be_refused,
                 "Whether the MCU must fail to acknowledge"),
    {0},
};

static const Field spi_keys[] = {
    COMMON_KEYS("1MHz"),
    TRANSFER_KEY("select", field_node, select,
                 "The chip select, which is held low during the transfer"),
    TRANSFER_KEY("mode", field_count, mode, "The SPI mode, which is CPOL times 2 plus CPHA",
                 .most = 3),
    TRANSFER_KEY("pause", field_duration, pause, "The pause before each byte, and after the last",
                 .initial = "10us"),
    {0},
};

static bool read_bus(Plan *plan, Transfer *transfer, BusKind kind, GError **error)
{
    return machine_read_bus(plan->config.machine, &plan->compiler.source, transfer->bus,
                            &transfer->pins, error) &&
           (transfer->pins.kind == kind || node_error(transfer->bus, error, "that is not an %s bus",
                                                      kind == BUS_I2C ? "I2C" : "SPI"));
}

static bool parse_i2c(Plan *plan, const Node *value, void *arguments, GError **error)
{
    Transfer *transfer = arguments;

    return read_bus(plan, transfer, BUS_I2C, error) &&
           (!transfer->answer.is_given || (transfer->size && !transfer->must_be_refused) ||
            node_error(value, error, "'answer' needs 'size', and does not go with 'refused'"));
}

static bool parse_spi(Plan *plan, const Node *value, void *arguments, GError **error)
{
    const Machine *machine = plan->config.machine;
    Transfer *transfer = arguments;

    if (!read_bus(plan, transfer, BUS_SPI, error)) {
        return false;
    }
    if (!payload_is_given(&transfer->payload)) {
        return node_error(value, error, "give 'bytes' or 'from'; a byte comes back for each");
    }
    for (const BusController *own = machine->controllers; own && own->name; own++) {
        if (transfer->bus->kind == NODE_SCALAR &&
            own->pins.pins[BUS_CLOCK] == transfer->pins.pins[BUS_CLOCK]) {
            transfer->select_pin = own->select;
        }
    }
    return transfer->select
               ? machine_read_pin(machine, &plan->compiler.source, transfer->select,
                                  &transfer->select_pin, error)
               : transfer->select_pin || node_error(value, error, "'select' is missing");
}

/* The answer of whichever controller is a slave on those pins. */
static int32_t offer(Session *session, const Transfer *transfer, uint32_t frame)
{
    Board *board = session->board;
    int32_t answer = SLAVE_ABSENT;

    for (Device *dev = board->devices;
         board->state.mode == POWER_ON && dev < board->devices + board->machine->chip_device_count;
         dev++) {
        const int32_t own =
            dev->type->as_slave ? dev->type->as_slave(dev, &transfer->pins, frame) : SLAVE_ABSENT;

        answer = answer == SLAVE_ABSENT ? own : answer;
    }
    return answer;
}

/* These are false if the trial has ended. */
static bool wait_while_stretched(Session *session, const Step *step, VTime deadline)
{
    const Transfer *transfer = step->arguments;
    const BoardState *state = &session->board->state;
    const VTime since = state->now;

    while (offer(session, transfer, SLAVE_BYTE_BEGINS) == SLAVE_STRETCHES) {
        if (state->now >= deadline) {
            return session_fail(session, g_strdup("the MCU to let the transfer go on"),
                                g_strdup_printf("it held SCL low for %s",
                                                format_duration(state->now - since).text));
        }
        if (!session_pass_time(session, MIN(MAX(transfer->bit_time, (state->now - since) / 16),
                                            deadline - state->now))) {
            return false;
        }
    }
    return true;
}

static void draw_i2c(Waveform lines, VTime bit_time, uint32_t frame, int32_t answer)
{
    const I2cFrame kind = i2c_frame_kind(frame);

    if (frame == I2C_STOP) {
        i2c_draw_stop(lines, bit_time);
    } else if (kind == I2C_READ || kind == I2C_READ_LAST) {
        i2c_draw_byte(lines, bit_time, answer < 0 ? BUS_QUIET : (uint8_t)answer, kind == I2C_READ);
    } else {
        i2c_draw_byte(lines, bit_time, (uint8_t)frame, answer == I2C_ACK);
    }
}

static bool clock_out(Session *session, const Step *step, VTime deadline, uint32_t frame,
                      int32_t *answer)
{
    const Transfer *transfer = step->arguments;
    const Waveform lines = pins_waveform(session->board, &transfer->pins);

    if (!wait_while_stretched(session, step, deadline)) {
        return false;
    }
    if (i2c_frame_kind(frame) == I2C_ADDRESS) {
        if (!session_pass_time(session, transfer->bit_time)) {
            return false;
        }
        i2c_draw_start(lines, transfer->bit_time);
    }
    if (!session_pass_time(session, (frame == I2C_STOP ? 1 : 9) * transfer->bit_time)) {
        return false;
    }
    *answer = offer(session, transfer, frame);
    draw_i2c(lines, transfer->bit_time, frame, *answer);
    return true;
}

static GByteArray *bytes_to_send(Session *session, const Transfer *transfer)
{
    GBytes *bytes = payload_bytes(session, &transfer->payload, SIZE_MAX);

    return bytes ? g_bytes_unref_to_array(bytes) : NULL;
}

static bool check_acknowledgement(Session *session, const Transfer *transfer, bool was_answered,
                                  guint sent)
{
    const BusName bus = machine_bus_name(session->board->machine, &transfer->pins);

    return was_answered != transfer->must_be_refused ||
           session_fail(session,
                        g_strdup_printf("the MCU %sto acknowledge at 0x%02x on %s",
                                        was_answered ? "not " : "", transfer->address, bus.text),
                        was_answered ? g_strdup("it did")
                        : sent       ? g_strdup_printf("it refused byte %u", sent)
                                     : g_strdup("no controller on those pins took that address"));
}

/* A write, and then a read after a repeated start. */
static bool run_i2c(Session *session, const Step *step)
{
    const Transfer *transfer = step->arguments;
    const VTime deadline = session_after(session, step->within);
    const uint32_t address = I2C_ADDRESS | transfer->address << 1;
    g_autoptr(GByteArray) bytes = bytes_to_send(session, transfer);
    g_autoptr(GByteArray) read = g_byte_array_sized_new(1);
    int32_t answer = I2C_ACK;
    int32_t byte = 0;
    guint sent = 0;
    bool ok = bytes != NULL;

    if (ok && (bytes->len || !transfer->size)) {
        ok = clock_out(session, step, deadline, address, &answer);
    }
    while (ok && answer == I2C_ACK && sent < bytes->len) {
        ok = clock_out(session, step, deadline, I2C_WRITE | bytes->data[sent++], &answer);
    }
    if (ok && answer == I2C_ACK && transfer->size) {
        sent = 0;
        ok = clock_out(session, step, deadline, address | 1, &answer);
    }
    while (ok && answer == I2C_ACK && read->len < transfer->size) {
        ok = clock_out(session, step, deadline,
                       read->len + 1 < transfer->size ? I2C_READ : I2C_READ_LAST, &byte);
        g_byte_array_append(read, &(uint8_t){byte < 0 ? BUS_QUIET : (uint8_t)byte}, 1);
    }
    into_set_bytes(session, transfer->answer, read->data, read->len);
    ok = ok && clock_out(session, step, deadline, I2C_STOP, &byte) &&
         session_pass_time(session, transfer->bit_time);
    pins_waveform_end(pins_waveform(session->board, &transfer->pins));
    return ok && check_acknowledgement(session, transfer, answer == I2C_ACK, sent);
}

static bool drive_select(Session *session, const Transfer *transfer, PinLevel level)
{
    Board *board = session->board;
    const Pin pin = {&board->machine->ports[pin_port(transfer->select_pin)],
                     pin_number(transfer->select_pin)};

    board_drive_pin(board, pin, level);
    offer(session, transfer, SLAVE_SELECT_CHANGES);
    return session_pass_time(session, transfer->pause);
}

static bool run_spi(Session *session, const Step *step)
{
    const Transfer *transfer = step->arguments;
    const uint32_t edges = transfer->mode == 1 || transfer->mode == 2 ? SPI_ON_FALLING_EDGES : 0;
    g_autoptr(GByteArray) bytes = bytes_to_send(session, transfer);
    const Waveform lines = pins_waveform(session->board, &transfer->pins);
    const SpiShape shape = {transfer->mode & 2, transfer->mode & 1, 8, transfer->bit_time};
    bool was_answered = false;
    bool ok = bytes != NULL;

    spi_draw_idle(lines, shape.idles_high);
    ok =
        ok && drive_select(session, transfer, PIN_HIGH) && drive_select(session, transfer, PIN_LOW);
    for (guint i = 0; ok && i < bytes->len; i++) {
        const uint8_t sent = bytes->data[i];
        int32_t answer = 0;

        offer(session, transfer, SLAVE_BYTE_BEGINS);
        ok = session_pass_time(session, 8 * transfer->bit_time);
        answer = offer(session, transfer, edges | sent);
        was_answered |= answer >= 0;
        bytes->data[i] = answer < 0 ? BUS_QUIET : (uint8_t)answer;
        if (ok) {
            spi_draw_frame(lines, shape, sent, bytes->data[i]);
            ok = session_pass_time(session, transfer->pause);
        }
    }
    if (!ok || !drive_select(session, transfer, PIN_HIGH)) {
        return false;
    }
    pins_waveform_end(lines);
    into_set_bytes(session, transfer->answer, bytes->data, bytes->len);
    return was_answered || !bytes->len ||
           session_fail(
               session,
               g_strdup_printf("the MCU to be a slave on %s",
                               machine_bus_name(session->board->machine, &transfer->pins).text),
               g_strdup("no controller on those pins was selected, in that mode"));
}

const StepType master_steps[] = {
    {STEP("i2c_transfer", field_map, Transfer,
          "Writes to the MCU, and reads from it, as its master", .fields = i2c_keys),
     .parse = parse_i2c, .run = run_i2c, .needs_power = true, .waits = true, .effect = STEP_ACTS},
    {STEP("spi_transfer", field_map, Transfer, "Exchanges bytes with the MCU, as its master",
          .fields = spi_keys),
     .parse = parse_spi, .run = run_spi, .needs_power = true, .effect = STEP_ACTS},
    {.run = NULL},
};
