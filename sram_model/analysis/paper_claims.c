/* The paper's numbers beside ours. Each basis is that of the profile m3. The bands are as wide as
 * the paper's rounding, its figures and a sample of its size leave room for. */
#include <gsl/gsl_statistics.h>
#include <math.h>

#include "sram_model/analysis/paper.h"

enum { BOOTLOADER_BLOCK = 4, WORN_BLOCKS = 26 };

static double mean_weight(const Findings *fleet, uint32_t first, uint32_t end)
{
    Moments weights = {0};

    for (uint32_t block = first; block < end; block++) {
        moments_add(&weights, block == BOOTLOADER_BLOCK ? NAN : fleet->blocks[block].weight);
    }
    return weights.mean;
}

static void claim_bias(GArray *claims, const Paper *paper)
{
    const Findings *fleet = paper->fleet;
    const InterFindings *inter = &fleet->inter;
    const double worn = mean_weight(fleet, 0, WORN_BLOCKS);

    claims_add_banded(claims, "correlation_low", "Fig. 2",
                      "Correlation of two chips, 2.5th percentile", "0.02", BASIS_FITTED,
                      inter->correlation_low, 0.015, 0.065);
    claims_add_banded(claims, "correlation_high", "Fig. 2", "The same, 97.5th percentile", "0.06",
                      BASIS_FITTED, inter->correlation_high, 0.015, 0.065);
    claims_add_banded(claims, "alias_low_peak", "Fig. 3", "Lower peak of the bit-alias", "0.4",
                      BASIS_FITTED, inter->peaks[0], 0.39, 0.43);
    claims_add_banded(claims, "alias_high_peak", "Fig. 3", "Upper peak of the bit-alias", "0.6",
                      BASIS_FITTED, inter->peaks[1], 0.58, 0.62);
    claims_add_banded(claims, "hamming_weight", "Fig. 5", "Hamming weight", "0.508", BASIS_FITTED,
                      fleet->figures.weight.value, 0.506, 0.510);
    claims_add_banded(claims, "weight_deviation", "Fig. 5", "Its deviation between chips", "0.003",
                      BASIS_FITTED, inter->weight_deviation, 0.002, 0.004);
    claims_add(claims, "use_gap", "Fig. 5", "Weight of the more used half, less the other's",
               "0.0025", BASIS_FITTED,
               gsl_stats_mean(paper->heavy_weights, 1, fleet->block_count) -
                   gsl_stats_mean(paper->light_weights, 1, fleet->block_count));
    claims_add(claims, "worn_excess", "Fig. 5", "Weight of the first 26 KiB, less the rest's",
               "higher", BASIS_ASSUMED,
               worn - mean_weight(fleet, WORN_BLOCKS + 1, fleet->block_count));
    claims_add(claims, "bootloader_bump", "Fig. 5", "Bump in weight at 4 KiB", "a bump",
               BASIS_ASSUMED, fleet->blocks[BOOTLOADER_BLOCK].weight - worn);
}

static void claim_entropy(GArray *claims, const Paper *paper)
{
    const InterFindings *inter = &paper->fleet->inter;
    const Findings *one = paper->one_chip;
    Moments by_block = {0};
    double widest = 0;

    for (guint i = 0; i < paper->set_sizes->len; i++) {
        widest = fmax(widest,
                      moments_variance(&g_array_index(paper->set_sizes, SetSize, i).min_entropy));
    }
    for (uint32_t i = 0; i < one->block_count; i++) {
        moments_add(&by_block, one->blocks[i].intra_min_entropy);
    }
    claims_add_banded(claims, "likelier", "Fig. 8", "Mean of max(p, 1-p) over chips", "0.596",
                      BASIS_FITTED, inter->guess_chance, 0.590, 0.602);
    claims_add_banded(claims, "inter_min_entropy", "Fig. 8", "Inter-device min-entropy", "0.749",
                      BASIS_FITTED, inter->min_entropy.value, 0.735, 0.760);
    claims_add(claims, "set_deviation", "Fig. 8", "Its largest deviation between sets of chips",
               "0.0023", BASIS_PREDICTED, sqrt(widest));
    claims_add_banded(claims, "inter_hd", "Fig. 9", "Inter-device distance", "0.48", BASIS_FITTED,
                      inter->distance.value, 0.475, 0.487);
    claims_add_banded(claims, "intra_hd", "Fig. 9", "Intra-device distance", "about 0.06",
                      BASIS_FITTED, one->figures.distance.value, 0.053, 0.062);
    claims_add_banded(claims, "intra_min_entropy", "Fig. 9", "Intra-device min-entropy", "0.068",
                      BASIS_FITTED, one->figures.min_entropy.value, 0.063, 0.073);
    claims_add(claims, "block_deviation", "Fig. 9", "Its deviation between blocks", "0.0051",
               BASIS_FITTED, sqrt(moments_variance(&by_block)));
    claims_add_banded(claims, "worst_block_hd", "Fig. 9", "Error of the fleet's worst block",
                      "0.086", BASIS_PREDICTED, paper->fleet->worst_block_distance, 0.070, 0.092);
}

