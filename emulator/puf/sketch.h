/* Helper data of the paper's kind: an offset, coded with Golay(24,12), repeated, and XORed with
 * cells. The key is the SHA-256 of those cells. */
#ifndef PUF_SKETCH_H
#define PUF_SKETCH_H

#include <glib.h>

#include "emulator/puf/generator.h"

enum { GOLAY_MESSAGE_BITS = 12, GOLAY_WORD_BITS = 24 };
enum {
    SKETCH_MOST_OFFSET = 48,
    SKETCH_MOST_REPETITIONS = 31,
    SKETCH_MOST_WORDS = SKETCH_MOST_OFFSET * 2 / 3,
    SKETCH_MOST_BYTES = 2 * SKETCH_MOST_OFFSET * SKETCH_MOST_REPETITIONS,
    SKETCH_MESSAGES = 1 << GOLAY_MESSAGE_BITS,
    SKETCH_KEY_BYTES = 32,
};

/* The matrix, and the order of bits. */
typedef enum { GOLAY_COLDCELL, GOLAY_RIOT, GOLAY_LAYOUTS } GolayLayout;
extern const char *const golay_layout_names[GOLAY_LAYOUTS + 1];

typedef struct {
    uint32_t offset_bytes, repetitions;
    bool is_debiased; /* as guest/puf does it */
    GolayLayout layout;
    const Generator *generator; /* of the offset, if it is one that we can run */
    bool has_small_seed;        /* of 32 bits */
} SketchCode;

bool sketch_choose_generator(SketchCode *code, const char *name, GError **error);

static inline uint32_t sketch_words(const SketchCode *code)
{
    return code->offset_bytes * 2 / 3;
}

static inline uint32_t sketch_bytes(const SketchCode *code)
{
    return 2 * code->offset_bytes * code->repetitions;
}

uint32_t sketch_helper_size(const SketchCode *code);
uint32_t sketch_cells_size(const SketchCode *code);

/* Each message's 3 bytes of code, the first one lowest. */
const uint32_t *golay_codewords(GolayLayout layout);

/* Three bytes of an offset, the first one lowest, hold two messages. */
static inline void golay_split(GolayLayout layout, uint32_t bytes, uint32_t messages[2])
{
    const uint32_t ordered = layout == GOLAY_RIOT ? GUINT32_SWAP_LE_BE(bytes) >> 8 : bytes;

    messages[layout == GOLAY_RIOT] = ordered % SKETCH_MESSAGES;
    messages[layout != GOLAY_RIOT] = (ordered >> 12) % SKETCH_MESSAGES;
}

static inline uint32_t golay_join(GolayLayout layout, uint32_t first, uint32_t second)
{
    return layout == GOLAY_RIOT ? GUINT32_SWAP_LE_BE(first << 20 | second << 8)
                                : first | second << 12;
}

/* One device's helper data. */
typedef struct {
    SketchCode code;
    uint8_t bytes[SKETCH_MOST_BYTES];
    uint16_t cell[8 * SKETCH_MOST_BYTES]; /* of each bit; with debiasing, its pair's first */
} Sketch;

enum { SKETCH_PAIR_DISTANCE = 8 };

Sketch *sketch_read(const SketchCode *code, GBytes *helper, GError **error);

void sketch_key(const Sketch *sketch, const uint32_t *messages, uint8_t key[SKETCH_KEY_BYTES]);
/* These take a word of 24 bits for each message, which need not be a codeword. */
void sketch_key_of_words(const Sketch *sketch, const uint32_t *words,
                         uint8_t key[SKETCH_KEY_BYTES]);
/* Sets the ones among the cells that all vote for those words. */
void sketch_cells(const Sketch *sketch, const uint32_t *words, uint8_t *cells);
/* Whether `known` is the start of that key, or of its hash. */
bool key_is_known_as(const uint8_t key[SKETCH_KEY_BYTES], GBytes *known);
void key_hash(const uint8_t key[SKETCH_KEY_BYTES], uint8_t hash[SKETCH_KEY_BYTES]);

typedef struct {
    uint32_t messages[SKETCH_MOST_WORDS];
    uint8_t key[SKETCH_KEY_BYTES];
    double errors; /* the share of cells that were wrong */
} Decoding;

/* What the device does, for whoever has its cells. `known` is its key or that key's hash, and picks
 * the sketch's layout; a generator is recognised by the offset. False if no layout gives it. */
bool sketch_decode(Sketch *sketch, const uint8_t *cells, GBytes *known, Decoding *decoding);
/* The same, for cells that lie somewhere in `ram` from `*at` on. */
bool sketch_find_cells(Sketch *sketch, const uint8_t *ram, uint32_t size, GBytes *known,
                       uint32_t *at);

#endif
