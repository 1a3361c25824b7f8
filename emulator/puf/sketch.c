#include "emulator/puf/sketch.h"

#include <string.h>

#include "emulator/util/bytes.h"
#include "emulator/util/error.h"
#include "emulator/util/text.h"

/* Where guest/puf keeps its choice of pairs, a bit for each. */
enum { PAIRS_AT = 624, PAIRS = 5120 };
enum { WORD_BYTES = GOLAY_WORD_BITS / 8 };
enum { BITS_COMPARED = 96 };

const char *const golay_layout_names[GOLAY_LAYOUTS + 1] = {"coldcell", "riot", NULL};

bool sketch_choose_generator(SketchCode *code, const char *name, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(0, NULL, TRUE);

    for (const Generator *generator = generators; generator->name; generator++) {
        g_ptr_array_add(names, (char *)generator->name);
    }
    g_ptr_array_add(names, "other32");
    g_ptr_array_add(names, "sha256");
    g_ptr_array_add(names, "secure");
    code->generator = generator_named(name);
    code->has_small_seed = code->generator || text_same(name, "other32");
    return text_choose(name, (const char *const *)names->pdata, "generator", error) >= 0;
}

uint32_t sketch_helper_size(const SketchCode *code)
{
    return code->is_debiased ? PAIRS_AT + PAIRS / 8 : sketch_bytes(code);
}

uint32_t sketch_cells_size(const SketchCode *code)
{
    return code->is_debiased ? PAIRS / 4 : sketch_bytes(code);
}

static uint32_t encode(GolayLayout layout, uint32_t message)
{
    /* The parity of each bit of a message, from the lowest. RIOT's is the textbook matrix. */
    static const uint16_t rows[GOLAY_LAYOUTS][GOLAY_MESSAGE_BITS] = {
        {0xffe, 0x6e3, 0xb71, 0x5b9, 0x2dd, 0x16f, 0x8b7, 0xc5b, 0xe2d, 0x717, 0xb8b, 0xdc5},
        {0xffe, 0x477, 0xa3b, 0xd1d, 0x68f, 0xb47, 0xda3, 0xed1, 0x769, 0x3b5, 0x1db, 0x8ed},
    };
    uint32_t word = message;

    for (uint32_t bit = 0; bit < GOLAY_MESSAGE_BITS; bit++) {
        word ^= message >> bit & 1 ? (uint32_t)rows[layout][bit] << GOLAY_MESSAGE_BITS : 0;
    }
    return layout == GOLAY_RIOT ? GUINT32_SWAP_LE_BE(word) >> 8 : word;
}

const uint32_t *golay_codewords(GolayLayout layout)
{
    static uint32_t tables[GOLAY_LAYOUTS][SKETCH_MESSAGES];
    static gsize are_made;

    if (g_once_init_enter(&are_made)) {
        for (uint32_t i = 0; i < GOLAY_LAYOUTS * SKETCH_MESSAGES; i++) {
            tables[i / SKETCH_MESSAGES][i % SKETCH_MESSAGES] =
                encode(i / SKETCH_MESSAGES, i % SKETCH_MESSAGES);
        }
        g_once_init_leave(&are_made, 1);
    }
    return tables[layout];
}

Sketch *sketch_read(const SketchCode *code, GBytes *helper, GError **error)
{
    size_t size = 0;
    const uint8_t *bytes = g_bytes_get_data(helper, &size);
    g_autofree Sketch *sketch = g_new0(Sketch, 1);
    uint32_t pair = 0;

    if (size < MAX(sketch_helper_size(code), sketch_bytes(code))) {
        error_raise(error, ERROR_BAD_INPUT, "the code has more helper data than these %zu bytes",
                    size);
        return NULL;
    }
    sketch->code = *code;
    memcpy(sketch->bytes, bytes, sketch_bytes(code));
    for (uint32_t bit = 0; bit < 8 * sketch_bytes(code); bit++, pair++) {
        while (code->is_debiased && pair < PAIRS && !bit_at(bytes + PAIRS_AT, pair)) {
            pair++;
        }
        if (code->is_debiased && pair >= PAIRS) {
            error_raise(error, ERROR_CHECK_FAILED,
                        "the helper data chooses too few pairs of cells");
            return NULL;
        }
        sketch->cell[bit] = (uint16_t)(code->is_debiased ? pair / 8 * 16 + pair % 8 : bit);
    }
    return g_steal_pointer(&sketch);
}

void key_hash(const uint8_t key[SKETCH_KEY_BYTES], uint8_t hash[SKETCH_KEY_BYTES])
{
    bytes_sha256(key, SKETCH_KEY_BYTES, hash);
}

/* The cells in use, in the order of the helper data. */
static void used_cells(const Sketch *sketch, const uint32_t *words, uint8_t *cells)
{
    const uint32_t count = sketch_words(&sketch->code);
    uint32_t at = 0;

    for (uint32_t copy = 0; copy < sketch->code.repetitions; copy++) {
        for (uint32_t word = 0; word < count; word++) {
            for (uint32_t shift = 0; shift < GOLAY_WORD_BITS; shift += 8, at++) {
                cells[at] = sketch->bytes[at] ^ (uint8_t)(words[word] >> shift);
            }
        }
    }
}

void sketch_key_of_words(const Sketch *sketch, const uint32_t *words, uint8_t key[SKETCH_KEY_BYTES])
{
    uint8_t used[SKETCH_MOST_BYTES];

    used_cells(sketch, words, used);
    bytes_sha256(used, sketch_bytes(&sketch->code), key);
}

