/* What a peripheral is, and all that it may ask of the board around it.
 *
 * Its state is a plain struct with no pointers, so a snapshot is a copy. It meets other devices
 * only through numbered lines, which the board's table of wires joins. A line carries a number: a
 * level, a clock's period, a port's pins. */
#ifndef HW_DEVICE_H
#define HW_DEVICE_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#include "emulator/hw/reset.h"
#include "emulator/util/vtime.h"

#define BIT(n) (UINT32_C(1) << (n))

typedef struct Board Board;
typedef struct Device Device;
typedef struct Memory Memory;
typedef struct UsbPacket UsbPacket;
typedef struct PartSpec PartSpec;

/* The inputs that every device has. Its own are numbered from IN_FIRST. */
enum {
    IN_CLOCK, /* where this is wired, registers answer only while it runs */
    IN_RESET, /* a rising edge clears the device's core domain */
    IN_FIRST,
};

/* What the line of a single pin carries. A voltage is PIN_VOLTAGE plus its millivolts. */
typedef enum { PIN_FLOATING, PIN_LOW, PIN_HIGH, PIN_VOLTAGE } PinLevel;

/* A port of N pins has their levels as its first N outputs, and what a script drives them with as
 * its first N inputs. */
enum { PORT_OUT_PIN = 0, PORT_IN_SCRIPT = IN_FIRST };

/* A pin of the MCU, by its port's place among the machine's ports. */
typedef uint32_t PinId;
enum { NO_PIN_ID, PINS_OF_A_PORT = 32 };
#define pin_id(port, number) (1 + PINS_OF_A_PORT * (port) + (number))
#define pin_port(id) (((id)-1) / PINS_OF_A_PORT)
#define pin_number(id) (((id)-1) % PINS_OF_A_PORT)

/* The pins that a serial bus or its controller is on. Data is SDA, MOSI or IO0. */
typedef enum { BUS_NONE, BUS_I2C, BUS_SPI } BusKind;
enum { BUS_CLOCK, BUS_DATA, BUS_MISO, BUS_IO2, BUS_IO3, BUS_PINS };
typedef struct {
    BusKind kind;
    PinId pins[BUS_PINS];
} BusPins;

/* A controller's answers as a slave, besides a byte. */
enum { SLAVE_ABSENT = -1, SLAVE_STRETCHES = -2 };

/* Who reaches for a memory or a register. */
typedef enum {
    BY_ORACLE, /* the experimenter, whom nothing blocks */
    BY_DEBUGGER,
    BY_SOFTWARE,
    BY_BUS_PROBE,
    BY_DMA,
} Accessor;

/* What is meant by an access to a memory whose controller can `serve`. */
typedef enum {
    VIEW_OF_CPU,   /* through caches and encryption */
    VIEW_OF_CELLS, /* round them, as at the memory's alias */
    VIEW_AS_USED,  /* each part the way that the firmware reaches it; a write spares its code */
} MemoryView;

typedef struct {
    Accessor by;
    Memory *memory;
    uint32_t offset, size;
    const uint8_t *written; /* NULL for a read */
} MemoryAccess;

