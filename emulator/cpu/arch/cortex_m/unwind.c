/* Walks the stack by the firmware's unwinding tables, and through the frames of exceptions. Where
 * there is no table, it searches the stack for an address that follows a fitting call. */
#include "emulator/cpu/arch/cortex_m/unwind.h"

#include <string.h>

#include "emulator/cpu/arch/cortex_m/cortex_m.h"
#include "emulator/image/frames.h"

enum { SEARCHED_WORDS = 256, PUSHED_WORDS = 12 };
enum { LONGEST_FUNCTION = 2 << 10 };

typedef struct {
    const Board *board;
    const GPtrArray *images;
    uint32_t r[FRAME_REGISTERS];
    uint32_t psp;
    bool is_in_handler;
    bool has_link; /* no call has overwritten it in this frame */
    StackFrame frame;
    uint32_t called; /* by that frame, if it is known */
} Walk;

static bool load(const Walk *walk, uint32_t address, void *value, uint32_t size)
{
    const uint8_t *bytes = board_bytes_at(walk->board, address, size);

    if (bytes) {
        memcpy(value, bytes, size);
    }
    return bytes != NULL;
}

static bool is_exception_return(const Walk *walk, uint32_t address)
{
    return walk->is_in_handler && (address | 0x1c) == 0xfffffffd;
}

/* Of a wide B or a BL at that address. */
static uint32_t wide_target(const uint16_t halves[2], uint32_t address)
{
    const uint32_t sign = halves[0] & BIT(10) ? UINT32_MAX : 0;
    const uint32_t flips = ~((halves[1] >> 12 & 2U) | (halves[1] >> 11 & 1U)) ^ sign;

    return address + 4 +
           (sign << 24 | (flips & 3) << 22 | (halves[0] & 0x3ffU) << 12 |
            (halves[1] & 0x7ffU) << 1);
}

/* Whether a BL or BLX comes just before that return address. The target of the latter is 0. */
static bool find_call(const Walk *walk, uint32_t return_address, uint32_t *call, uint32_t *target)
{
    uint16_t halves[2];

    if (!(return_address & 1) || !load(walk, return_address - 5, halves, sizeof halves)) {
        return false;
    }
    if ((halves[0] & 0xf800) == 0xf000 && (halves[1] & 0xd000) == 0xd000) {
        *call = return_address - 5;
        *target = wide_target(halves, *call);
        return true;
    }
    *call = return_address - 3;
    *target = 0;
    return (halves[1] & 0xff87) == 0x4780;
}

/* A function that ends in a jump to another leaves no frame, but the call to it shows which it was.
 * The result is the address of that jump, or 0. */
static uint32_t find_tail_call(const Walk *walk, uint32_t called, const Symbol *reached)
{
    const FrameInfo *info =
        called && reached && called != reached->address ? frame_rules(walk->images, called) : NULL;
    const uint32_t size = info && info->function ? MIN(info->function->size, LONGEST_FUNCTION) : 0;
    uint16_t halves[2];

    for (uint32_t at = called; at - called < size && load(walk, at, halves, sizeof halves);
         at += 2) {
        const uint32_t near = at + 4 + (((halves[0] & 0x7ffU) ^ 0x400) - 0x400) * 2;

        if (((halves[0] & 0xf800) == 0xe000 && near == reached->address) ||
            ((halves[0] & 0xf800) == 0xf000 && (halves[1] & 0xd000) == 0x9000 &&
             wide_target(halves, at) == reached->address)) {
            return at;
        }
    }
    return 0;
}

static bool leave_exception(Walk *walk, uint32_t code)
{
    const uint32_t sp = code & RETURN_PROCESS_STACK ? walk->psp : walk->r[CORTEX_M_SP];
    struct {
        uint32_t low[4], r12, lr, pc, xpsr;
    } saved;

    if (!load(walk, sp, &saved, sizeof saved)) {
        return false;
    }
    memcpy(walk->r, saved.low, sizeof saved.low);
    walk->r[12] = saved.r12;
    walk->r[CORTEX_M_LR] = saved.lr;
    walk->r[CORTEX_M_SP] =
        sp + (code & RETURN_BASIC_FRAME ? CORTEX_M_BASIC_FRAME : CORTEX_M_EXTENDED_FRAME) +
        (saved.xpsr & CORTEX_M_XPSR_REALIGNED ? 4U : 0U);
    walk->is_in_handler = saved.xpsr & CORTEX_M_XPSR_EXCEPTION;
    walk->has_link = true;
    walk->frame = (StackFrame){saved.pc, walk->frame.flags | FRAME_IS_INTERRUPTED};
    return true;
}

