/* Helper data and bias give each message of each Golay word a cost: minus log2 of its chance. The
 * search goes in rounds, each of which takes all offsets up to a higher cost than the last.
 *
 * A generator's 32-bit state fixes the whole offset, so only those bits are run through. The words
 * that follow from them then tell which guesses are worth a hash. */
#include "emulator/puf/key_search.h"

#include <stdlib.h>
#include <string.h>

#include "emulator/puf/bias.h"
#include "emulator/util/bytes.h"
#include "sram_model/cell_math.h"

enum { SEED_BITS = 32, LAST_SEED_BYTES = 256 };
enum { ROUND = 2 * COST_PER_BIT, PAUSE_EVERY = 1 << 18 };
/* About what it costs in time, so that a budget is one of time on any cells. */
enum { GUESSES_PER_HASH = 16 };
/* A seed's own cost may run this far ahead of the round. */
enum { SEED_LEAD = 4 * COST_PER_BIT };
/* Where the whole budget has less than one chance in 2^24, this much of it is spent. */
enum { HOPELESS = 24 * COST_PER_BIT, TOKEN_BUDGET = 1 << 20 };
#define NATS_PER_COST (0.69314718F / COST_PER_BIT)

typedef struct {
    int32_t of[SKETCH_MOST_WORDS][SKETCH_MESSAGES];
} Costs;

static float chance_of_one(const Sketch *sketch, const uint8_t *bias, uint32_t bit)
{
    const float first = bias_chance(bias[sketch->cell[bit]]);
    const float second = sketch->code.is_debiased
                             ? bias_chance(bias[sketch->cell[bit] + SKETCH_PAIR_DISTANCE])
                             : 0.5F;

    return first * (1 - second) / (first * (1 - second) + (1 - first) * second);
}

/* The cost of any one of them. */
static int32_t cost_of_any(const int32_t *costs, size_t count)
{
    int32_t least = INT32_MAX;
    float sum = 0;

    for (size_t i = 0; i < count; i++) {
        least = MIN(least, costs[i]);
    }
    for (size_t i = 0; i < count; i++) {
        sum += cell_exp_clamped((float)(least - costs[i]) * NATS_PER_COST);
    }
    return least - cost_of(1 / sum);
}

static void weigh_word(const Sketch *sketch, const uint8_t *bias, uint32_t word, int32_t *costs)
{
    const uint32_t *codewords = golay_codewords(sketch->code.layout);
    const uint32_t copy_bits = sketch_words(&sketch->code) * GOLAY_WORD_BITS;
    int32_t for_a_one[GOLAY_WORD_BITS] = {0};
    int32_t all = 0;

    for (uint32_t copy = 0; copy < sketch->code.repetitions; copy++) {
        for (uint32_t i = 0; i < GOLAY_WORD_BITS; i++) {
            const uint32_t bit = copy * copy_bits + word * GOLAY_WORD_BITS + i;
            const float one = chance_of_one(sketch, bias, bit);
            const int32_t dearer = cost_of(one) - cost_of(1 - one);

            for_a_one[i] += bit_at(sketch->bytes, bit) ? -dearer : dearer;
        }
    }
    for (uint32_t message = 0; message < SKETCH_MESSAGES; message++) {
        costs[message] = 0;
        for (uint32_t i = 0; i < GOLAY_WORD_BITS; i++) {
            costs[message] += codewords[message] >> i & 1 ? for_a_one[i] : 0;
        }
    }
    all = cost_of_any(costs, SKETCH_MESSAGES);
    for (uint32_t message = 0; message < SKETCH_MESSAGES; message++) {
        costs[message] -= all;
    }
}

static Costs *weigh(const Sketch *sketch, const uint8_t *bias)
{
    Costs *costs = g_new0(Costs, 1);

    for (uint32_t word = 0; word < sketch_words(&sketch->code); word++) {
        weigh_word(sketch, bias, word, costs->of[word]);
    }
    return costs;
}

/* What the offset has more than its seed. */
static int32_t cost_fixed_by_seed(const SketchCode *code)
{
    const uint32_t bits = 8 * code->offset_bytes;

    return code->has_small_seed && bits > SEED_BITS ? (int32_t)(bits - SEED_BITS) * COST_PER_BIT
                                                    : 0;
}

double key_bits_left(const Sketch *sketch, const uint8_t *bias, const uint32_t *messages)
{
    g_autofree Costs *costs = weigh(sketch, bias);
    int32_t cost = -cost_fixed_by_seed(&sketch->code);

    for (uint32_t word = 0; word < sketch_words(&sketch->code); word++) {
        cost += costs->of[word][messages[word]];
    }
    return (double)MAX(cost, 0) / COST_PER_BIT;
}

typedef struct {
    int32_t cost;
    uint32_t value;
} Choice;

/* The values of some bits of an offset, the cheapest first. */
typedef struct {
    Choice choices[SKETCH_MESSAGES];
    uint32_t count;
    int32_t least_of_later; /* parts, summed */
} Part;

typedef struct {
    const Sketch *sketch;
    const Costs *costs;
    const uint8_t *hash;
    const Generator *generator; /* NULL: the parts are all of the words */
    uint64_t budget;
    bool (*on_pause)(void *);
    void *context;

    Part parts[SKETCH_MOST_WORDS];
    uint32_t part_count;
    uint32_t chosen[SKETCH_MOST_WORDS];
    int32_t limit;
    bool is_first_round, has_left_out;
    KeySearch result;
} Search;

