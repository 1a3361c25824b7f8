/* What executes instructions. An engine knows memory and the CPU; time and devices are its host's.
 * It obeys CPU_IN_FLASH_BARRED and the holes in flash, and stops at a BKPT while the board has a
 * debugger. A process holds at most one, for life. */
#ifndef CPU_ENGINE_H
#define CPU_ENGINE_H

#include "emulator/cpu/listener.h"
#include "emulator/hw/board.h"

/* Room for the state of any architecture, which alone knows what is in it. */
typedef struct G_GNUC_MAY_ALIAS {
    _Alignas(uint64_t) uint8_t bytes[1280];
} CpuState;

// NOLINTBEGIN(bugprone-macro-parentheses): a type cannot have them
#define CPU_STATE_ACCESSOR(Type, name)                                                             \
    _Static_assert(sizeof(Type) <= sizeof(CpuState), "CpuState is too small");                     \
    static inline Type *name(const CpuState *cpu)                                                  \
    {                                                                                              \
        return (Type *)(void *)cpu->bytes;                                                         \
    }
// NOLINTEND(bugprone-macro-parentheses)

typedef enum {
    CPU_RUNNING,
    CPU_PARKED, /* on a jump to itself: any budget passes at once */
    CPU_SLEEPING,
    CPU_DEEP_SLEEPING,
    CPU_LOCKED_UP,
} CpuActivity;

typedef enum {
    ENGINE_BUDGET, /* or its activity changed */
    ENGINE_RESET_REQUEST,
    ENGINE_BREAKPOINT, /* before the instruction there */
    ENGINE_WATCHPOINT, /* before the instruction that would make the access */
    ENGINE_HOST_CALL,  /* after an instruction that asks something of the host */
    ENGINE_HANDLER,    /* see `stop_at_handlers` */
    ENGINE_REFUSED,    /* before an instruction that it could not run rightly */
} EngineStop;

typedef struct {
    uint32_t address, size;
    bool on_read, on_write;
} Watchpoint;

typedef struct {
    uint64_t retired;
    EngineStop stop;
    Watchpoint hit;
    const char *refused; /* names what it cannot do */
} EngineResult;

typedef struct {
    uint64_t retired; /* in this run, counting the instruction that makes the access */
    uint32_t address, size, value;
    /* Set by a read: for so many more instructions it would give the same, and change nothing. */
    uint64_t steady_for;
} EngineAccess;

typedef struct {
    void *context;
    /* Anything but reads of flash and accesses to SRAM. False is a bus fault. */
    bool (*read)(void *context, EngineAccess *access);
    bool (*write)(void *context, EngineAccess *access);
    /* The CPU has entered a fault's handler because of the instruction at `place`. */
    void (*faulted)(void *context, CodePlace place, uint64_t retired);
    /* It has returned from one, and is in no other. */
    void (*returned)(void *context, uint64_t retired);
    /* A memory holds the CPU up for so long, which may shorten the run. */
    void (*wait)(void *context, VTime time);
} EngineHost;

typedef struct {
    void (*start)(const Board *board, const EngineHost *host);
    /* How a run is cut into budgets never changes what the guest does. */
    EngineResult (*run)(uint64_t budget);
    /* From within an access: lowers this run's budget, though not below what is retired. */
    void (*shorten)(uint64_t budget);
    /* Wakes the CPU first, if it has reason to. */
    CpuActivity (*activity)(void);
    void (*save)(CpuState *state);
    void (*load)(const CpuState *state);
    void (*set_breakpoint)(uint32_t address, bool on);
    void (*set_watchpoint)(Watchpoint watchpoint, bool on);
    /* While this is on, a run ends as it enters an exception, before the handler is fetched. An
     * engine that counts the entry as an instruction lacks it. */
    void (*stop_at_handlers)(bool on);
    /* Between runs, and privileged. False if the register is not inside the engine. May be NULL. */
    bool (*access_own_register)(EngineAccess *access, bool is_write, bool *requests_reset);
    /* Between runs; NULL removes it. */
    void (*set_listener)(CpuListener *listener);
    uint32_t (*peek_register)(uint32_t number); /* a general one, for the listener */
    /* Hands the listener what has been counted for it, which setting a listener would drop. An
     * engine that reports each instruction lacks it. */
    void (*collect_counts)(void);
    CpuPort port;
} Engine;

/* Each worker links one. */
extern const Engine linked_engine;

#endif
