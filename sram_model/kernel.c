/* Compiled with KERNEL_NAME and VECTOR_BYTES set. A group is always 512 cells and draws from eight
 * generators, however many vectors that takes. */
#include "sram_model/kernel.h"

#include <string.h>

#include "sram_model/cell_math.h"
#include "sram_model/keyed_random.h"

#if VECTOR_BYTES > 16
#include <immintrin.h>
#endif

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "cells are numbered through words");

typedef uint64_t Vector __attribute__((vector_size(VECTOR_BYTES), may_alias));
typedef float Reals __attribute__((vector_size(VECTOR_BYTES), may_alias));
typedef uint32_t Words __attribute__((vector_size(VECTOR_BYTES)));
typedef uint8_t ByteVector __attribute__((vector_size(VECTOR_BYTES)));

enum { PARTS = GROUP_BYTES / VECTOR_BYTES, LANES = VECTOR_BYTES / 8 };

#define EACH_PART(part) _Pragma("GCC unroll 4") for (uint32_t part = 0; (part) < PARTS; (part)++)
#define INLINE static inline __attribute__((always_inline))

typedef struct {
    Vector part[PARTS];
} Bits;

/* Doty-Humphrey's SFC64 in each of eight lanes. */
typedef struct {
    Bits a, b, c;
    Vector counter;
} Generator;

INLINE Vector part_of(const Plane *plane, uint32_t part)
{
    return ((const Vector *)plane->words)[part];
}

INLINE Vector rotate_left_24(Vector value)
{
#if VECTOR_BYTES == 32
    const ByteVector bytes = (ByteVector)value;

    return (Vector)__builtin_shufflevector(bytes, bytes, 5, 6, 7, 0, 1, 2, 3, 4, 13, 14, 15, 8, 9,
                                           10, 11, 12, 21, 22, 23, 16, 17, 18, 19, 20, 29, 30, 31,
                                           24, 25, 26, 27, 28);
#else
    return value << 24 | value >> 40;
#endif
}

INLINE bool any_set(const Bits *bits)
{
    Vector all = {0};

    EACH_PART (part) {
        all |= bits->part[part];
    }
#if VECTOR_BYTES == 64
    return _mm512_test_epi64_mask((__m512i)all, (__m512i)all) != 0;
#elif VECTOR_BYTES == 32
    return !_mm256_testz_si256((__m256i)all, (__m256i)all);
#else
    return (all[0] | all[1]) != 0;
#endif
}

INLINE Generator generator_for(uint64_t key)
{
    uint64_t words[3][PARTS * LANES];
    Generator generator = {0};

    for (uint32_t word = 0; word < 3; word++) {
        for (uint32_t lane = 0; lane < PARTS * LANES; lane++) {
            words[word][lane] = random_at(key, lane * 3 + word);
        }
    }
    EACH_PART (part) {
        memcpy(&generator.a.part[part], &words[0][(size_t)part * LANES], VECTOR_BYTES);
        memcpy(&generator.b.part[part], &words[1][(size_t)part * LANES], VECTOR_BYTES);
        memcpy(&generator.c.part[part], &words[2][(size_t)part * LANES], VECTOR_BYTES);
    }
    return generator;
}

INLINE Bits draw(Generator *generator)
{
    Bits result;

    generator->counter += 1;
    EACH_PART (part) {
        const Vector b = generator->b.part[part];
        const Vector c = generator->c.part[part];

        result.part[part] = generator->a.part[part] + b + generator->counter;
        generator->a.part[part] = b ^ (b >> 11);
        generator->b.part[part] = c + (c << 3);
        generator->c.part[part] = rotate_left_24(c) + result.part[part];
    }
    return result;
}

/* Row b, column w stands for bit b of word w of a group. */
typedef union {
    uint32_t bits[GROUP_CELLS];
    Plane rows[PLANES];
} CellWords;

static void draw_words(Generator *generator, CellWords *words)
{
    for (uint32_t row = 0; row < PLANES; row++) {
        const Bits bits = draw(generator);

        memcpy(&words->rows[row], &bits, sizeof bits);
    }
}

