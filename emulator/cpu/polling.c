#include "emulator/cpu/polling.h"

#include <string.h>

enum { MAX_OTHER_READS = 3 };

/* If the CPU is back at the same read, with the same registers and the same answer, and has changed
 * nothing else, then each turn until an answer changes is this one again. Counting them is exact.
 * A turn may read a few other registers too. One such read might change what another gives, so that
 * turn must be seen twice. */
PollingSkip polling_skip(PollingLoop *loop, const EngineAccess *access, const PollingRead *read)
{
    const uint64_t steady_through = access->retired + MIN(access->steady_for, read->remaining);
    PollingLoop turn = {read->site, access->address, access->value, access->retired,
                        .others_through = UINT64_MAX};
    PollingSkip skip = {0};

    if (read->is_idle && read->loop_state && loop->site && read->site != loop->site &&
        loop->other_reads++ < MAX_OTHER_READS) {
        loop->others_through = MIN(loop->others_through, steady_through);
        return skip;
    }
    if (read->loop_state) {
        read->loop_state(turn.registers);
    }
    turn.is_repeat = read->is_idle && turn.site == loop->site && turn.address == loop->address &&
                     turn.value == loop->value && !read->is_interrupted &&
                     turn.retired > loop->retired &&
                     memcmp(turn.registers, loop->registers, sizeof turn.registers) == 0;
    if (turn.is_repeat && (loop->is_repeat || !loop->other_reads) &&
        loop->others_through > turn.retired) {
        const uint64_t length = turn.retired - loop->retired;

        skip.turns = (MIN(steady_through, loop->others_through) - turn.retired) / length;
        skip.instructions = skip.turns * length;
        turn.retired += skip.instructions;
    }
    *loop = turn;
    return skip;
}
