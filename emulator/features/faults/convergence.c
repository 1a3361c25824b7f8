#include "emulator/features/faults/convergence.h"

#include <string.h>

#include "emulator/util/difference.h"

/* A look costs about as much as running a thousand instructions, so looks get rarer as a trial goes
 * on. When they are made changes no result. */
enum { FIRST_GAP = 512, GAP_GROWTH_BITS = 3, MOST_LOOKS = 8 };
/* So the looks of each rank have a credit, in instructions saved less their cost. When that runs
 * out, so many trials do without them. */
enum { LOOK_COST = 1500, FIRST_CREDIT = 128 * LOOK_COST, MOST_CREDIT = 8 * FIRST_CREDIT };
enum { RESTING_TRIALS = 1024 };
enum { SLOT_BITS = 12, LARGEST_STATE = 8 << 10, MOST_KEPT_BYTES = 1 << 20 };

/* Its state and its conclusion are at those offsets in `kept`. */
typedef struct {
    uint64_t hash;
    uint32_t state, size, conclusion;
} Visit;

struct Convergence {
    const SessionSnapshot *start;
    GByteArray *kept;
    Visit slots[1 << SLOT_BITS]; /* an empty one has no size */
    TrialResult *recalled;
    uint64_t trials;
    struct {
        int64_t credit; /* beyond the first */
        uint64_t rests_until;
    } ranks[MOST_LOOKS];

    /* Of this trial. */
    Visit visits[MOST_LOOKS];
    uint32_t visit_count;
    uint32_t rank; /* of its next look, or of the one that has met another trial */
    uint32_t met;
    uint64_t met_at;
};

Convergence *convergence_new(const SessionSnapshot *start)
{
    Convergence *convergence = g_new0(Convergence, 1);

    convergence->start = start;
    convergence->kept = g_byte_array_new();
    return convergence;
}

void convergence_free(Convergence *convergence)
{
    g_byte_array_unref(convergence->kept);
    trial_result_free(convergence->recalled);
    g_free(convergence);
}

static uint64_t next_look_after(Convergence *convergence, uint64_t instructions)
{
    for (; convergence->rank < MOST_LOOKS; convergence->rank++) {
        const uint64_t gap = (uint64_t)FIRST_GAP << GAP_GROWTH_BITS * convergence->rank;

        if (convergence->trials >= convergence->ranks[convergence->rank].rests_until) {
            return ((instructions + gap / 2) | (gap - 1)) + 1;
        }
    }
    return UINT64_MAX;
}

uint64_t convergence_first_look(Convergence *convergence, uint64_t instructions)
{
    convergence->trials++;
    convergence->rank = 0;
    return next_look_after(convergence, instructions);
}

static void add_credit(Convergence *convergence, int64_t instructions)
{
    int64_t *credit = &convergence->ranks[convergence->rank].credit;

    *credit = MIN(*credit + instructions, MOST_CREDIT);
    if (*credit < -FIRST_CREDIT) {
        *credit = 0;
        convergence->ranks[convergence->rank].rests_until = convergence->trials + RESTING_TRIALS;
    }
}

static uint64_t hash_of(const uint8_t *bytes, size_t size)
{
    uint64_t hash = size;

    for (size_t at = 0; at + sizeof hash <= size; at += sizeof hash) {
        uint64_t word = 0;

        memcpy(&word, bytes + at, sizeof word);
        hash = (hash << 7 | hash >> 57) + (word ^ word >> 29) * UINT64_C(0x9e3779b97f4a7c15);
    }
    return hash * UINT64_C(0x9e3779b97f4a7c15);
}

static Visit *slot_of(Convergence *convergence, const Visit *visit)
{
    return &convergence->slots[visit->hash >> (64 - SLOT_BITS)];
}

static bool put_state(GByteArray *state, Session *session, const SessionSnapshot *start)
{
    PUT_DIFFERENCE(state, session->state.marks, start->state.marks);
    transcript_put_state(state, &session->state.transcript);
    return system_put_difference(state, &session->system, &start->system);
}

bool convergence_look(Convergence *convergence, Session *session, const uint64_t *hidden,
                      size_t count, uint64_t *next_look)
{
    GByteArray *kept = convergence->kept;
    Visit visit = {.state = kept->len};
    const Visit *known = NULL;

    *next_look = UINT64_MAX;
    add_credit(convergence, -LOOK_COST);
    put_bytes(kept, hidden, count * sizeof *hidden);
    if (!put_state(kept, session, convergence->start) || kept->len - visit.state > LARGEST_STATE) {
        g_byte_array_set_size(kept, visit.state);
        return false;
    }
    visit.size = kept->len - visit.state;
    visit.hash = hash_of(kept->data + visit.state, visit.size);
    known = slot_of(convergence, &visit);
    if (known->hash == visit.hash && known->size == visit.size &&
        memcmp(kept->data + known->state, kept->data + visit.state, visit.size) == 0) {
        g_byte_array_set_size(kept, visit.state);
        convergence->met = known->conclusion;
        convergence->met_at = session->board->state.instructions;
        return true;
    }
    convergence->visits[convergence->visit_count++] = visit;
    convergence->rank++;
    *next_look = next_look_after(convergence, session->board->state.instructions);
    return false;
}

/* Trials come in order of time, so the oldest states are of little use when room runs out. */
static void end_trial(Convergence *convergence, uint32_t conclusion)
{
    while (convergence->visit_count > 0) {
        Visit *visit = &convergence->visits[--convergence->visit_count];

        visit->conclusion = conclusion;
        *slot_of(convergence, visit) = *visit;
    }
    if (convergence->kept->len > MOST_KEPT_BYTES) {
        g_byte_array_set_size(convergence->kept, 0);
        memset(convergence->slots, 0, sizeof convergence->slots);
    }
}

Conclusion convergence_recall(Convergence *convergence)
{
    Reader reader = {.at = convergence->kept->data + convergence->met,
                     .left = convergence->kept->len - convergence->met};
    Conclusion conclusion;

    trial_result_free(convergence->recalled);
    convergence->recalled = trial_result_take(&reader);
    conclusion.result = *convergence->recalled;
    conclusion.class = (FaultClass)take_number(&reader);
    conclusion.golden_lines = (uint32_t)take_number(&reader);
    add_credit(convergence,
               (int64_t)MIN(conclusion.result.instructions - convergence->met_at, MOST_CREDIT));
    end_trial(convergence, convergence->met);
    return conclusion;
}

void convergence_keep(Convergence *convergence, const Conclusion *conclusion)
{
    const uint32_t offset = convergence->kept->len;

    if (convergence->visit_count) {
        trial_result_put(convergence->kept, &conclusion->result);
        put_number(convergence->kept, conclusion->class);
        put_number(convergence->kept, conclusion->golden_lines);
        end_trial(convergence, offset);
    }
}