/* Turns each column's 32 x 32 bits about the diagonal: row r then has bit r of every cell. */
static void transpose(CellWords *words)
{
    static const uint64_t masks[] = {0x0000ffff0000ffff, 0x00ff00ff00ff00ff, 0x0f0f0f0f0f0f0f0f,
                                     0x3333333333333333, 0x5555555555555555};

#pragma GCC unroll 5
    for (uint32_t stage = 0; stage < 5; stage++) {
        const uint32_t step = 16U >> stage;

        for (uint32_t row = 0; row < PLANES; row = (row + step + 1) & ~step) {
            Vector *low = (Vector *)words->rows[row].words;
            Vector *high = (Vector *)words->rows[row + step].words;

            EACH_PART (part) {
                const Vector swapped = ((low[part] >> step) ^ high[part]) & masks[stage];

                low[part] ^= swapped << step;
                high[part] ^= swapped;
            }
        }
    }
}

static void draw_normals(uint64_t key, float *restrict values)
{
    Generator generator = generator_for(key);

    for (uint32_t group = 0; group < BLOCK_GROUPS; group++, values += GROUP_CELLS) {
        CellWords uniform;

        draw_words(&generator, &uniform);
        for (uint32_t i = 0; i < GROUP_CELLS; i++) {
            values[i] = cell_normal(uniform.bits[i]);
        }
    }
}

INLINE float parity_sign(uint32_t bits)
{
    bits ^= bits >> 16;
    bits ^= bits >> 8;
    bits ^= bits >> 4;
    bits ^= bits >> 2;
    return 1.0F - 2.0F * (float)(int32_t)((bits ^ bits >> 1) & 1);
}

INLINE void add_scaled(float *restrict sum, const float *restrict values, float weight)
{
    for (uint32_t i = 0; i < GROUP_CELLS; i++) {
        sum[i] += weight * values[i];
    }
}

static void add_bias(const ChipBias *bias, uint32_t first_cell, float *restrict skew)
{
    for (uint32_t i = 0; i < BLOCK_CELLS; i++) {
        skew[i] += bias->all;
    }
    for (uint32_t term = 0; term < bias->terms; term++) {
        const uint32_t mask = bias->mask[term];
        float signs[GROUP_CELLS];

        for (uint32_t i = 0; i < GROUP_CELLS; i++) {
            signs[i] = parity_sign((i % GROUP_WORDS * 32 + i / GROUP_WORDS) & mask);
        }
        for (uint32_t at = 0; at < BLOCK_CELLS; at += GROUP_CELLS) {
            add_scaled(skew + at, signs,
                       bias->amplitude[term] * parity_sign((first_cell + at) & mask));
        }
    }
}

static void blend(const float *old, float keep, const uint8_t *held, float gain, float *values)
{
    const uint32_t gain_bits = (CellFloat){.real = gain}.bits;

    for (size_t at = 0; at < BLOCK_CELLS; at += GROUP_CELLS) {
        Words words[PARTS];

        memcpy(words, held + at / 8, sizeof words);
        for (size_t row = at; row < at + GROUP_CELLS; row += GROUP_WORDS) {
            EACH_PART (part) {
                Reals sum = (Reals)(words[part] << 31 ^ gain_bits);

                if (old) {
                    sum += keep * ((const Reals *)(old + row))[part];
                }
                ((Reals *)(values + row))[part] = sum;
                words[part] >>= 1;
            }
        }
    }
}

/* These two give a power of x to 0.4 %, for x from 0.001 to 1. A float's bits are nearly its
 * logarithm, and a least-squares polynomial mends them on each way. It takes a third of cell_log's
 * and cell_exp's time. */
#define FRACTION_BITS UINT32_C(0x7fffff)
#define UNIT 0x1p23F

