/* One board: its devices, memories, supply and virtual time. It runs no code; emulator/cpu does. */
#ifndef HW_BOARD_H
#define HW_BOARD_H

#include "emulator/hw/config.h"
#include "emulator/hw/log.h"
#include "emulator/hw/memory.h"
#include "emulator/hw/no_answer.h"
#include "sram_model/bank.h"

/* What the board needs of whatever executes its code. A process has at most one such engine. */
typedef struct {
    void (*reset)(void);
    void (*input)(uint32_t line, bool level); /* CPU_IN_EVENT and up */
    void (*forget_code)(uint32_t address, uint32_t size);
    CodePlace (*place)(void);
    /* From now on it calls memory_note_store before it first stores to a KiB of SRAM. May be NULL.
     */
    void (*watch_stores)(void);
} CpuPort;

typedef enum { POWER_OFF, POWER_STANDBY, POWER_ON } PowerMode;

/* Things that a run can be asked to stop at. */
typedef enum {
    HAPPENED_RESET = 1 << 0, /* any but a wake from standby */
    HAPPENED_STANDBY = 1 << 1,
    HAPPENED_WAKE = 1 << 2,
    HAPPENED_BOOT_END = 1 << 3,
    HAPPENED_CONSOLE = 1 << 4, /* the listener asked to stop */
    HAPPENED_SPIN = 1 << 5,    /* the guest waits on a register that cannot answer */
    HAPPENED_PIN = 1 << 6,     /* any pin has changed */
    HAPPENED_TROUBLE = 1 << 7, /* see cpu/health.h */
    HAPPENED_I2C_STOP = 1 << 15,
    HAPPENED_WRITE = 1 << 16,    /* of a non-volatile memory has begun */
    HAPPENED_FRAME = 1 << 17,    /* for the part of `part_fault` */
    HAPPENED_PART = 1 << 18,     /* see part_view.h */
    HAPPENED_USB = 1 << 20,      /* see usb/host.h */
    HAPPENED_CAN = 1 << 21,      /* see can_bus.h */
    HAPPENED_RAM_BACK = 1 << 22, /* sections of it that were switched off */
    HAPPENED_AIR = 1 << 24,      /* a radio has sent, or needs more of the air; see air.h */
    HAPPENED_TURN = 1 << 25,     /* these two are the medium's */
    HAPPENED_SCRIPT_NODE = 1 << 26,
} BoardEvent;

typedef struct {
    uint32_t mv;
    uint32_t target_mv;
    uint32_t ramp_from_mv;
    VTime ramp_start, ramp_length;
    uint32_t ramp_steps_done;
    bool lost_all;    /* since the last boot */
    bool is_draining; /* the ramp is that of the board's capacitors, through its load */
} Supply;

typedef struct {
    uint32_t mv, supply_mv;
    VTime since;
    SramOutage outage;       /* the latest, until time passes with the rail back up */
    uint64_t memory_version; /* when it came back up */
    bool resumes_outage;
    bool is_settling;      /* it is back up, but its lost cells have yet to decide */
    bool has_risen_slowly; /* time has passed meanwhile */
    double rise_s;         /* what that time counts for, as in SramConditions */

    SramUse unsampled; /* use that is not yet in the bank's wear */
    double unbroken_s; /* of that, since the rail came up */
    double sampled_s;  /* powered time that is in it, not counting `age` */
    VTime typical_age; /* of the option `age`, as far as it is in it */
} SramRail;

enum { SRAM_SECTIONS = 64 };

/* Of the one SRAM that has sections, a bit for each. */
typedef struct {
    uint64_t off, kept_in_standby;
    uint64_t unpowered;                /* without power, apart from the rest of their bank */
    double unpowered_s[SRAM_SECTIONS]; /* for so long, in seconds at 25 C */
} SramSections;

typedef struct {
    uint32_t score;
    uint32_t address;
    bool lacks_clock; /* else it is not modelled */
    VTime since, last_read;
    CodePlace place;
} SpinWatch;

/* A write or an erase of a non-volatile memory. */
typedef struct {
    uint64_t number; /* from 1 */
    VTime start, length;
    uint32_t device, pc;
} LatestWrite;

/* What the write of that number does, if its device has said; see writes.h. */
typedef struct {
    uint64_t number, address;
    bool erases;
} WriteTarget;