typedef struct {
    const char *summary;      /* for `coldcell machines`; NULL if nothing of it is modelled */
    const char *not_modelled; /* likewise */
    const char *registers;    /* names, a word apart; "-" is a gap and "@1c" moves to that offset */
    const char *signals;      /* the wires of its serial bus, a word apart */
    size_t state_size;
    uint32_t inputs, outputs, timers, pins;
    uint32_t domains; /* the resets that it hears of */
    bool clears_itself;
    bool is_part_of_cpu;  /* so the engine may keep a pointer to its state for good */
    bool is_block_cipher; /* by DMA, it takes a key and a block of 16 bytes each, and gives one */
    bool has_byte_registers; /* then `offset` is of a byte, and so is the value */

    /* If the reset clears all of `domains`, state and timers have been cleared already, unless
     * `clears_itself`. */
    void (*reset)(Device *dev, Reset reset);
    /* `offset` is of a whole word. A narrow write repeats its value across the word, as an APB
     * bridge does, and `lanes` has the bits that it meant. */
    uint32_t (*read)(Device *dev, uint32_t offset);
    void (*write)(Device *dev, uint32_t offset, uint32_t value, uint32_t lanes);
    void (*timer)(Device *dev, uint32_t timer);
    void (*input)(Device *dev, uint32_t line, uint64_t value);
    /* The bits of a line that `input` needs to hear of, as a word in the device's state; NULL for
     * all. It is asked once. The other bits still arrive, for device_input. */
    const uint64_t *(*heeded_bits)(const Device *dev, uint32_t line);
    /* The supply or the temperature has changed. */
    void (*environment)(Device *dev);
    /* A frame over a serial bus; returns the part's answer, or BUS_QUIET. */
    uint8_t (*exchange)(Device *dev, uint32_t frame);
    /* The same from a script that is the master of those pins, for a controller. */
    int32_t (*as_slave)(Device *dev, const BusPins *pins, uint32_t frame);
    /* For a USB device's controller: one transaction, and its UsbAnswer (usb/bus.h). */
    uint32_t (*usb_transact)(Device *dev, UsbPacket *packet);
    /* A bus master's store to a memory that it controls. False is a bus fault. */
    bool (*store)(Device *dev, const MemoryAccess *access);
    /* Someone is about to read such a memory, or to rewrite it by driving this device. Returns what
     * protects it from them, or NULL. */
    const char *(*admit)(Device *dev, const MemoryAccess *access);
    /* Carries out an access from outside the firmware, where it stands between CPU and memory. */
    void (*serve)(Device *dev, const MemoryAccess *access, MemoryView view, uint8_t *bytes);
    /* Appends whole lines for `--stats`. */
    void (*summarise)(const Device *dev, GString *text);
    /* For a part on I2C: what a transfer means, or NULL if that address byte is not its own. */
    char *(*explain)(const Device *dev, uint8_t address_byte, const uint8_t *bytes, size_t size);
    /* Whether it will reset the chip unless the guest acts. */
    bool (*is_counting_down)(const Device *dev);
    /* Input may be waiting; says whether this device is listening for it. */
    bool (*console_poll)(Device *dev);
    /* The CPU has stopped, but the chip would go on sending: hands the console now what is still
     * on its way out. Flags keep their times, and no byte is handed over twice. */
    void (*console_flush)(Device *dev);
    /* The run is ending: complete any write to non-volatile memory. */
    void (*finish)(Device *dev);
} DeviceType;

enum { BUS_QUIET = 0xff };

/* One of the wires of an output, with all that driving it needs at hand. */
typedef struct Connection {
    uint64_t *value; /* NULL if the output has no wire */
    const uint64_t *heeded;
    const struct Connection *next;
    Device *target;
    uint32_t input;
} Connection;

struct Device {
    const DeviceType *type;
    const char *name;
    uint32_t base;
    uint32_t variant;     /* the board's word to the device; each type says what it means */
    const PartSpec *part; /* NULL for a device of the chip */
    Board *board;
    void *state;       /* only for device_state */
    uint64_t *version; /* see device_versions in Board */
    uint64_t *inputs;
    Connection *outputs; /* the first of each */
    const VTime *now;
    bool is_clocked;
    uint32_t first_timer, first_pin;
};

/* The pointer may be kept until the running step ends. */
static inline void *device_state(const Device *dev)
{
    *dev->version = 0;
    return dev->state;
}

static inline VTime device_now(const Device *dev)
{
    return *dev->now;
}

static inline uint64_t device_input(const Device *dev, uint32_t line)
{
    return dev->inputs[line];
}

static inline uint32_t merge_bits(uint32_t old, uint32_t value, uint32_t mask)
{
    return (old & ~mask) | (value & mask);
}

/* That one, and those after it. */
void connection_drive(const Connection *connection, uint64_t value);

/* Hands the value on, up to the first device that has to hear of the change. Returns that one's
 * connection, or NULL if the output is complete. */
static inline const Connection *device_output_quietly(Device *dev, uint32_t line, uint64_t value)
{
    const Connection *each = &dev->outputs[line];

    if (!each->value) {
        return NULL;
    }
    do {
        if (G_UNLIKELY((*each->value ^ value) & *each->heeded)) {
            return each;
        }
        *each->value = value;
        each = each->next;
    } while (G_UNLIKELY(each));
    return NULL;
}

static inline void device_output(Device *dev, uint32_t line, uint64_t value)
{
    const Connection *rest = device_output_quietly(dev, line, value);

    if (rest) {
        connection_drive(rest, value);
    }
}

