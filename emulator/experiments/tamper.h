/* Changing the helper data, to make the firmware use another key. */
#ifndef EXPERIMENTS_TAMPER_H
#define EXPERIMENTS_TAMPER_H

#include "emulator/experiments/twin.h"

typedef struct {
    Experiment *experiment;
    const Asset *asset;
    uint8_t *genuine, *forged; /* its bytes */
    uint32_t tried, refused;
    char *accepted; /* the first change that gave a wrong key, in words; or NULL */
} Tampering;

#define TAMPER_RESULTS                                                                             \
    {"tried", VALUE_NUMBER}, {"refused", VALUE_NUMBER}, {"wrong_key", VALUE_TRUTH},                \
    {                                                                                              \
        "change", VALUE_TEXT                                                                       \
    }

/* The target has helper data. */
Tampering tampering_begin(Experiment *experiment);
/* Gives the four results above. */
void tampering_end(Tampering *tampering, Value values[4]);

/* Boots the victim cold with `forged`, and then makes that genuine again. */
void tampering_try(Tampering *tampering, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Adds to `forged` how a twin's helper data changes with one of its cells, or with its randomness.
 * That is a valid change for any linear code, and for any linear checksum. */
bool tampering_add_difference(Tampering *tampering, uint32_t number);

enum { TAMPER_DIFFERENCES = 8 };

bool tamper_check_target(Plan *plan, const Node *step, GError **error);

/* The offsets of the first bytes that are the same on all chips, and are no padding: a length, a
 * version or a flag. `varies` is not 0 for each of the others. */
GArray *tampering_fields(const Tampering *tampering, const uint8_t *varies);
/* Inverts a run of the forged bytes, as far as they go. */
void tampering_invert(Tampering *tampering, uint32_t start, uint32_t length);

#endif