/* A part on a serial bus that fails for a while: it hears no frame, and gives one answer. */
typedef struct {
    uint32_t device; /* 0 is none */
    uint8_t answer;
    uint64_t frames;      /* so far */
    uint64_t first_frame; /* that fails, from 1; 0 is none */
    VTime length, until;  /* from that frame on */
} PartFault;

/* What a radio listens for; see air.h. */
typedef struct {
    uint32_t timer;
    VTime latency; /* from a bit on air to the receiver's logic */
    uint16_t mhz;
    uint8_t phy, address_size;
    int8_t sensitivity; /* in dBm */
} AirTuning;

typedef struct {
    uint32_t device; /* 0 is none */
    bool is_listening;
    AirTuning tuning;
    VTime since, taken_until, asks_at;
} Antenna;

enum { CONSOLE_PORT, BOARD_PORTS = 8 };
enum { BOARD_MAX_RADIOS = 3 };
enum { BOARD_MAX_TIMERS = 128, BOARD_MAX_INPUTS = 1344 };

/* All of a board that changes, but for its devices, memories, log and console. */
typedef struct {
    VTime now;
    VTime next_timer;
    VTime timers[BOARD_MAX_TIMERS];
    uint64_t timers_set[BOARD_MAX_TIMERS / 64]; /* a bit for each */
    uint64_t inputs[BOARD_MAX_INPUTS];
    uint8_t pins[BOARD_MAX_PINS]; /* PinLevels */
    VTime instruction_time;       /* 0 while the CPU has no clock, or is stalled */
    bool has_debugger, has_printed;
    bool has_used_other_port; /* to send, while the console was silent */
    bool has_drawn_noise;

    PowerMode mode;
    bool wants_standby, wants_reset, standby_keeps_sram;
    ResetCause wanted_reset;
    Supply supply;
    float celsius;
    SramRail rails[MACHINE_MAX_MEMORIES];
    SramSections sections;
    SramNoise noise; /* of the latest power-up */

    LatestWrite write;
    WriteTarget write_target;
    PartFault part_fault;
    SpinWatch spin;
    Antenna antennas[BOARD_MAX_RADIOS];
    VTime wire_byte_times[BOARD_PORTS]; /* at the other end of each wired port; 0 if unknown */
    PinWatch pin_watch;
    uint32_t happened;
    uint64_t instructions, boots, boots_ended, standbys;
    uint64_t ram_losses;                 /* cuts that left nothing of it */
    uint64_t boots_run, latest_boot_run; /* those that got as far as an instruction */
} BoardState;

/* Gets each console byte, whose last bit is out at `sent_at`; true stops the run. */
typedef bool (*ConsoleListener)(void *context, uint8_t byte, VTime sent_at);
/* The same, for the other serial ports. */
typedef bool (*PortListener)(void *context, uint32_t port, uint8_t byte, VTime sent_at);

typedef struct {
    GByteArray *bytes; /* or NULL */
    uint32_t taken;
} PortInput;

/* Gets each change of a signal (signals.h), not quite in the order of time. */
typedef void (*SignalListener)(void *context, uint32_t signal, VTime when, uint32_t value);

/* Gets each packet of a bus or a radio; see capture.h. */
typedef void (*PacketListener)(uint32_t link, VTime when, const void *bytes, size_t size);

/* Is told of each change to SRAM that is not the CPU's doing: a write, or a loss with the power.
 * It is also told of bytes that a device sends out. */
typedef struct SramListener {
    void (*changed)(struct SramListener *self, uint32_t offset, uint32_t size, bool is_lost);
    void (*sent)(struct SramListener *self, uint32_t offset, uint32_t size, const Device *by);
} SramListener;

/* Some of a bank's cells, as their power comes back. */
typedef struct {
    uint32_t memory;
    uint64_t sections; /* a bit for each 64th of it */
    const SramLoss *loss;
    SramNoise noise;
} Recovery;

/* Is told what a person at the bench would see. It changes nothing. */
typedef struct BoardListener {
    void (*supply_changes)(struct BoardListener *self);
    void (*boots)(struct BoardListener *self, ResetCause cause);
    void (*cells_recover)(struct BoardListener *self, const Recovery *recovery);
    void (*i2c_frame)(struct BoardListener *self, uint32_t frame, uint8_t answer);
} BoardListener;