INLINE float rough_log2(float x)
{
    const uint32_t bits = (CellFloat){.real = x}.bits;
    const float f = (float)(int32_t)(bits & FRACTION_BITS) / UNIT;

    return (float)(int32_t)bits / UNIT - 127.0F + f * (1.0F - f) * (0.4209F - 0.1564F * f);
}

INLINE float rough_exp2(float x)
{
    const int32_t result = (int32_t)((x + 127.0F) * UNIT);
    const float g = (float)(int32_t)((uint32_t)result & FRACTION_BITS) / UNIT;

    return (CellFloat){.bits = (uint32_t)(result - (int32_t)(0.3436F * UNIT * g * (1.0F - g)))}
        .real;
}

/* Each value wears one of the cell's two p-transistors, as its share of the time to the power n.
 * The cell drifts by their difference, and by chance in proportion to the root of their sum. */
INLINE void add_drift(const BlockWear *wear, size_t first, float *restrict skew)
{
    const BlockWear of = {wear->lasting + first, wear->recent + first, wear->luck + first,
                          wear->weights, wear->time_exponent};
    const float n = of.time_exponent;
    /* The parabola that is (1 - share)^n in value and slope at 0, and in value at a half. */
    const float bend = 4.0F * (cell_exp(-n * CELL_LN_2) - 1.0F + 0.5F * n);
    float shares[GROUP_CELLS]; /* the lesser of the two */
    float powers[GROUP_CELLS];

    /* In three passes, since the CPU overlaps the turns of a short loop better. The power is linear
     * near 0, where it would blow up the rounding errors of a mean. */
    for (uint32_t i = 0; i < GROUP_CELLS; i++) {
        shares[i] = fabsf(0.5F - 0.5F * fabsf(of.lasting[i]));
        powers[i] = rough_log2(shares[i] + 0.001F);
    }
    for (uint32_t i = 0; i < GROUP_CELLS; i++) {
        powers[i] = shares[i] * rough_exp2((n - 1.0F) * powers[i]);
    }
    for (uint32_t i = 0; i < GROUP_CELLS; i++) {
        const float less = powers[i];
        const float more = 1.0F + shares[i] * (bend * shares[i] - n);
        const float over_1 = more + less - 1.0F;
        const float root_of_sum = 1.0F + over_1 * (0.4874F - 0.0747F * over_1);

        skew[i] += of.weights.lasting * copysignf(more - less, of.lasting[i]) +
                   of.weights.recent * of.recent[i] + of.weights.scatter * root_of_sum * of.luck[i];
    }
}

static void drift(const BlockWear *wear, float *drifts)
{
    memset(drifts, 0, BLOCK_CELLS * sizeof *drifts);
    for (size_t first = 0; first < BLOCK_CELLS; first += GROUP_CELLS) {
        add_drift(wear, first, drifts + first);
    }
}

/* In one pass, and fetching the next group's values meanwhile: they are in no near cache. */
INLINE void sum_terms(const BlockPhysics *physics, size_t group, float *skew)
{
    for (size_t row = 0; row < GROUP_CELLS; row += GROUP_WORDS) {
        Reals sums[PARTS];

        EACH_PART (part) {
            sums[part] = (Reals){0} + physics->group_bias[group];
        }
        for (uint32_t term = 0; term < physics->terms; term++) {
            const float *values = physics->values[term] + group * GROUP_CELLS + row;

            __builtin_prefetch(values + (group + 1 < BLOCK_GROUPS ? GROUP_CELLS : 0));
            EACH_PART (part) {
                sums[part] += physics->weight[term] * ((const Reals *)values)[part];
            }
        }
        EACH_PART (part) {
            ((Reals *)(skew + row))[part] = sums[part];
        }
    }
}

/* A little at a time and amid arithmetic, so that nothing waits for it. The next block's values
 * follow the last group's. */
INLINE void prefetch_wear(const BlockWear *wear, size_t first, size_t count)
{
    for (size_t at = first; wear->lasting && at < first + count; at += GROUP_WORDS) {
        __builtin_prefetch(wear->lasting + at);
        __builtin_prefetch(wear->recent + at);
        __builtin_prefetch(wear->luck + at);
    }
}