static int by_cost(const void *a, const void *b)
{
    const Choice *first = a;
    const Choice *second = b;

    return first->cost != second->cost ? first->cost - second->cost
                                       : (int32_t)first->value - (int32_t)second->value;
}

/* A seed's last byte is two thirds of the third message. */
static int32_t cost_of_last_byte(const Search *search, uint32_t byte)
{
    int32_t costs[1 << (GOLAY_MESSAGE_BITS - 8)];

    for (uint32_t rest = 0; rest < G_N_ELEMENTS(costs); rest++) {
        uint32_t messages[2];

        golay_split(search->sketch->code.layout, byte | (rest | rest << 4) << 8, messages);
        costs[rest] = search->costs->of[2][messages[0]];
    }
    return cost_of_any(costs, G_N_ELEMENTS(costs));
}

/* Returns the cost of the cheapest choice of all. */
static int32_t make_parts(Search *search)
{
    int32_t least = 0;

    /* A seed's last byte goes first, so that the innermost loop is a long one. */
    search->part_count = search->generator ? 3 : sketch_words(&search->sketch->code);
    for (uint32_t index = search->part_count; index-- > 0;) {
        const bool is_byte = search->generator && index == 0;
        const uint32_t word = search->generator ? index - 1 : index;
        Part *part = &search->parts[index];

        part->count = is_byte ? LAST_SEED_BYTES : SKETCH_MESSAGES;
        for (uint32_t value = 0; value < part->count; value++) {
            part->choices[value] = (Choice){
                is_byte ? cost_of_last_byte(search, value) : search->costs->of[word][value], value};
        }
        qsort(part->choices, part->count, sizeof(Choice), by_cost);
        part->least_of_later = least;
        least += part->choices[0].cost;
    }
    return least;
}

/* Returns the cost of the whole offset. */
static int32_t expand_seed(const Search *search, uint32_t *messages)
{
    const SketchCode *code = &search->sketch->code;
    uint32_t state =
        golay_join(code->layout, search->chosen[1], search->chosen[2]) | search->chosen[0] << 24;
    uint64_t waiting = state;
    uint32_t waiting_bits = SEED_BITS;
    int32_t cost = -cost_fixed_by_seed(code);

    for (uint32_t word = 0; word < sketch_words(code); word += 2) {
        if (waiting_bits < GOLAY_WORD_BITS) {
            state = generator_next(search->generator, state);
            waiting |= (uint64_t)state << waiting_bits;
            waiting_bits += SEED_BITS;
        }
        golay_split(code->layout, (uint32_t)waiting, messages + word);
        waiting >>= GOLAY_WORD_BITS;
        waiting_bits -= GOLAY_WORD_BITS;
        cost += search->costs->of[word][messages[word]] +
                search->costs->of[word + 1][messages[word + 1]];
    }
    return cost;
}

static void guess(Search *search, int32_t cost)
{
    KeySearch *result = &search->result;
    uint32_t expanded[SKETCH_MOST_WORDS];
    uint8_t hash[SKETCH_KEY_BYTES];

    if (search->generator) {
        const int32_t whole = expand_seed(search, expanded) + SEED_LEAD;

        cost = MAX(cost, whole);
    }
    if (++result->guesses % PAUSE_EVERY == 0 && search->on_pause &&
        !search->on_pause(search->context)) {
        search->budget = 0;
    }
    search->has_left_out |= cost > search->limit;
    if (cost <= search->limit && (search->is_first_round || cost > search->limit - ROUND)) {
        result->hashes++;
        sketch_key(search->sketch, search->generator ? expanded : search->chosen, result->key);
        key_hash(result->key, hash);
        result->is_found = memcmp(hash, search->hash, sizeof hash) == 0;
    }
}

static bool is_over(const Search *search)
{
    return search->result.is_found ||
           search->result.guesses + GUESSES_PER_HASH * search->result.hashes >= search->budget;
}

static void run_through(Search *search, uint32_t index, int32_t cost)
{
    const Part *part = &search->parts[index];

    for (const Choice *choice = part->choices;
         choice < part->choices + part->count && !is_over(search); choice++) {
        if (cost + choice->cost + part->least_of_later > search->limit) {
            search->has_left_out = true;
            return;
        }
        search->chosen[index] = choice->value;
        if (index + 1 < search->part_count) {
            run_through(search, index + 1, cost + choice->cost);
        } else {
            guess(search, cost + choice->cost);
        }
    }
}

KeySearch key_search(const Sketch *sketch, const uint8_t *bias,
                     const uint8_t hash[SKETCH_KEY_BYTES], uint64_t budget,
                     bool (*on_pause)(void *), void *context)
{
    g_autofree Costs *costs = weigh(sketch, bias);
    g_autofree Search *search = g_new0(Search, 1);

    search->sketch = sketch;
    search->costs = costs;
    search->hash = hash;
    search->generator = cost_fixed_by_seed(&sketch->code) ? sketch->code.generator : NULL;
    search->on_pause = on_pause;
    search->context = context;
    search->limit = make_parts(search);
    search->budget = search->limit - (int32_t)g_bit_storage(budget) * COST_PER_BIT > HOPELESS
                         ? MIN(budget, TOKEN_BUDGET)
                         : budget;
    search->is_first_round = search->has_left_out = true;
    while (search->has_left_out && !is_over(search)) {
        search->has_left_out = false;
        run_through(search, 0, 0);
        search->is_first_round = false;
        search->limit += ROUND;
    }
    return search->result;
}
