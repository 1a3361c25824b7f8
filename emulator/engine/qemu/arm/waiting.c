/* Counting the turns of any loop that only waits, such as a delay on a tick counter or an idle
 * task.
 *
 * If the registers and RAM are as they were a turn ago, and the CPU has only read devices that
 * promise their answers, each later turn is that one again. So now and then the run is looked at
 * between two blocks: first for registers that come back, and then for one more turn, with RAM.
 * When to look is a guess, which changes no result. Each failure doubles the wait for the next. */
#include "emulator/engine/qemu/arm/arm.h"

#include "emulator/engine/qemu/listening.h"

/* In instructions. A skip of fewer than WORTH_SKIPPING does not pay for the search. */
enum { SHORTEST_DELAY = 192, LONGEST_DELAY = 1 << 22, WORTH_SKIPPING = 512 };
/* A search follows a few blocks more than the last loop had, and more after a long delay. */
enum { FEWEST_BLOCKS = 8, DELAY_PER_BLOCK = 4096 };
/* Any multiple of a loop's length will do as well, but is slower to prove. */
enum { LOOKS_WITH_ONE_LENGTH = 16 };

typedef enum { RUNNING, TRYING_LAST_LENGTH, SEARCHING, PROVING } Stage;

/* All that instructions can change without an exception or a device. */
typedef struct {
    uint32_t r[16];
    uint32_t xpsr, other_sp, primask, basepri, faultmask, control, fpca, event;
    uint64_t exclusive_address, exclusive_value;
    uint32_t fpscr, fpccr;
    uint64_t d[16];
} Registers;

static struct {
    Stage stage;
    uint64_t delay, looks;
    uint64_t length, blocks; /* of the last loop that was found */
    uint64_t blocks_followed;
    uint64_t start;   /* of this turn */
    uint64_t answers; /* of the turn before */
    Registers registers;
} search = {.delay = SHORTEST_DELAY};

static void take_registers(const QemuArm *arm, Registers *to)
{
    CPUARMState *env = &arm->cpu->env;

    memcpy(to->r, env->regs, sizeof to->r);
    to->xpsr = xpsr_read(env);
    to->other_sp = env->v7m.other_sp;
    to->primask = env->v7m.primask[M_REG_NS];
    to->basepri = env->v7m.basepri[M_REG_NS];
    to->faultmask = env->v7m.faultmask[M_REG_NS];
    to->control = env->v7m.control[M_REG_NS];
    to->fpca = env->v7m.control[M_REG_S];
    to->event = arm->event;
    to->exclusive_address = env->exclusive_addr;
    to->exclusive_value = env->exclusive_val;
    to->fpscr = vfp_get_fpscr(env);
    to->fpccr = env->v7m.fpccr[M_REG_S];
    for (unsigned i = 0; i < G_N_ELEMENTS(to->d); i++) {
        to->d[i] = *aa32_vfp_dreg(env, i);
    }
}

static bool registers_are_back(const QemuArm *arm)
{
    Registers now;

    if (arm->cpu->env.regs[CORTEX_M_PC] != search.registers.r[CORTEX_M_PC]) {
        return false;
    }
    take_registers(arm, &now);
    return memcmp(&now, &search.registers, sizeof now) == 0;
}

static void start_turn(const QemuArm *arm, Stage stage)
{
    search.stage = stage;
    search.start = qemu_retired();
    if (stage == PROVING) {
        qemu_keep_ram();
        qemu_start_counted_turn();
    } else {
        take_registers(arm, &search.registers);
        search.blocks_followed = 0;
    }
    *qemu_turn() = (QemuTurn){.steady_through = UINT64_MAX};
}

/* One read may change what another gives, so the answers must be those of the turn before. */
static uint64_t skip_turns(const QemuArm *arm)
{
    const QemuTurn *turn = qemu_turn();
    const uint64_t now = qemu_retired();
    const uint64_t length = now - search.start;
    uint64_t skipped = 0;

    if (qemu_ram_is_as_kept() && turn->answers == search.answers && turn->steady_through > now &&
        registers_are_back(arm)) {
        skipped = MIN(turn->steady_through - now, qemu_remaining()) / length * length;
        qemu_retire(skipped);
        qemu_repeat_counted_turn(skipped / length);
    }
    search.stage = RUNNING;
    if (skipped < WORTH_SKIPPING) {
        return search.delay;
    }
    search.delay = SHORTEST_DELAY;
    return search.delay + MIN(length, qemu_remaining());
}

/* Blocks that count themselves are followed one by one. */
static uint64_t go_on_proving(const TranslationBlock *next)
{
    if (!qemu_counts_blocks()) {
        return search.length;
    }
    qemu_add_to_turn(next);
    return 0;
}

uint64_t qemu_arm_look_for_loop(const QemuArm *arm, const TranslationBlock *next)
{
    if (!qemu_may_skip_loops()) {
        search.stage = RUNNING;
        return LONGEST_DELAY;
    }
    if (search.stage == RUNNING) {
        search.delay = MIN(2 * search.delay, LONGEST_DELAY);
        search.length = ++search.looks % LOOKS_WITH_ONE_LENGTH ? search.length : 0;
        start_turn(arm, search.length ? TRYING_LAST_LENGTH : SEARCHING);
        return search.length;
    }
    if (qemu_turn()->is_broken) {
        search.stage = RUNNING;
        return search.delay;
    }
    if (search.stage == PROVING && qemu_counts_blocks() &&
        qemu_retired() - search.start < search.length) {
        return go_on_proving(next);
    }
    if (qemu_retired() == search.start) {
        return 0;
    }
    if (search.stage == PROVING) {
        return skip_turns(arm);
    }
    if (registers_are_back(arm)) {
        search.length = qemu_retired() - search.start;
        search.blocks = search.stage == SEARCHING ? search.blocks_followed : search.blocks;
        search.answers = qemu_turn()->answers;
        start_turn(arm, PROVING);
        return go_on_proving(next);
    }
    if (search.stage == TRYING_LAST_LENGTH) {
        start_turn(arm, SEARCHING);
    } else if (++search.blocks_followed >
               FEWEST_BLOCKS + search.blocks + search.delay / DELAY_PER_BLOCK) {
        search.stage = RUNNING;
        search.blocks -= search.blocks / 8;
        return search.delay;
    }
    return 0;
}
