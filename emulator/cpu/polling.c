#include "emulator/cpu/polling.h"

#include <string.h>

enum { MAX_OTHER_READS = 3 };

static bool has_gone_round(const PollingLoop *loop, const EngineAccess *access,
                           const PollingRead *read)
{
    return loop->site == read->site && loop->retired + read->plain->length == access->retired;
}

/* One whole turn leaves what all would, so it must have been run already, or still fit in. */
static PollingSkip skip_plain_turns(PollingLoop *loop, const EngineAccess *access,
                                    const PollingRead *read)
{
    PlainLoop *plain = read->plain;
    uint64_t room = 0;
    PollingSkip skip;

    if (has_gone_round(loop, access, read) && loop->address == access->address &&
        loop->value == access->value) {
        plain->has_waited = plain->is_decided_by_answer;
        plain->waited_at = access->value;
        room = read->remaining;
    } else if (plain->has_waited && plain->waited_at == access->value) {
        room = read->remaining - MIN(read->remaining, plain->length);
    }
    skip.turns = read->is_interrupted ? 0 : MIN(access->steady_for, room) / plain->length;
    skip.instructions = skip.turns * plain->length;
    loop->site = read->site;
    loop->address = access->address;
    loop->value = access->value;
    loop->retired = access->retired + skip.instructions;
    loop->has_registers = false;
    loop->other_reads = MAX_OTHER_READS;
    return skip;
}

/* If the CPU is back at the same read, with the same registers and the same answer, and has changed
 * nothing else, then each turn until an answer changes is this one again. Counting them is exact.
 * A turn may read a few other registers too. One such read might change what another gives, so that
 * turn must be seen twice. */
static G_NO_INLINE PollingSkip skip_repeated_turns(PollingLoop *loop, const EngineAccess *access,
                                                   const PollingRead *read)
{
    const uint64_t steady_through = access->retired + MIN(access->steady_for, read->remaining);
    uint32_t registers[POLLING_WORDS] = {0};
    PollingSkip skip = {0};
    bool is_repeat = false;

    if (read->is_idle && read->loop_state && loop->site && read->site != loop->site &&
        loop->other_reads++ < MAX_OTHER_READS) {
        loop->others_through = MIN(loop->others_through, steady_through);
        return skip;
    }
    is_repeat = read->is_idle && loop->has_registers && read->site == loop->site &&
                access->address == loop->address && access->value == loop->value &&
                !read->is_interrupted && access->retired > loop->retired;
    if (read->loop_state && is_repeat) {
        read->loop_state(registers);
        is_repeat = memcmp(registers, loop->registers, sizeof registers) == 0;
    }
    if (read->loop_state && !is_repeat) {
        read->loop_state(loop->registers);
    }
    if (is_repeat && (loop->is_repeat || !loop->other_reads) &&
        loop->others_through > access->retired) {
        const uint64_t length = access->retired - loop->retired;

        skip.turns = (MIN(steady_through, loop->others_through) - access->retired) / length;
        skip.instructions = skip.turns * length;
    }
    loop->site = read->site;
    loop->address = access->address;
    loop->value = access->value;
    loop->retired = access->retired + skip.instructions;
    loop->has_registers = true;
    loop->is_repeat = is_repeat;
    loop->other_reads = 0;
    loop->others_through = UINT64_MAX;
    return skip;
}

PollingSkip polling_skip(PollingLoop *loop, const EngineAccess *access, const PollingRead *read)
{
    /* A plain loop that ends at once may be part of a longer one. */
    const bool is_plain = read->plain && read->plain->length &&
                          (!loop->site || !read->is_idle || has_gone_round(loop, access, read));

    return is_plain ? skip_plain_turns(loop, access, read)
                    : skip_repeated_turns(loop, access, read);
}