static void make_planes(const BlockPhysics *physics, CommonPlanes *common, RarePlanes *rare)
{
    enum { PIECE = 4 * GROUP_WORDS };

    for (size_t group = 0; group < BLOCK_GROUPS; group++) {
        alignas(Plane) float skew[GROUP_CELLS];
        CellWords words;

        sum_terms(physics, group, skew);
        if (physics->wear.lasting) {
            add_drift(&physics->wear, group * GROUP_CELLS, skew);
        }
        for (size_t row = 0; row < GROUP_CELLS; row += PIECE) {
            prefetch_wear(&physics->wear, (group + 1) * GROUP_CELLS + row, PIECE);
            for (size_t i = row; i < row + PIECE; i++) {
                const uint32_t prefers_one = ~(CellFloat){.real = skew[i]}.bits & 0x80000000;

                words.bits[i] = prefers_one | cell_tail_fraction(skew[i] * physics->inverse_noise);
            }
        }
        transpose(&words);
        for (uint32_t plane = 0; plane < COMMON_PLANES; plane++) {
            common->group[group][plane] = words.rows[PLANES - 1 - plane];
        }
        for (uint32_t plane = 0; plane < RARE_PLANES; plane++) {
            rare->group[group][plane] = words.rows[RARE_PLANES - 1 - plane];
        }
    }
}

/* Each cell stops at the first plane where it draws a 1, which is plane k with chance 2^-(k+1), and
 * flips if its chance has a 1 there. Summed over k, that is exactly its chance. */
INLINE void take_plane(Generator *generator, const Plane *chance, Bits *undecided, Bits *value)
{
    const Bits random = draw(generator);

    EACH_PART (part) {
        const Vector stopping = undecided->part[part] & random.part[part];

        value->part[part] ^= stopping & part_of(chance, part);
        undecided->part[part] ^= stopping;
    }
}

static void power_up(const CommonPlanes *common, const RarePlanes *rare, uint64_t noise_key,
                     uint32_t groups, uint8_t *bytes)
{
    Generator generator = generator_for(noise_key);

    for (uint32_t group = 0; group < groups; group++) {
        Bits undecided = draw(&generator); /* no chance reaches 1/2, so plane 0 flips none */
        Bits value;

        EACH_PART (part) {
            value.part[part] = part_of(&common->group[group][0], part);
        }
#pragma GCC unroll 16
        for (uint32_t plane = 1; plane < COMMON_PLANES; plane++) {
            take_plane(&generator, &common->group[group][plane], &undecided, &value);
        }
        for (uint32_t plane = 0; plane < RARE_PLANES && any_set(&undecided); plane++) {
            take_plane(&generator, &rare->group[group][plane], &undecided, &value);
        }
        EACH_PART (part) {
            const Vector result = value.part[part];

            memcpy(bytes + (size_t)group * GROUP_BYTES + (size_t)part * VECTOR_BYTES, &result,
                   sizeof result);
        }
    }
}

/* The cells whose number, encoded by `count` planes from the lowest bit up, is under `limit`. */
INLINE Vector below(const Plane *planes, uint32_t count, uint32_t part, uint64_t limit)
{
    Vector less = {0};

    if (limit >> count) {
        return ~less;
    }
    for (uint32_t bit = 0; bit < count; bit++) {
        const Vector zero = ~part_of(&planes[bit], part);

        less = limit >> bit & 1 ? less | zero : less & zero;
    }
    return less;
}

INLINE Vector between(const Plane *planes, uint32_t count, uint32_t part, uint32_t first,
                      uint32_t end)
{
    return below(planes, count, part, end) & ~below(planes, count, part, first);
}

typedef struct {
    Plane rank[PLANES]; /* of the cell's retention time */
    Plane voltage[SRAM_VOLTAGE_RANK_BITS];
    Plane jitter[SRAM_JITTER_CLASS_BITS];
} RetentionPlanes;