/* Stands in for the cells in an experiment, and says what a bank powers up as. */
typedef struct CellSource {
    void (*power_up)(struct CellSource *self, uint32_t memory, uint8_t *bytes);
} CellSource;

#define BOARD_NOTIFY(board, event, ...)                                                            \
    ((board)->listener ? (board)->listener->event((board)->listener, ##__VA_ARGS__) : (void)0)

typedef struct {
    uint32_t base, size;
    Device *device;
} BusRange;

enum { BUS_RECENT_BITS = 7 };

struct Board {
    BoardState state;
    const Machine *machine;
    BoardConfig config;
    CpuPort cpu;

    Device devices[MACHINE_MAX_DEVICES];
    uint8_t *device_states;
    size_t device_states_size;
    /* Equal versions have equal states. A device has none, which is 0, while someone may hold on to
     * its state. */
    uint64_t device_versions[MACHINE_MAX_DEVICES], device_versions_used;
    uint32_t timer_count;
    uint8_t timer_owner[BOARD_MAX_TIMERS];
    Connection *connections;
    BusRange ranges[MACHINE_MAX_DEVICES];
    uint32_t range_count;
    BusRange recent_ranges[1 << BUS_RECENT_BITS]; /* by the KiB of their address */
    BusRange recent_gap;                          /* between devices, as where a memory is */

    Memory memories[MACHINE_MAX_MEMORIES];
    uint8_t *storage_to_free;
    SramBank *banks[MACHINE_MAX_MEMORIES];
    SramWear *wear[MACHINE_MAX_MEMORIES];
    GBytes *sram_dump;

    GArray *log;
    GArray *air_received, *air_sent; /* of AirFrame; the first is NULL without a medium */
    uint32_t wired_ports;            /* a bit for each that leads to another board */
    bool has_wired_can;
    PortInput port_input[BOARD_PORTS];
    uint32_t used_ports; /* a bit for each; see ports.h */
    /* Each listener may be NULL. */
    void (*air_listener)(void *context, const uint8_t *bytes, uint32_t size); /* frames it sends */
    void *air_context;
    ConsoleListener console_listener;
    PortListener port_listener;
    void *console_context; /* of both */
    SignalListener signal_listener;
    void *signal_context;
    PacketListener packet_listener;
    SramListener *sram_listener;
    BoardListener *listener;
    CellSource *cell_source; /* or NULL */

    /* The CPU's inputs or weak cells may have changed how it reaches memory, which ends its run. */
    bool has_new_map;

    /* About the access in progress. */
    Accessor accessor;
    VTime steady_until;
    bool read_was_unmodelled;
    bool is_peeking;
};

uint32_t machine_sram_size(const Machine *machine);
/* Where that bank starts, with all of them laid end to end. */
uint32_t machine_sram_offset(const Machine *machine, const MemorySpec *bank);

/* A board fresh from the factory, with no supply. `sram` has room for all banks, or is NULL. */
Board *board_new(const Machine *machine, uint8_t *sram);
void board_free(Board *board);

/* Only before its first power-up. `sram_dump` is needed with SRAM_DUMP. */
void board_configure(Board *board, const BoardConfig *config, GBytes *sram_dump);

Memory *board_memory(Board *board, const MemorySpec *spec);
/* All banks, end to end, to be read before the next power-up. */
const uint8_t *board_sram(const Board *board);
/* The bytes at an address or its alias, as memory_map gives them; NULL unless one memory holds them
 * all. */
const uint8_t *board_bytes_at(const Board *board, uint32_t address, uint32_t size);

/* For board_new. */
void board_connect_devices(Board *board);
/* Sets an input that no wire leads to. */
void board_drive(Board *board, uint32_t device, uint32_t input, uint64_t value);
/* Whether a watchdog will reset it, unless the guest acts. */
bool board_is_watched(const Board *board);

void board_console_put(Board *board, uint8_t byte, VTime sent_at);
/* False, with nothing sent, if too much is waiting already. */
bool board_console_send(Board *board, const void *bytes, size_t size);
uint32_t board_console_waiting(const Board *board);
uint8_t board_console_take(Board *board);
/* Whether the guest is listening, on any port that is used. */
bool board_console_poll(Board *board);
void board_console_drop_input(Board *board); /* of every port */

#endif
