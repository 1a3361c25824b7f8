/* The space falls into blocks that share no cell. A small block is summed over exactly. A large
 * one is taken for a random code, whose nearest member to any pattern is as far as the
 * Gilbert-Varshamov bound says. */
#include "emulator/puf/coset.h"

#include <math.h>

#include "emulator/puf/basis.h"
#include "emulator/puf/bias.h"
#include "emulator/util/bytes.h"

enum { MOST_ENUMERATED = 12 };

struct Coset {
    uint32_t cells;
    GPtrArray *blocks; /* each a GPtrArray of flips, and each flip a GArray of cells */
};

static GArray *cells_of(const uint64_t *flip, size_t words)
{
    GArray *cells = g_array_new(FALSE, FALSE, sizeof(uint32_t));

    for (size_t word = 0; word < words; word++) {
        for (uint64_t left = flip[word]; left; left &= left - 1) {
            g_array_append_vals(
                cells, &(uint32_t){(uint32_t)(64 * word) + (uint32_t)__builtin_ctzll(left)}, 1);
        }
    }
    return cells;
}

static uint32_t root_of(uint32_t *parents, uint32_t cell)
{
    while (parents[cell] != cell) {
        cell = parents[cell] = parents[parents[cell]];
    }
    return cell;
}

Coset *coset_new(const GPtrArray *flips, uint32_t size)
{
    Coset *coset = g_new(Coset, 1);
    g_autofree uint32_t *parents = g_new(uint32_t, (size_t)8 * size);
    g_autofree GPtrArray **blocks = g_new0(GPtrArray *, (size_t)8 * size);
    g_autoptr(GPtrArray) lists = g_ptr_array_new();

    *coset = (Coset){8 * size, g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref)};
    for (uint32_t cell = 0; cell < coset->cells; cell++) {
        parents[cell] = cell;
    }
    for (guint i = 0; i < flips->len; i++) {
        GArray *cells = cells_of(flips->pdata[i], words_for(size));

        for (guint j = 1; j < cells->len; j++) {
            const uint32_t root = root_of(parents, g_array_index(cells, uint32_t, 0));

            parents[root_of(parents, g_array_index(cells, uint32_t, j))] = root;
        }
        g_ptr_array_add(lists, cells);
    }
    for (guint i = 0; i < lists->len; i++) {
        GPtrArray **block =
            &blocks[root_of(parents, g_array_index((GArray *)lists->pdata[i], uint32_t, 0))];

        if (!*block) {
            *block = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
            g_ptr_array_add(coset->blocks, *block);
        }
        g_ptr_array_add(*block, lists->pdata[i]);
    }
    return coset;
}

void coset_free(Coset *coset)
{
    g_ptr_array_unref(coset->blocks);
    g_free(coset);
}

/* `changes` has what flipping each cell adds to the cost; this walks a Gray code, and uses it up.
 */
static double enumerate(const GPtrArray *block, int32_t *changes)
{
    double sum = 1;
    int32_t cost = 0;
    int32_t least = 0;

    for (uint32_t step = 1; step < 1U << block->len; step++) {
        const GArray *flip = block->pdata[__builtin_ctz(step)];

        for (guint i = 0; i < flip->len; i++) {
            int32_t *change = &changes[g_array_index(flip, uint32_t, i)];

            cost += *change;
            *change = -*change;
        }
        sum = cost < least ? sum * exp2((double)(cost - least) / COST_PER_BIT) + 1
                           : sum + exp2((double)(least - cost) / COST_PER_BIT);
        least = MIN(least, cost);
    }
    return log2(sum);
}

/* The chance whose binary entropy is that, up to a half. */
static double inverse_entropy(double bits)
{
    double low = 0;
    double high = 0.5;

    for (uint32_t i = 0; i < 30; i++) {
        const double p = (low + high) / 2;

        *(-p * log2(p) - (1 - p) * log2(1 - p) < bits ? &low : &high) = p;
    }
    return low;
}

/* `costs` has each true cell's, and is used up. */
static double estimate(const GPtrArray *block, int32_t *costs, const int32_t *changes)
{
    double cells = 0;
    double likeliest = 0;
    double margins = 0;

    for (guint i = 0; i < block->len; i++) {
        const GArray *flip = block->pdata[i];

        for (guint j = 0; j < flip->len; j++) {
            const uint32_t cell = g_array_index(flip, uint32_t, j);

            if (costs[cell] >= 0) {
                cells++;
                likeliest += costs[cell] + MIN(changes[cell], 0);
                margins += ABS(changes[cell]);
                costs[cell] = -1;
            }
        }
    }
    likeliest += margins * inverse_entropy(1 - block->len / cells);
    return CLAMP(likeliest / COST_PER_BIT - (cells - block->len), 0, block->len);
}

double coset_bits_left(const Coset *coset, const uint8_t *bias, const uint8_t *cells)
{
    g_autofree int32_t *costs = g_new(int32_t, coset->cells);
    g_autofree int32_t *changes = g_new(int32_t, coset->cells);
    double bits = 0;

    for (uint32_t cell = 0; cell < coset->cells; cell++) {
        const float one = bias_chance(bias[cell]);
        const float chance = bit_at(cells, cell) ? one : 1 - one;

        costs[cell] = cost_of(chance);
        changes[cell] = cost_of(1 - chance) - costs[cell];
    }
    for (guint i = 0; i < coset->blocks->len; i++) {
        const GPtrArray *block = coset->blocks->pdata[i];

        bits += block->len <= MOST_ENUMERATED ? enumerate(block, changes)
                                              : estimate(block, costs, changes);
    }
    return bits;
}