static double seed_min_entropy(const double shares[PAPER_SEED_BITS])
{
    double bits = 0;

    for (uint32_t bit = 0; bit < PAPER_SEED_BITS; bit++) {
        bits -= log2(fmax(shares[bit], 1 - shares[bit]));
    }
    return bits;
}

static void claim_secrets(GArray *claims, const Paper *paper)
{
    const KeyTrial *longest = paper->keys[PAPER_OFFSETS - 1];

    claims_add(claims, "seed_entropy_1", "Fig. 10", "Min-entropy of a seed's bit, first chip",
               "0.89 to 0.95", BASIS_PREDICTED,
               seed_min_entropy(paper->seed_bits[0]) / PAPER_SEED_BITS);
    claims_add(claims, "seed_entropy_2", "Fig. 10", "The same, second chip", "0.89 to 0.95",
               BASIS_PREDICTED, seed_min_entropy(paper->seed_bits[1]) / PAPER_SEED_BITS);
    claims_add(claims, "key_entropy_1", "Fig. 11", "Bits left of 24 bytes, with no repetition",
               "182", BASIS_FITTED, longest[0].entropy);
    claims_add(claims, "key_entropy_5", "Fig. 11", "The same with 5 repetitions", "144",
               BASIS_FITTED, longest[2].entropy);
    claims_add(claims, "key_entropy_13", "Fig. 11", "The same with 13", "82", BASIS_FITTED,
               longest[6].entropy);
    claims_add(claims, "key_failure_1", "Fig. 11", "Key failure rate, with no repetition",
               "notable", BASIS_PREDICTED, longest[0].failure_rate);
    claims_add(claims, "key_failure_3", "Fig. 11", "The same with 3 repetitions", "notable",
               BASIS_PREDICTED, longest[1].failure_rate);
    claims_add(claims, "key_failure_5", "Fig. 11", "The same with 5", "none seen", BASIS_PREDICTED,
               longest[2].failure_rate);
    claims_add(claims, "key_failure_7", "Fig. 11", "The same with 7", "none seen", BASIS_PREDICTED,
               longest[3].failure_rate);
    claims_add(claims, "key_failures_seen", "Fig. 11",
               "Failures of one chip in 180,000 boots, with 5", "0", BASIS_PREDICTED,
               longest[2].failures);
    claims_add(claims, "early_seed_bits", "RIOT", "Bits of min-entropy in a seed, over 500 boots",
               "30.43", BASIS_PREDICTED, seed_min_entropy(paper->early_seed_bits));
    claims_add_banded(claims, "cold_hd", "cited", "Distance to 25 C at -40 C", "about 0.1",
                      BASIS_FITTED, paper->cold_distance, 0.08, 0.11);
    claims_add_banded(claims, "hot_hd", "cited", "The same at 80 C", "about 0.1", BASIS_FITTED,
                      paper->hot_distance, 0.08, 0.11);
}

GArray *paper_claims(const Paper *paper)
{
    GArray *claims = g_array_new(FALSE, FALSE, sizeof(Claim));

    claim_bias(claims, paper);
    claim_entropy(claims, paper);
    claim_secrets(claims, paper);
    return claims;
}
