#include "emulator/puf/secret_search.h"

#include <string.h>

/* Among 64 Ki words, one matches some word of a short secret by chance about once in 4,000. */
enum { WORD = 4, LONGEST_FOR_ONE_WORD = 64, SHORTEST_COPY = 12 };
enum { PIECE = 8, MOST_PIECES = 128, FILTER_BITS = 15 };

typedef struct {
    const char *name;
    enum { IN_ORDER, WORDS_SWAPPED, REVERSED } order;
    uint8_t mask;
    bool counts_one_word; /* with every form, chance matches would be too common */
    const char *digits;
} Form;

/* SHA-256 and its like hold their bytes as words, and a printed number starts at its top. */
static const Form forms[] = {
    {"", IN_ORDER, .counts_one_word = true},
    {", with words swapped", WORDS_SWAPPED, .counts_one_word = true},
    {", inverted", IN_ORDER, 0xff, .counts_one_word = true},
    {", reversed", REVERSED, .mask = 0},
    {", as HMAC's inner pad", IN_ORDER, .mask = 0x36},
    {", as HMAC's inner pad", WORDS_SWAPPED, .mask = 0x36},
    {", as HMAC's outer pad", IN_ORDER, .mask = 0x5c},
    {", as HMAC's outer pad", WORDS_SWAPPED, .mask = 0x5c},
    {", in hex", IN_ORDER, .digits = "0123456789abcdef"},
    {", in hex", IN_ORDER, .digits = "0123456789ABCDEF"},
    {", in hex with words swapped", WORDS_SWAPPED, .digits = "0123456789abcdef"},
    {", in hex with words swapped", WORDS_SWAPPED, .digits = "0123456789ABCDEF"},
};
enum { FORMS = G_N_ELEMENTS(forms) };

struct SecretIndex {
    size_t size;
    size_t window; /* the bytes that are hashed */
    bool is_in_pieces;
    struct {
        uint8_t *bytes;
        size_t length;
        GHashTable *by_hash; /* an offset plus 1 */
    } as[FORMS];
    uint16_t filter[1 << FILTER_BITS]; /* a bit for each form that may have that hash */
};

static size_t scale_of(const Form *form)
{
    return form->digits ? 2 : 1;
}

static uint32_t hash_at(const uint8_t *bytes, size_t window)
{
    uint32_t words[2] = {0};

    memcpy(&words[0], bytes, WORD);
    memcpy(&words[1], bytes + window - WORD, WORD);
    return words[0] * UINT32_C(0x9e3779b1) + words[1] * UINT32_C(0x85ebca76);
}

/* RAM is full of words like 0 and -1. */
static bool is_distinctive(const uint8_t *word)
{
    uint32_t repeats = 0;

    for (uint32_t i = 1; i < WORD; i++) {
        repeats += memchr(word, word[i], i) != NULL;
    }
    return repeats < 2;
}

static void add_form(SecretIndex *index, size_t which, const uint8_t *secret)
{
    const Form *form = &forms[which];
    const size_t size = index->size - (form->order == WORDS_SWAPPED ? index->size % WORD : 0);
    const size_t length = size * scale_of(form);
    const size_t step = scale_of(form) * (index->is_in_pieces ? index->window : 1);
    uint8_t *bytes = g_malloc(length);
    GHashTable *by_hash = g_hash_table_new(NULL, NULL);

    for (size_t i = 0; i < size; i++) {
        const size_t from = form->order == REVERSED        ? size - 1 - i
                            : form->order == WORDS_SWAPPED ? i ^ (WORD - 1)
                                                           : i;

        if (form->digits) {
            bytes[2 * i] = (uint8_t)form->digits[secret[from] >> 4];
            bytes[2 * i + 1] = (uint8_t)form->digits[secret[from] & 15];
        } else {
            bytes[i] = secret[from] ^ form->mask;
        }
    }
    for (size_t at = 0; at + index->window <= length; at += step) {
        const uint32_t hash = hash_at(bytes + at, index->window);

        if ((index->is_in_pieces || is_distinctive(bytes + at)) &&
            !g_hash_table_contains(by_hash, GUINT_TO_POINTER(hash))) {
            g_hash_table_insert(by_hash, GUINT_TO_POINTER(hash), GSIZE_TO_POINTER(at + 1));
            index->filter[hash >> (32 - FILTER_BITS)] |= (uint16_t)(1U << which);
        }
    }
    index->as[which].bytes = bytes;
    index->as[which].length = length;
    index->as[which].by_hash = by_hash;
}

/* With no size of a piece, a copy may start at any byte. */
static SecretIndex *index_new(const uint8_t *secret, size_t size, size_t piece)
{
    SecretIndex *index = g_new0(SecretIndex, 1);

    index->size = size;
    index->window = piece ? piece : WORD;
    index->is_in_pieces = piece != 0;
    for (size_t i = 0; i < FORMS; i++) {
        add_form(index, i, secret);
    }
    return index;
}

