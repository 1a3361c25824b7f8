/* The attacker's tools, against the guest's own extractor. */
#include "emulator/puf/bias.h"
#include "emulator/puf/key_search.h"
#include "emulator/puf/secret_search.h"
#include "guest/puf/extractor.h"
#include "sram_model/keyed_random.h"
#include "tests/support/testing.h"

enum { CELLS = 8 * EXTRACTOR_CELLS };

typedef struct {
    uint8_t cells[EXTRACTOR_CELLS];
    uint8_t bias[CELLS];
    uint8_t key[SKETCH_KEY_BYTES];
    Sketch *sketch;
    Decoding truth;
} Victim;

static Victim *enrol(SketchCode code, const Generator *generator, uint8_t level)
{
    Victim *victim = scratch(g_new0(Victim, 1), g_free);
    uint32_t offset[EXTRACTOR_MOST_OFFSET / 4];
    ExtractorHelper helper;

    for (uint32_t cell = 0; cell < CELLS; cell++) {
        victim->bias[cell] = cell % 2 ? level : (uint8_t)(255 - level);
        victim->cells[cell / 8] |=
            (uint8_t)((g_rand_double(test_random()) < bias_chance(victim->bias[cell])) << cell % 8);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(offset); i++) {
        offset[i] = i && generator ? generator_next(generator, offset[i - 1])
                                   : g_rand_int(test_random()) >> 1;
    }
    assert_true(
        extractor_enrol(&(ExtractorCode){code.offset_bytes, code.repetitions, code.is_debiased},
                        victim->cells, (const uint8_t *)offset, &helper, victim->key));
    victim->sketch = scratch(
        sketch_read(&code,
                    scratch(g_bytes_new(&helper, sizeof helper), (GDestroyNotify)g_bytes_unref),
                    NULL),
        g_free);
    assert_true(sketch_decode(
        victim->sketch, victim->cells,
        scratch(g_bytes_new(victim->key, SKETCH_KEY_BYTES), (GDestroyNotify)g_bytes_unref),
        &victim->truth));
    return victim;
}

static KeySearch search(const Victim *victim, uint64_t budget)
{
    uint8_t hash[SKETCH_KEY_BYTES];

    key_hash(victim->key, hash);
    return key_search(victim->sketch, victim->bias, hash, budget, NULL, NULL);
}

TEST(each_generator_is_recognised_and_runs_backwards)
{
    for (const Generator *generator = generators; generator->name; generator++) {
        for (uint32_t round = 0; round < 100; round++) {
            const uint32_t first = generator_next(generator, g_rand_int(test_random()) | 1);
            uint32_t words[] = {first, generator_next(generator, first), 0};
            const Generator *recognised = NULL;

            words[2] = generator_next(generator, words[1]);
            recognised = generator_recognise((const uint8_t *)words, sizeof words, false);
            assert_int_equal(generator_next(recognised, words[1]), words[2]);
            assert_null(generator_recognise((const uint8_t *)words, sizeof words, true));
            generator_rewind(generator, &words[1], 1);
            assert_int_equal(words[1], first);
        }
    }
}

TEST(both_layouts_are_golay_codes_whose_messages_split_and_join)
{
    for (GolayLayout layout = 0; layout < GOLAY_LAYOUTS; layout++) {
        uint32_t weights[25] = {0};

        for (uint32_t message = 0; message < SKETCH_MESSAGES; message++) {
            const uint32_t bytes = g_rand_int(test_random()) >> 8;
            uint32_t messages[2];

            weights[__builtin_popcount(golay_codewords(layout)[message])]++;
            golay_split(layout, bytes, messages);
            assert_int_equal(golay_join(layout, messages[0], messages[1]), bytes);
        }
        assert_int_equal(weights[8], 759);
        assert_int_equal(weights[12], 2576);
    }
}

