/* The experiments of Kietzmann, Schmidt and Waehlisch, "PUF for the Commons", on simulated chips.
 */
#ifndef SRAM_ANALYSIS_PAPER_H
#define SRAM_ANALYSIS_PAPER_H

#include "sram_model/analysis/key_code.h"
#include "sram_model/analysis/simulate.h"

enum {
    PAPER_CHIPS = 708,
    PAPER_BYTES = 64 << 10,
    PAPER_READOUTS = 700,
    PAPER_BOOTS = 180000,
    PAPER_SETS = 10,
    PAPER_SEED_CHIPS = 2,
    PAPER_SEED_BITS = 32,
    PAPER_FEW_BOOTS = 500, /* of a published test of RIOT's seed */
    PAPER_OFFSETS = 6,     /* 9 to 24 bytes */
    PAPER_REPETITIONS = 7, /* 1 to 13 */
    PAPER_PUF_AT = PAPER_BYTES / 2,
};

/* Fitted: a constant was set to give it. Assumed: it rests on a constant that has no source. */
typedef enum { BASIS_FITTED, BASIS_PREDICTED, BASIS_ASSUMED } Basis;

/* A published figure, and ours. */
typedef struct {
    const char *key;    /* for JSON */
    const char *source; /* a figure of the paper, or other authors */
    const char *what;
    const char *published;
    Basis basis;
    double ours;
    double low, high; /* the band that ours must lie in; both 0 if there is none */
} Claim;

#define claims_add_banded(claims, ...) g_array_append_vals(claims, &(Claim){__VA_ARGS__}, 1)
#define claims_add(claims, ...) claims_add_banded(claims, __VA_ARGS__, 0, 0)

static inline bool claim_has_band(const Claim *claim)
{
    return claim->low < claim->high;
}

static inline bool claim_misses_band(const Claim *claim)
{
    return claim_has_band(claim) && !(claim->ours >= claim->low && claim->ours <= claim->high);
}

typedef struct {
    uint32_t chips;
    Moments min_entropy; /* over random sets of so many */
} SetSize;

typedef struct {
    KeyCode code;
    double entropy;
    double failure_rate; /* the mean over chips */
    uint32_t failures;   /* of the first chip, in PAPER_BOOTS */
} KeyTrial;

typedef struct {
    Simulation setup;
    Findings *fleet, *one_chip;
    double *heavy_weights, *light_weights; /* by block, of the more and the less used half */
    GArray *set_sizes;                     /* of SetSize */
    double seed_bits[PAPER_SEED_CHIPS][PAPER_SEED_BITS]; /* each one's share of ones */
    double early_seed_bits[PAPER_SEED_BITS];             /* of the first chip's first few boots */
    KeyTrial keys[PAPER_OFFSETS][PAPER_REPETITIONS];
    double cold_distance, hot_distance; /* to 25 C, at -40 and 80 C */
    GArray *claims, *other_results;     /* of Claim */
} Paper;

Paper *paper_reproduce(const SramProfile *profile, uint64_t first_chip, uint64_t seed);
void paper_free(Paper *paper);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Paper, paper_free)

/* What the min-entropy of `count` samples of a cell comes out as, on average. */
double paper_expected_min_entropy(double guess_chance, uint32_t count);

/* In paper_claims.c and other_results.c. */
GArray *paper_claims(const Paper *paper);
GArray *other_results(const Simulation *setup);

#endif
