#include "sram_model/analysis/overwritten.h"

#include <gsl/gsl_statistics.h>
#include <math.h>
#include <string.h>

#define FALSE_ALARMS 1e-4 /* for each device */
#define QUIETEST_PART 0.8 /* of a chip's typical noise: no part of it is taken to have less */

enum { PIECE_WORDS = 64 };
enum { TRIVIAL = 1, CONSTANT = 2 };

static uint32_t word_at(const uint8_t *pattern, size_t index)
{
    uint32_t word = 0;

    memcpy(&word, pattern + index * WORD_BYTES, sizeof word);
    return word;
}

void overwritten_flag_trivial(const uint8_t *restrict pattern, uint32_t size,
                              uint8_t *restrict is_trivial)
{
    const size_t words = size / WORD_BYTES;

    for (size_t i = 0; i < words; i++) {
        is_trivial[i] |= word_at(pattern, i) + 1 <= 1;
    }
    for (size_t i = 1; i < words; i++) {
        is_trivial[i] |= word_at(pattern, i) == word_at(pattern, i - 1);
    }
}

/* Evidence is minus the log of the chance that cells would do such a thing. Biased cells make
 * trivial words by themselves, so the bias is measured first, on a sample of the others. */
static double evidence_of_trivial(const uint8_t *pattern, const uint8_t *is_trivial, size_t words)
{
    double bias = 0;
    double alike = 0;
    double count = 0;

    for (size_t i = 1; i < words; i += words / 512 | 1) {
        if (!is_trivial[i] && !is_trivial[i - 1]) {
            const uint32_t word = word_at(pattern, i);

            bias += pow(__builtin_popcount(word) / (double)WORD_BITS - 0.5, 2);
            alike += __builtin_popcount(~(word ^ word_at(pattern, i - 1))) / (double)WORD_BITS;
            count++;
        }
    }
    bias = count > 0 ? 0.5 + sqrt(fmax(bias / count - 0.25 / WORD_BITS, 0)) : 0.5;
    return -WORD_BITS * log(fmax(bias, count > 0 ? alike / count : 0));
}

/* Flags the words in which no cell ever changed, and gives the evidence that one of them is. */
static double flag_constant(Tally *tally, size_t words, uint8_t *flags)
{
    const uint32_t *ones = tally_ones(tally);
    const uint32_t patterns = tally->patterns;
    g_autofree double *noisy_pieces = g_new(double, words / PIECE_WORDS + 1);
    size_t pieces = 0;

    for (size_t first = 0; first < words; first += PIECE_WORDS) {
        const size_t end = MIN(words, first + PIECE_WORDS);
        uint32_t in_piece = 0;

        for (size_t word = first; word < end; word++) {
            uint32_t changing = 0;

            for (size_t cell = word * WORD_BITS; cell < (word + 1) * WORD_BITS; cell++) {
                changing += ones[cell] - 1 < patterns - 1;
            }
            flags[word] |= changing ? 0 : CONSTANT;
            in_piece += changing;
        }
        noisy_pieces[pieces] = in_piece / ((double)(end - first) * WORD_BITS);
        pieces += in_piece > 0;
    }
    return pieces ? -WORD_BITS * log1p(-QUIETEST_PART * gsl_stats_median(noisy_pieces, 1, pieces))
                  : 0;
}

static size_t next_flagged(const uint8_t *flags, size_t from, size_t words)
{
    while (from + WORD_BYTES <= words && word_at(flags + from, 0) == 0) {
        from += WORD_BYTES;
    }
    while (from < words && !flags[from]) {
        from++;
    }
    return from;
}

/* Marks each run whose evidence sums to the threshold. It ends where that sum is highest.
 * `evidence` is by a word's flags. */
static bool mark_runs(const uint8_t *flags, const double evidence[4], size_t words,
                      uint8_t *is_overwritten)
{
    const double threshold = log((double)words / FALSE_ALARMS);
    bool found = false;

    for (size_t start = next_flagged(flags, 0, words); start < words;) {
        double sum = 0;
        double best = 0;
        size_t end = start;

        for (size_t i = start; i < words && (sum += evidence[flags[i]]) > MAX(0, best - threshold);
             i++) {
            end = sum >= best ? i : end;
            best = MAX(best, sum);
        }
        if (best >= threshold) {
            memset(is_overwritten + start, 1, end + 1 - start);
            found = true;
        }
        start = next_flagged(flags, end + 1, words);
    }
    return found;
}

bool overwritten_find(Tally *tally, const uint8_t *pattern, const uint8_t *is_trivial,
                      uint32_t size, uint8_t *is_overwritten)
{
    const size_t words = size / WORD_BYTES;
    const bool has_trivial = is_trivial && memchr(is_trivial, TRIVIAL, words);
    g_autofree uint8_t *flags = has_trivial ? g_memdup2(is_trivial, words) : g_malloc0(words);
    double evidence[4] = {-8}; /* a gap of up to two words stays inside a run */

    evidence[TRIVIAL] = has_trivial ? evidence_of_trivial(pattern, is_trivial, words) : 0;
    evidence[CONSTANT] = tally ? flag_constant(tally, words, flags) : 0;
    evidence[TRIVIAL | CONSTANT] = evidence[TRIVIAL] + evidence[CONSTANT];
    if (tally && evidence[TRIVIAL] < log((double)words)) {
        /* Cells so biased make such words by themselves, and each readout is one more chance. */
        evidence[TRIVIAL] = fmax(evidence[TRIVIAL] - log(tally->patterns), 0);
    }
    evidence[CONSTANT] = evidence[CONSTANT] > 0 ? evidence[CONSTANT] : evidence[0];
    memset(is_overwritten, 0, words);
    return mark_runs(flags, evidence, words, is_overwritten);
}

void overwritten_blank(const Findings *findings, uint8_t *bytes)
{
    for (guint i = 0; i < findings->overwritten->len; i++) {
        const Span span = g_array_index(findings->overwritten, Overwritten, i).span;

        memset(bytes + span.from, 0, span.size);
    }
}