SecretIndex *secret_index_new(GBytes *secret)
{
    return index_new(g_bytes_get_data(secret, NULL), g_bytes_get_size(secret), 0);
}

void secret_index_free(SecretIndex *index)
{
    for (size_t i = 0; i < FORMS; i++) {
        g_free(index->as[i].bytes);
        g_hash_table_unref(index->as[i].by_hash);
    }
    g_free(index);
}

bool secret_is_blank(const SecretIndex *index)
{
    return g_hash_table_size(index->as[0].by_hash) == 0;
}

static bool is_enough(const SecretIndex *index, const Form *form, const SecretCopy *copy,
                      size_t memory_size)
{
    if (index->is_in_pieces) {
        return copy->size >= index->window;
    }
    if (!form->counts_one_word) {
        return copy->length >= PIECE && copy->size >= MIN(index->size, (size_t)SHORTEST_COPY);
    }
    return copy->size >= MIN(index->size, (size_t)SHORTEST_COPY) ||
           (copy->size >= WORD && (memory_size == WORD || (index->size <= LONGEST_FOR_ONE_WORD &&
                                                           (copy->at - copy->offset) % WORD == 0)));
}

/* All that matches around `at`, in one form; it is empty if that is not enough for a copy. */
static SecretCopy match_at(const SecretIndex *index, size_t which, const uint8_t *memory,
                           size_t size, size_t at)
{
    const Form *form = &forms[which];
    const uint8_t *bytes = index->as[which].bytes;
    size_t start = GPOINTER_TO_SIZE(g_hash_table_lookup(
        index->as[which].by_hash, GUINT_TO_POINTER(hash_at(memory + at, index->window))));
    SecretCopy copy = {at, .form = form->name};

    if (!start--) {
        return copy;
    }
    while (copy.at && start && memory[copy.at - 1] == bytes[start - 1]) {
        copy.at--;
        start--;
    }
    while (copy.at + copy.length < size && start + copy.length < index->as[which].length &&
           memory[copy.at + copy.length] == bytes[start + copy.length]) {
        copy.length++;
    }
    copy.offset = start / scale_of(form);
    copy.size = copy.length / scale_of(form);
    copy.offset = form->order == REVERSED ? index->size - copy.offset - copy.size : copy.offset;
    return copy.at + copy.length > at && is_enough(index, form, &copy, size) ? copy
                                                                             : (SecretCopy){0};
}

bool secret_next_copy(const SecretIndex *index, const uint8_t *memory, size_t size,
                      SecretCopy *copy)
{
    const size_t window = index->window;

    for (size_t at = copy->at + copy->length; at + window <= size; at++) {
        uint32_t left = index->filter[hash_at(memory + at, window) >> (32 - FILTER_BITS)];

        if (!left) {
            continue;
        }
        /* A reversed word is a swapped one too, so the longest match names the form. */
        for (*copy = (SecretCopy){0}; left; left &= left - 1) {
            const SecretCopy match = match_at(index, (size_t)__builtin_ctz(left), memory, size, at);

            *copy = match.size > copy->size ? match : *copy;
        }
        if (copy->size) {
            return true;
        }
    }
    return false;
}

double secret_share(GBytes *secret, GBytes *memory)
{
    size_t size = 0;
    const uint8_t *bytes = g_bytes_get_data(secret, &size);
    const size_t piece = MIN(size, (size_t)PIECE);
    uint8_t sample[MOST_PIECES * PIECE];
    bool is_found[MOST_PIECES] = {false};
    size_t sought = 0;
    size_t found = 0;
    g_autoptr(SecretIndex) index = NULL;
    SecretCopy copy = {0};

    for (size_t at = 0; piece >= WORD && at + piece <= size;
         at += PIECE * (1 + (size - 1) / PIECE / MOST_PIECES)) {
        if (memcmp(bytes + at, bytes + at + 1, piece - 1) != 0) {
            memcpy(sample + piece * sought++, bytes + at, piece);
        }
    }
    if (!sought) {
        return 0;
    }
    index = index_new(sample, sought * piece, piece);
    while (found < sought && secret_next_copy(index, g_bytes_get_data(memory, NULL),
                                              g_bytes_get_size(memory), &copy)) {
        for (size_t i = (copy.offset + piece - 1) / piece; i < (copy.offset + copy.size) / piece;
             i++) {
            /* The index has only the first of equal pieces. */
            for (size_t same = is_found[i] ? sought : 0; same < sought; same++) {
                if (memcmp(sample + same * piece, sample + i * piece, piece) == 0) {
                    is_found[same] = true;
                    found++;
                }
            }
        }
    }
    return (double)found / (double)sought;
}