static bool return_to(Walk *walk, uint32_t address)
{
    walk->has_link = false;
    return is_exception_return(walk, address)
               ? leave_exception(walk, address)
               : find_call(walk, address, &walk->frame.address, &walk->called);
}

static bool follow_rules(Walk *walk, const FrameInfo *info)
{
    const uint32_t sp = walk->r[info->base_register] + info->base_offset;

    for (uint32_t number = 0; number < FRAME_REGISTERS; number++) {
        if (info->saved & BIT(number) &&
            !load(walk, sp + info->offsets[number], &walk->r[number], sizeof(uint32_t))) {
            return false;
        }
    }
    walk->r[CORTEX_M_SP] = sp;
    return (walk->has_link || info->saved & BIT(CORTEX_M_LR)) &&
           return_to(walk, walk->r[CORTEX_M_LR]);
}

/* Old return addresses lie about on any stack, so a call must lead to where this frame is. */
static bool may_have_called(const Walk *walk, const FrameInfo *info, uint32_t return_address)
{
    const uint32_t pc = walk->frame.address;
    uint32_t call = 0;
    uint32_t target = 0;

    if (!find_call(walk, return_address, &call, &target)) {
        return is_exception_return(walk, return_address);
    }
    if (info && info->function) {
        return target ? target == info->function->address ||
                            find_tail_call(walk, target, info->function)
                      : call - info->function->address >= info->function->size;
    }
    return !target || (pc - target < LONGEST_FUNCTION && call - target > pc - target);
}

/* The link register is pushed above the others, so the caller's stack begins after it. */
static bool search_stack(Walk *walk, const FrameInfo *info)
{
    const uint32_t sp = walk->r[CORTEX_M_SP];
    const uint32_t link = walk->r[CORTEX_M_LR];
    const bool is_in_link = walk->has_link && may_have_called(walk, info, link);
    uint32_t word = 0;

    walk->frame.flags |= is_in_link && is_exception_return(walk, link) ? 0 : FRAME_IS_GUESSED;
    for (uint32_t i = 0; i < (is_in_link ? PUSHED_WORDS : SEARCHED_WORDS) &&
                         load(walk, sp + 4 * i, &word, sizeof word);
         i++) {
        if (is_in_link ? word == link : may_have_called(walk, info, word)) {
            walk->r[CORTEX_M_SP] = sp + 4 * i + 4;
            return return_to(walk, word);
        }
    }
    return is_in_link && return_to(walk, link);
}

static bool go_to_caller(Walk *walk, const FrameInfo *info)
{
    walk->called = 0;
    walk->frame.flags &= FRAME_IS_GUESSED;
    if (info && info->function && !walk->is_in_handler &&
        g_str_equal(info->function->name, "main")) {
        return false;
    }
    if (info && info->has_rules) {
        return follow_rules(walk, info);
    }
    /* A wild jump has made no frame. */
    if (walk->has_link && !info &&
        (walk->frame.address < sizeof(uint32_t) ||
         !load(walk, walk->frame.address, &(uint16_t){0}, sizeof(uint16_t)))) {
        return return_to(walk, walk->r[CORTEX_M_LR]);
    }
    return search_stack(walk, info);
}

void cortex_m_unwind(CpuState *cpu, const Board *board, const GPtrArray *images, Backtrace *trace)
{
    const CortexMThread *thread = &cortex_m_state(cpu)->thread;
    Walk walk = {board,
                 images,
                 .psp = cortex_m_register(cpu, CORTEX_M_PSP),
                 .is_in_handler = thread->xpsr & CORTEX_M_XPSR_EXCEPTION,
                 .has_link = true,
                 .frame.address = thread->r[CORTEX_M_PC]};

    memcpy(walk.r, thread->r, sizeof thread->r);
    trace->frames[trace->count++] = walk.frame;
    while (trace->count + 1 < BACKTRACE_DEEPEST) {
        const FrameInfo *info = frame_rules(images, walk.frame.address);
        uint32_t jump = 0;

        if (!go_to_caller(&walk, info)) {
            break;
        }
        jump = find_tail_call(&walk, walk.called, info ? info->function : NULL);
        if (jump) {
            trace->frames[trace->count++] = (StackFrame){jump, walk.frame.flags};
        }
        trace->frames[trace->count++] = walk.frame;
    }
}
