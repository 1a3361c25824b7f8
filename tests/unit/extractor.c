/* The guest library's fuzzy extractor, built for the host. */
#include "guest/puf/extractor.h"
#include "guest/puf/golay.h"
#include "tests/support/bare_board.h"

static uint8_t cells[EXTRACTOR_CELLS];
static uint8_t offset[EXTRACTOR_MOST_OFFSET];
static uint8_t enrolled_key[SHA256_SIZE];
static ExtractorHelper helper;

static void flip_bits(uint8_t *bytes, size_t size, double chance, GRand *random)
{
    for (size_t bit = 0; bit < 8 * size; bit++) {
        bytes[bit / 8] ^= (uint8_t)((g_rand_double(random) < chance) << bit % 8);
    }
}

static bool enrol(const ExtractorCode *code, double ones, GRand *random)
{
    memset(cells, 0, sizeof cells);
    flip_bits(cells, sizeof cells, ones, random);
    flip_bits(offset, sizeof offset, 0.5, random);
    return extractor_enrol(code, cells, offset, &helper, enrolled_key);
}

TEST(golay_mends_every_error_of_three_bits_and_knows_every_one_of_four)
{
    GRand *random = test_random();

    for (uint32_t error = 0; error < BIT(GOLAY_WORD_BITS); error++) {
        if (__builtin_popcount(error) <= 4) {
            const uint32_t sent = golay_encode(g_rand_int(random) % BIT(GOLAY_MESSAGE_BITS));
            uint32_t word = sent ^ error;
            const bool is_mended = golay_correct(&word);

            assert_int_equal(is_mended, __builtin_popcount(error) <= 3);
            assert_int_equal(word, is_mended ? sent : sent ^ error);
        }
    }
}

TEST(every_code_gives_back_the_hash_of_the_cells_and_counts_their_errors)
{
    GRand *random = test_random();

    for (uint32_t size = 9; size <= EXTRACTOR_MOST_OFFSET; size += 3) {
        for (uint32_t repetitions = 1; repetitions <= EXTRACTOR_MOST_REPETITIONS;
             repetitions += 2) {
            const ExtractorCode code = {size, repetitions, false};
            const double noise = repetitions < 5 ? 0.005 : 0.06;
            g_autoptr(GChecksum) hash = g_checksum_new(G_CHECKSUM_SHA256);
            uint8_t key[SHA256_SIZE];

            assert_true(enrol(&code, 0.5, random));
            g_checksum_update(hash, cells, extractor_sketch_size(&code));
            g_checksum_get_digest(hash, key, &(size_t){sizeof key});
            assert_memory_equal(key, enrolled_key, sizeof key);
            flip_bits(cells, sizeof cells, noise, random);
            memset(key, 0, sizeof key);
            assert_between(extractor_reconstruct(&code, cells, &helper, key), 1000 * noise - 30,
                           1000 * noise + 30);
            assert_memory_equal(key, enrolled_key, sizeof key);
        }
    }
}

TEST(codes_that_it_lacks_and_cells_too_biased_are_refused)
{
    static const ExtractorCode lacking[] = {{0, 1, false},  {10, 1, false},  {27, 1, false},
                                            {24, 2, false}, {24, 15, false}, {24, 7, true}};
    GRand *random = test_random();

    for (size_t i = 0; i < G_N_ELEMENTS(lacking); i++) {
        assert_false(enrol(&lacking[i], 0.5, random));
    }
    assert_false(enrol(&(ExtractorCode){24, 5, true}, 0.9, random));
}

/* Two copies of the coded offset cancel, and leave the cells' bias in plain sight. */
TEST(debiasing_hides_the_bias_that_plain_helper_data_shows)
{
    GRand *random = test_random();

    for (uint32_t debiases = 0; debiases < 2; debiases++) {
        const ExtractorCode code = {24, 3, debiases};
        uint8_t both[96];
        uint8_t key[SHA256_SIZE];

        assert_true(enrol(&code, 0.8, random));
        for (size_t i = 0; i < sizeof both; i++) {
            both[i] = helper.sketch[i] ^ helper.sketch[i + 48];
        }
        assert_between(share_of_ones(both, sizeof both), debiases ? 0.45 : 0.26,
                       debiases ? 0.55 : 0.38);
        flip_bits(cells, sizeof cells, 0.05, random);
        extractor_reconstruct(&code, cells, &helper, key);
        assert_memory_equal(key, enrolled_key, sizeof key);
    }
}

TEST(helper_data_that_forces_ties_shows_as_half_the_cells_wrong)
{
    const ExtractorCode code = {24, 5, true};
    uint8_t key[SHA256_SIZE];

    assert_true(enrol(&code, 0.5, test_random()));
    for (size_t i = 0; i < sizeof helper.chosen_pairs; i++) {
        helper.chosen_pairs[i] ^= 0xff;
    }
    assert_between(extractor_reconstruct(&code, cells, &helper, key), 490, 1000);
    memset(helper.chosen_pairs, 0, sizeof helper.chosen_pairs);
    assert_int_equal(extractor_reconstruct(&code, cells, &helper, key), 1000);
}
