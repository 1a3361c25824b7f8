/* The paper's fuzzy extractor: a random offset, coded with Golay(24,12) and then repeated, and
 * XORed with one readout. Offsets are multiples of 3 bytes, and repetitions are odd. */
#ifndef SRAM_ANALYSIS_KEY_CODE_H
#define SRAM_ANALYSIS_KEY_CODE_H

#include <stdint.h>

enum { GOLAY_BITS = 24, GOLAY_CORRECTS = 3 };
enum { KEY_MOST_OFFSET_BYTES = 384, KEY_MOST_REPETITIONS = 31 };

typedef struct {
    uint32_t offset_bytes;
    uint32_t repetitions;
} KeyCode;

/* The copies of the coded offset follow each other. The helper data is as long. */
static inline uint32_t key_sram_bytes(KeyCode code)
{
    return 2 * code.offset_bytes * code.repetitions;
}

static inline uint32_t key_words(KeyCode code)
{
    return code.offset_bytes * 2 / 3;
}

/* The mean over chips and enrolments, where two readouts are `distance` apart. */
double key_failure_rate(KeyCode code, double distance);

/* How many Golay words can be corrected before the first that cannot; key_words if all can. */
uint32_t key_words_corrected(KeyCode code, const uint8_t *enrolled, const uint8_t *readout);

/* Lower bounds, in bits, on what the helper data leaves of the offset when an attacker can guess
 * each cell with chance `guess_chance`: Shannon's, as Maes et al. and the paper have it, and
 * min-entropy. */
double key_entropy(KeyCode code, double guess_chance);
double key_min_entropy(KeyCode code, double guess_chance);

#endif
