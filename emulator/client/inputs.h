/* What a campaign's results depend on, as digests that are the same on every host. */
#ifndef CLIENT_INPUTS_H
#define CLIENT_INPUTS_H

#include "emulator/client/campaign.h"

typedef enum {
    INPUT_VERSION,
    INPUT_SCENARIOS,
    INPUT_FLAGS,
    INPUT_FIRMWARE,
    INPUT_FILES,
    INPUT_KINDS
} InputKind;

enum { INPUT_DIGEST_SIZE = 32 };

typedef struct {
    uint8_t digests[INPUT_KINDS][INPUT_DIGEST_SIZE];
} Inputs;

/* Plans each point again, to learn what is read and in which role. That gives the bytes that the
 * campaign runs only under the FileCache that it was prepared under. */
bool inputs_of(const Campaign *campaign, Inputs *inputs, GError **error);

/* The first thing that differs, as in "other firmware"; NULL if nothing does. */
const char *inputs_difference(const Inputs *a, const Inputs *b);

void inputs_put(GByteArray *message, const Inputs *inputs);
Inputs inputs_take(Reader *reader);

#endif
