/* A plain loop loads a register, tests it, and branches back. It may pass the value through a
 * volatile variable, as the drivers of Arm and Nordic do, and load constants. No register carries
 * anything from one turn to the next. */
#include "emulator/cpu/arch/cortex_m/polling_loop.h"

#include <string.h>

#include "emulator/cpu/arch/cortex_m/thumb.h"
#include "emulator/util/bytes.h"

typedef enum { STEP_OTHER, STEP_LOAD, STEP_STORE, STEP_TEST } StepKind;

typedef struct {
    StepKind kind;
    uint32_t reads, writes; /* a bit for each register */
    uint32_t place;         /* of a transfer: its code, without its direction and its register */
    bool sets_flags;
} Step;

enum { FRAME_POINTER = 7, SP = 13, PC = 15 };

static Step transfer(bool loads, uint32_t base, uint32_t data, uint32_t place)
{
    return loads ? (Step){STEP_LOAD, base, data, place, false}
                 : (Step){STEP_STORE, base | data, 0, place, false};
}

static Step test(uint32_t reads, uint32_t writes, bool sets_flags)
{
    return (Step){STEP_TEST, reads, writes, 0, sets_flags};
}

static Step wide_step(uint32_t code)
{
    const uint32_t first = BIT(code >> 16 & 15);

    if ((code & 0xffe00000) == 0xf8c00000 && (code >> 12 & 15) != PC) { /* ldr, str */
        return transfer(code & BIT(20), first, BIT(code >> 12 & 15), code & 0xffef0fff);
    }
    if ((code & 0xfbe08000) == 0xf0000000) { /* and, tst */
        return test(first, BIT(code >> 8 & 15) & ~BIT(PC), code & BIT(20));
    }
    return (Step){.kind = STEP_OTHER};
}

static Step narrow_step(uint32_t code)
{
    const uint32_t low = BIT(code & 7);
    const uint32_t middle = BIT(code >> 3 & 7);
    const uint32_t high = BIT(code >> 8 & 7);

    if (code < 0x1800 || code >> 8 == 0xb2) { /* shifts and extensions */
        return test(middle, low, code < 0x1800);
    }
    if (code >> 11 == 0x2800 >> 11) { /* cmp */
        return test(high, 0, true);
    }
    if ((code & 0xffc0) == 0x4000 || (code & 0xff40) == 0x4200) { /* ands; tst, cmp */
        return test(low | middle, code < 0x4200 ? low : 0, true);
    }
    if (code >> 11 == 0x4800 >> 11) {
        return transfer(true, BIT(PC), high, code);
    }
    if (code >= 0x6000 && code < 0xa000) {
        return code < 0x9000 ? transfer(code & BIT(11), middle, low, code & 0xf7f8)
                             : transfer(code & BIT(11), BIT(SP), high, code & 0xf0ff);
    }
    return (Step){.kind = STEP_OTHER};
}

/* After the branch, nothing may change the flags. A store must come before any other load, and
 * those are of constants or of the stack frame. */
static bool fits(Step step, uint32_t position, bool has_branched)
{
    if (step.kind == STEP_LOAD) {
        return position == 0 || !(step.reads & ~(BIT(SP) | BIT(FRAME_POINTER) | BIT(PC)));
    }
    return step.kind == STEP_TEST ? position > 0 && !has_branched
                                  : step.kind == STEP_STORE && position == 1;
}

/* What has happened so far in a turn. */
typedef struct {
    uint32_t length;
    uint32_t written, read_first; /* registers */
    uint32_t from_answer;         /* those that nothing else decides */
    uint32_t place_of_answer;     /* where it is stored, or 0 */
    bool flags_are_from_answer;
} Turn;

static void follow(Turn *turn, Step step)
{
    const bool is_from_answer =
        turn->length == 0 || (step.kind == STEP_LOAD ? step.place == turn->place_of_answer
                                                     : !(step.reads & ~turn->from_answer));

    if (step.kind == STEP_STORE && step.reads & turn->from_answer) {
        turn->place_of_answer = step.place;
    }
    /* The first load's base may be loaded anew, since its address is compared. */
    turn->read_first |= turn->length ? step.reads & ~turn->written : 0;
    turn->written |= step.writes;
    turn->from_answer =
        merge_bits(turn->from_answer, is_from_answer ? step.writes : 0, step.writes);
    turn->flags_are_from_answer = step.sets_flags ? is_from_answer : turn->flags_are_from_answer;
}

static PlainLoop examine(const uint8_t *load)
{
    enum { ON_ZERO_OR_SIGN = 0x33 }; /* a bit for each condition */
    Turn turn = {0};
    uint32_t branch = 0;
    uint32_t base = 0;
    int32_t at = 0;

    for (; at >= -POLLING_LOOP_REACH && at <= (branch ? -2 : POLLING_LOOP_REACH - 4);
         turn.length++) {
        const uint32_t half = little_endian_16(load + at);
        const Step step = thumb_size(half) == 2
                              ? narrow_step(half)
                              : wide_step(half << 16 | little_endian_16(load + at + 2));

        at += (int32_t)thumb_size(half);
        if (turn.length > 0 && !branch && half >= 0xd000 && half < 0xde00) {
            branch = half;
            at += 2 + 2 * (int8_t)half;
        } else if (!fits(step, turn.length, branch)) {
            return (PlainLoop){0};
        }
        base = turn.length ? base : step.reads;
        follow(&turn, step);
    }
    return (PlainLoop){
        .length = branch && at == 0 && !(turn.read_first & turn.written) ? turn.length : 0,
        .is_decided_by_answer = turn.flags_are_from_answer && !(base & turn.written) &&
                                ON_ZERO_OR_SIGN >> (branch >> 8 & 15) & 1};
}

void cortex_m_find_polling_code(PollingCode *found, const Board *board, uint32_t pc)
{
    *found =
        (PollingCode){.around = board_bytes_at(board, pc - POLLING_LOOP_REACH, sizeof found->code)};
}

PlainLoop *cortex_m_plain_loop(PollingCode *found)
{
    if (found->around && memcmp(found->code, found->around, sizeof found->code) != 0) {
        memcpy(found->code, found->around, sizeof found->code);
        found->loop = examine(found->code + POLLING_LOOP_REACH);
    }
    return &found->loop;
}
