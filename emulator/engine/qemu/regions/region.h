/* A region as it is kept beside its code, and what that code calls. */
#ifndef ENGINE_QEMU_REGIONS_REGION_H
#define ENGINE_QEMU_REGIONS_REGION_H

#include "emulator/engine/qemu/emit.h"
#include "emulator/engine/qemu/listening.h"
#include "emulator/engine/qemu/regions/windows.h"

typedef enum {
    EXIT_TO_PC,
    EXIT_COMPUTED,  /* to the pc that the region has set */
    EXIT_RETURNING, /* likewise, and that may end an exception */
    EXIT_AT_ENTRY,  /* this and the rest come before an instruction that a block then runs */
    EXIT_WINDOW,    /* this and the next two have set SLOT_ADDRESS */
    EXIT_TLB,
    EXIT_DEVICE,
    EXIT_MISPREDICTED, /* a return to another place than after the call */
    EXIT_RARE,
} ExitKind;

typedef struct {
    uint32_t pc;
    uint8_t kind, it_state;
    uint8_t refund; /* instructions that were counted, and have not run */
    bool has_stored;
    uint8_t window, size, before; /* the bytes that it needed start so many before the address */
    BlockInstruction *counted;    /* or NULL */
} Exit;

enum { MOST_REGION_PAGES = 12 };

/* Of flash, whose code or constants a region has built in. */
typedef struct {
    uint32_t address, version;
} CodePage;

typedef struct {
    TranslationBlock *block;
    uint32_t epoch; /* at which its pages were last found unchanged */
    uint32_t mode;
    bool has_stored; /* may be, at any exit */
    uint32_t page_count;
    CodePage pages[MOST_REGION_PAGES];
    Exit *exits;
} Region;

/* It changes whenever a page may have. */
extern uint32_t region_epoch;
extern bool regions_are_eager;

/* In build.c. NULL if none is worth making there; some operations are then left. */
Region *region_build(const Translation *translation);

/* In pages.c. The second says whether that code is in flash, and may have a profile. */
void pages_start(const Board *our_board);
bool pages_admit(uint32_t pc);
/* Adds the page of that address, unless it is no plain flash or one too many. NULL then. */
const uint8_t *region_use_page(Region *region, uint32_t address);
/* Brings its epoch up to date, or discards it. */
void region_check_pages(Region *region);

/* In runtime.c. */
void region_runtime_start(void);
/* By the exit with that number. The result is the code to go on with. */
const void *region_leave(Region *region, uint32_t number, uint32_t budget, uint32_t address);
/* As the last instruction that is counted. `access` has the size. A negative result is a fault. */
int64_t region_read_device(uint32_t pc, uint32_t address, uint32_t value, uint32_t budget,
                           uint32_t access);
int64_t region_write_device(uint32_t pc, uint32_t address, uint32_t value, uint32_t budget,
                            uint32_t access);
enum { DEVICE_ACCESS_BY_USER = 1 << 8 };

#endif