TEST(the_search_finds_keys_from_any_known_generator_and_from_short_offsets)
{
    for (const Generator *generator = generators; generator <= generators + 6; generator++) {
        const Victim *victim = generator->name
                                   ? enrol((SketchCode){18, 5, .layout = 0}, generator, 185)
                                   : enrol((SketchCode){6, 7, .layout = 0}, NULL, 175);
        const KeySearch found = search(victim, 1 << 26);

        assert_true(found.is_found);
        assert_memory_equal(found.key, victim->key, SKETCH_KEY_BYTES);
    }
}

TEST(a_search_with_the_wrong_hash_finds_nothing_and_keeps_to_its_budget)
{
    Victim *victim = enrol((SketchCode){3, 1, .layout = 0}, NULL, 127);

    victim->key[0] ^= 1;
    assert_int_equal(search(victim, 1700).hashes, 100);
    assert_false(search(victim, 1000).is_found);
}

static double mean_bits_left(SketchCode code, uint8_t level)
{
    double sum = 0;

    for (uint32_t round = 0; round < 20; round++) {
        const Victim *victim = enrol(code, NULL, level);

        sum += key_bits_left(victim->sketch, victim->bias, victim->truth.messages);
    }
    return sum / 20;
}

/* The paper's figures are lower bounds, at a bias of 0.596: 182, 144 and 82. */
TEST(entropy_left_is_near_the_papers_and_whole_without_bias_or_with_debiasing)
{
    assert_between(mean_bits_left((SketchCode){24, 1, .layout = 0}, 152), 179, 186);
    assert_between(mean_bits_left((SketchCode){24, 5, .layout = 0}, 152), 136, 152);
    assert_between(mean_bits_left((SketchCode){24, 13, .layout = 0}, 152), 60, 95);
    assert_between(mean_bits_left((SketchCode){24, 5, .layout = 0}, 127), 191, 193);
    assert_between(mean_bits_left((SketchCode){24, 5, .is_debiased = true}, 152), 191.9, 192.1);
}

TEST(a_secret_is_found_whole_in_each_form_at_an_odd_address)
{
    static const struct {
        uint8_t order, mask; /* each is XORed: with the index, and with the byte */
        const char *hex, *name;
    } forms[] = {
        {0, 0, NULL, ""},
        {3, 0, NULL, ", with words swapped"},
        {31, 0, NULL, ", reversed"},
        {0, 0xff, NULL, ", inverted"},
        {0, 0x36, NULL, ", as HMAC's inner pad"},
        {3, 0x5c, NULL, ", as HMAC's outer pad"},
        {0, 0, "%02x", ", in hex"},
        {3, 0, "%02X", ", in hex with words swapped"},
    };
    uint8_t key[32];
    g_autoptr(GBytes) secret = NULL;
    g_autoptr(SecretIndex) index = NULL;

    for (size_t i = 0; i < sizeof key; i++) {
        key[i] = (uint8_t)random_at(1, i);
    }
    secret = g_bytes_new(key, sizeof key);
    index = secret_index_new(secret);
    for (size_t form = 0; form < G_N_ELEMENTS(forms); form++) {
        uint8_t ram[100] = {0};
        g_autoptr(GBytes) all = g_bytes_new_static(ram, sizeof ram);
        g_autoptr(GBytes) half = g_bytes_new_static(ram, 5 + (forms[form].hex ? 32 : 16));
        SecretCopy copy = {0};

        assert_true(secret_share(secret, all) == 0);
        for (size_t i = 0; i < sizeof key; i++) {
            const uint8_t byte = key[i ^ forms[form].order] ^ forms[form].mask;

            if (forms[form].hex) {
                g_snprintf((char *)ram + 5 + 2 * i, 3, forms[form].hex, byte);
            } else {
                ram[5 + i] = byte;
            }
        }
        assert_true(secret_next_copy(index, ram, sizeof ram, &copy));
        assert_string_equal(copy.form, forms[form].name);
        assert_true(copy.at == 5 && copy.offset == 0 && copy.size == sizeof key);
        assert_false(secret_next_copy(index, ram, sizeof ram, &copy));
        assert_true(secret_share(secret, all) == 1 && secret_share(secret, half) == 0.5);
    }
}