void sketch_key(const Sketch *sketch, const uint32_t *messages, uint8_t key[SKETCH_KEY_BYTES])
{
    const uint32_t *codewords = golay_codewords(sketch->code.layout);
    uint32_t words[SKETCH_MOST_WORDS] = {0};

    for (uint32_t word = 0; word < sketch_words(&sketch->code); word++) {
        words[word] = codewords[messages[word]];
    }
    sketch_key_of_words(sketch, words, key);
}

void sketch_cells(const Sketch *sketch, const uint32_t *words, uint8_t *cells)
{
    uint8_t used[SKETCH_MOST_BYTES] = {0};

    used_cells(sketch, words, used);
    for (uint32_t bit = 0; bit < 8 * sketch_bytes(&sketch->code); bit++) {
        const uint32_t cell = sketch->cell[bit];

        cells[cell / 8] |= (uint8_t)(bit_at(used, bit) << cell % 8);
        if (sketch->code.is_debiased) {
            cells[(cell + SKETCH_PAIR_DISTANCE) / 8] |= (uint8_t)(!bit_at(used, bit) << cell % 8);
        }
    }
}

/* A bit of the coded offset, as one cell has it. */
static uint32_t vote(const Sketch *sketch, const uint8_t *cells, uint32_t bit)
{
    return bit_at(cells, sketch->cell[bit]) != bit_at(sketch->bytes, bit);
}

/* Returns how many cells differ from the nearest codeword. */
static uint32_t decode_word(const Sketch *sketch, const uint8_t *cells, uint32_t word,
                            uint32_t *message)
{
    const uint32_t *codewords = golay_codewords(sketch->code.layout);
    const uint32_t copy_bits = sketch_words(&sketch->code) * GOLAY_WORD_BITS;
    uint32_t copies[SKETCH_MOST_REPETITIONS] = {0};
    uint32_t least = UINT32_MAX;

    for (uint32_t copy = 0; copy < sketch->code.repetitions; copy++) {
        for (uint32_t bit = 0; bit < GOLAY_WORD_BITS; bit++) {
            copies[copy] |= vote(sketch, cells, copy * copy_bits + word * GOLAY_WORD_BITS + bit)
                            << bit;
        }
    }
    for (uint32_t candidate = 0; candidate < SKETCH_MESSAGES; candidate++) {
        uint32_t wrong = 0;

        for (uint32_t copy = 0; copy < sketch->code.repetitions && wrong < least; copy++) {
            wrong += (uint32_t)__builtin_popcount(copies[copy] ^ codewords[candidate]);
        }
        *message = wrong < least ? candidate : *message;
        least = MIN(least, wrong);
    }
    return least;
}

bool key_is_known_as(const uint8_t key[SKETCH_KEY_BYTES], GBytes *known)
{
    size_t size = 0;
    const uint8_t *bytes = g_bytes_get_data(known, &size);
    uint8_t hash[SKETCH_KEY_BYTES];

    key_hash(key, hash);
    return size > 0 && size <= SKETCH_KEY_BYTES &&
           (memcmp(key, bytes, size) == 0 || memcmp(hash, bytes, size) == 0);
}

static void recognise_generator(SketchCode *code, const uint32_t *messages)
{
    uint8_t offset[SKETCH_MOST_OFFSET];

    for (uint32_t i = 0; i < code->offset_bytes; i++) {
        const uint32_t *pair = messages + (size_t)i / WORD_BYTES * 2;

        offset[i] = (uint8_t)(golay_join(code->layout, pair[0], pair[1]) >> 8 * (i % WORD_BYTES));
    }
    code->generator = generator_recognise(offset, code->offset_bytes, false);
    code->has_small_seed |= code->generator != NULL;
}

bool sketch_decode(Sketch *sketch, const uint8_t *cells, GBytes *known, Decoding *decoding)
{
    SketchCode *code = &sketch->code;

    for (GolayLayout layout = 0; layout < GOLAY_LAYOUTS; layout++) {
        uint32_t wrong = 0;

        code->layout = layout;
        for (uint32_t word = 0; word < sketch_words(code); word++) {
            wrong += decode_word(sketch, cells, word, &decoding->messages[word]);
        }
        decoding->errors = wrong / (8.0 * sketch_bytes(code));
        sketch_key(sketch, decoding->messages, decoding->key);
        if (key_is_known_as(decoding->key, known)) {
            recognise_generator(code, decoding->messages);
            return true;
        }
    }
    return false;
}

/* Cheap, and true of the right cells: about an eighth of their votes differ, and half of others'.
 */
static bool copies_agree(const Sketch *sketch, const uint8_t *cells)
{
    const uint32_t copy_bits = sketch_words(&sketch->code) * GOLAY_WORD_BITS;
    const uint32_t compared = MIN(BITS_COMPARED, copy_bits * (sketch->code.repetitions - 1));
    uint32_t differing = 0;

    for (uint32_t bit = 0; bit < compared && 4 * differing <= compared + 8; bit++) {
        differing += vote(sketch, cells, bit) ^ vote(sketch, cells, bit + copy_bits);
    }
    return 4 * differing <= compared + 8;
}

bool sketch_find_cells(Sketch *sketch, const uint8_t *ram, uint32_t size, GBytes *known,
                       uint32_t *at)
{
    enum { MOST_DECODINGS = 256 };
    uint32_t decodings = 0;
    Decoding decoding;

    for (; *at + sketch_cells_size(&sketch->code) <= size && decodings < MOST_DECODINGS; ++*at) {
        if (copies_agree(sketch, ram + *at)) {
            decodings++;
            if (sketch_decode(sketch, ram + *at, known, &decoding)) {
                return true;
            }
        }
    }
    return false;
}