void device_pulse(Device *dev, uint32_t line);
/* Sends a frame to every part wired to `line`. */
uint8_t device_exchange(Device *dev, uint32_t line, uint32_t frame);
/* The same to one device. The second changes nothing, and is no frame for a fault to count. */
uint8_t device_deliver(Device *part, uint32_t frame);
uint8_t device_peek(Device *part, uint32_t frame);
/* Counts a frame, for a device that a fault may strike. True if this one fails. */
bool device_frame_fails(Device *dev);
/* The device that the line's first wire leads to. */
Device *device_wired_to(const Device *dev, uint32_t line);
void device_set_pin(Device *dev, uint32_t pin, PinLevel level);

/* While someone records, a device draws its `signals`, a little before or after the fact. */
bool device_is_recorded(const Device *dev);
void device_draw(Device *dev, uint32_t signal, VTime when, bool high);

/* As a DMA controller, and never from within an access. False is a bus error. */
bool device_load(Device *dev, uint32_t address, uint32_t size, uint32_t *value);
bool device_store(Device *dev, uint32_t address, uint32_t size, uint32_t value);
/* Tells the checks that it uses those bytes of memory. The CPU stands for a debugger's console. */
void device_note_sent(const Device *dev, uint32_t address, uint32_t size);
/* Whose access is being served. */
Accessor device_accessor(const Device *dev);
bool device_cpu_runs_from(const Device *dev, const Memory *memory);

/* VTIME_NEVER cancels. */
void device_schedule(Device *dev, uint32_t timer, VTime when);

/* From `read`: until then, or any timer or write, reading again gives the same and changes nothing.
 * An engine may then count the turns of an idle loop without running them. */
void device_steady_until(Device *dev, VTime when);

Memory *device_memory(const Device *dev, uint32_t index);
/* A write or an erase of non-volatile memory starts now; fault campaigns cut the power in it. */
void device_begin_write(Device *dev, VTime length);
uint64_t device_chip(const Device *dev);
uint64_t device_option(const Device *dev, uint32_t index);
uint32_t device_supply_mv(const Device *dev);
float device_celsius(const Device *dev);
/* Random bits that depend on the seed, chip, trial, power-up, device and time. */
uint64_t device_noise(const Device *dev);

/* These take effect when the current instruction ends. */
void device_request_reset(Device *dev, ResetCause cause);
void device_request_standby(Device *dev, bool keeps_sram);
/* A bit for each section of SRAM: those without power while the chip runs, and those with it in
 * standby. */
void device_switch_sram(Device *dev, uint64_t off, uint64_t kept_in_standby);
/* As a regulator; `ramp` is not 0. */
void device_ramp_supply(Device *dev, uint32_t mv, VTime ramp);

/* For a byte whose last bit has left its pin. `next_at` is when one that followed at once would
 * arrive; silence is counted from then, so that a slow line is not taken for a quiet one. */
void device_console_put(Device *dev, uint8_t byte, VTime next_at);
/* Calls each `console_flush`, after an exit, a lock-up or a halt for the debugger. */
void board_console_flush(Board *board);
bool device_console_is_silent(const Device *dev); /* so far */
bool device_console_waiting(const Device *dev);
uint8_t device_console_take(Device *dev);

/* Each is logged once for each format. The first is our gap and the second the guest's mistake;
 * both give the guest's place. */
void device_not_modelled(Device *dev, const char *format, ...) G_GNUC_PRINTF(2, 3);
void device_misused(Device *dev, const char *format, ...) G_GNUC_PRINTF(2, 3);
void device_notice(Device *dev, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* A notice, or with `is_misuse` the guest's mistake, that a board option would answer. */
typedef struct {
    const char *code, *option, *value;
    bool is_misuse;
} LogHint;
#define LOG_SILENT_CONSOLE .code = "silent_console", .option = "console"
/* The text goes on with ", give --option OPTION=VALUE". */
void device_hint(Device *dev, LogHint hint, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* For a serial port that is not the console and sends; `kind` and its variant make its name. */
void device_hint_console(Device *dev, const char *kind);

/* For the `default:` of read and write. */
uint32_t device_read_unmodelled(Device *dev, uint32_t offset);
void device_write_unmodelled(Device *dev, uint32_t offset);

#endif