static void draw_planes(Generator *generator, Plane *planes, uint32_t count)
{
    for (uint32_t plane = 0; plane < count; plane++) {
        const Bits bits = draw(generator);

        memcpy(&planes[plane], &bits, sizeof bits);
    }
}

/* Compares each cell's rank with the fraction of its class, from the highest bit down to the first
 * that differs. That takes about a third of the planes. */
INLINE Bits lost_in_time(const SramLossBand *band, const RetentionPlanes *cells,
                         const Bits *classes)
{
    Bits lost = {0};
    Bits undecided;

    for (uint32_t jitter = 0; jitter < SRAM_JITTER_CLASSES; jitter++) {
        EACH_PART (part) {
            lost.part[part] |= classes[jitter].part[part] & -(band->fraction[jitter] >> PLANES);
        }
    }
    EACH_PART (part) {
        undecided.part[part] = ~lost.part[part];
    }
    for (uint32_t bit = PLANES; bit-- > 0 && (bit % 4 != 3 || any_set(&undecided));) {
        Bits limit = {0};

#pragma GCC unroll 8
        for (uint32_t jitter = 0; jitter < SRAM_JITTER_CLASSES; jitter++) {
            EACH_PART (part) {
                limit.part[part] |=
                    classes[jitter].part[part] & -(band->fraction[jitter] >> bit & 1);
            }
        }
        EACH_PART (part) {
            const Vector differs =
                undecided.part[part] & (limit.part[part] ^ part_of(&cells->rank[bit], part));

            lost.part[part] |= differs & limit.part[part];
            undecided.part[part] ^= differs;
        }
    }
    return lost;
}

INLINE Bits lost_cells(const SramLoss *loss, const RetentionPlanes *cells)
{
    Bits classes[SRAM_JITTER_CLASSES];
    Bits lost = {0};

#pragma GCC unroll 8
    for (uint32_t jitter = 0; jitter < SRAM_JITTER_CLASSES; jitter++) {
        EACH_PART (part) {
            classes[jitter].part[part] =
                between(cells->jitter, SRAM_JITTER_CLASS_BITS, part, jitter, jitter + 1);
        }
    }
    for (const SramLossBand *band = loss->band; band < loss->band + loss->bands; band++) {
        const Bits in_time = lost_in_time(band, cells, classes);

        EACH_PART (part) {
            lost.part[part] |= in_time.part[part] & ~below(cells->voltage, SRAM_VOLTAGE_RANK_BITS,
                                                           part, band->first_rank);
        }
    }
    return lost;
}

static void decay(const SramLoss *loss, uint64_t cell_key, uint64_t jitter_key,
                  const uint8_t *fresh, uint8_t *bytes)
{
    Generator of_cell = generator_for(cell_key);
    Generator of_cut = generator_for(jitter_key);

    for (size_t offset = 0; offset < BLOCK_BYTES; offset += GROUP_BYTES) {
        RetentionPlanes cells;
        Bits held;
        Bits powered_up;
        Bits lost;

        draw_planes(&of_cell, cells.rank, PLANES);
        draw_planes(&of_cell, cells.voltage, SRAM_VOLTAGE_RANK_BITS);
        draw_planes(&of_cut, cells.jitter, SRAM_JITTER_CLASS_BITS);
        lost = lost_cells(loss, &cells);
        memcpy(&held, bytes + offset, sizeof held);
        memcpy(&powered_up, fresh + offset, sizeof powered_up);
        EACH_PART (part) {
            held.part[part] ^= (held.part[part] ^ powered_up.part[part]) & lost.part[part];
        }
        memcpy(bytes + offset, &held, sizeof held);
    }
}

#define DEFINE_KERNEL(name)                                                                        \
    const SramKernel sram_kernel_##name = {#name, draw_normals, add_bias, blend,                   \
                                           drift, make_planes,  power_up, decay}
#define EXPAND_KERNEL(name) DEFINE_KERNEL(name)
EXPAND_KERNEL(KERNEL_NAME);
