/* memguard_dev alone: LHash, what lies in external memory, and the caches against plain memory. */
#include "emulator/util/text.h"
#include "memguard_dev/caches.h"
#include "memguard_dev/signer.h"
#include "tests/support/testing.h"

/* Twice the largest cache, so that lines come and go. */
enum { SPAN = 2 * CACHE_LARGEST };

static const uint8_t key[MEMGUARD_KEY] = "a key for the pad, and the MAC's";

static const char *hex_of(const void *bytes, size_t size)
{
    return scratch(text_hex(bytes, size), g_free);
}

static MemoryPath new_path(MemguardMode mode, uint32_t cache_size)
{
    const MemoryPath path = {
        scratch(g_new0(Caches, 1), g_free),
        {scratch(g_malloc0(MEMGUARD_MEMORY), g_free),
         scratch(g_malloc0((size_t)MEMGUARD_LINES * MEMGUARD_SIGNATURE_SLOT), g_free),
         scratch(g_new0(Signer, 1), g_free)}};

    caches_empty(path.caches, cache_size);
    memguard_start(&path.caches->guard, mode, key);
    return path;
}

TEST(lhash_gives_the_published_digests)
{
    static const struct {
        LhashVariant variant;
        const char *digest;
    } vectors[] = {
        {{80, 96, 16, 16}, "4abdbae1447fc8e45b58"},
        {{96, 96, 16, 16}, "55ec4ffe992a3294f1f79061"},
        {{128, 128, 16, 32}, "38e91ae18f115a0b27796822a90b1c5a"},
        {{128, 128, 8, 8}, "0ad635b48fe3bd84f9587c68b0cadae0"},
        {{96, 128, 32, 32}, "7658dd94308754cb00936250"}, /* the device's, which is not published */
    };
    uint8_t message[32];
    uint8_t digest[LHASH_LONGEST_DIGEST];

    for (size_t i = 0; i < sizeof message; i++) {
        message[i] = (uint8_t)(0xff - i);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(vectors); i++) {
        lhash(vectors[i].variant, message, sizeof message, digest);
        assert_string_equal(hex_of(digest, vectors[i].variant.digest_bits / 8), vectors[i].digest);
    }
}

TEST(a_batch_gives_the_digests_of_its_messages)
{
    static const LhashVariant variants[] = {{96, 128, 32, 32}, {128, 128, 8, 8}, {80, 96, 16, 16}};
    GRand *random = test_random();
    uint8_t messages[LHASH_BATCH * LHASH_BATCH];
    uint8_t digests[LHASH_BATCH * LHASH_LONGEST_DIGEST];
    uint8_t alone[LHASH_LONGEST_DIGEST];

    for (size_t i = 0; i < sizeof messages; i++) {
        messages[i] = (uint8_t)g_rand_int(random);
    }
    for (size_t count = 1; count <= LHASH_BATCH; count++) {
        const LhashVariant variant = variants[count % 3];
        const size_t size = count * 7 % LHASH_BATCH;

        lhash_many(variant, &(LhashBatch){messages, size, count, digests});
        for (size_t i = 0; i < count; i++) {
            lhash(variant, messages + i * size, size, alone);
            assert_memory_equal(digests + i * variant.digest_bits / 8, alone,
                                variant.digest_bits / 8);
        }
    }
}

TEST(the_papers_mode_stores_what_its_docs_say)
{
    const MemoryPath path = new_path(MEMGUARD_PAPER, CACHE_SMALLEST);
    const MemguardLine line = {"sixteen bytes..."};
    uint8_t pad[MEMGUARD_LINE] = {[6] = 0x12, [7] = 0x30, [15] = 3};
    uint8_t digest[LHASH_LONGEST_DIGEST];
    struct aes128_ctx aes;

    for (uint32_t writes = 0; writes < 256 + 3; writes++) {
        memguard_write(&path.caches->guard, &path.memory, 0x1230, &line);
    }
    memguard_settle(&path.memory);
    aes128_set_encrypt_key(&aes, key);
    aes128_encrypt(&aes, sizeof pad, pad, pad);
    lhash(memguard_lhash, (const uint8_t *)"\0\0\x12\x30\3sixteen bytes...", 21, digest);
    for (uint32_t i = 0; i < MEMGUARD_LINE; i++) {
        assert_int_equal(path.memory.lines[0x1230 + i], line.bytes[i] ^ pad[i]);
    }
    for (uint32_t i = 0; i < 4; i++) {
        assert_int_equal(path.memory.signatures[0x1230 / 2 + i],
                         digest[i] ^ digest[4 + i] ^ digest[8 + i] ^ pad[i]);
    }
}

TEST(a_line_that_was_never_written_is_its_cells_or_when_hardened_zeros)
{
    for (MemguardMode mode = 0; mode < MEMGUARD_MODES; mode++) {
        const MemoryPath path = new_path(mode, CACHE_SMALLEST);
        MemguardLine line;

        path.memory.lines[32] = 0x5a;
        assert_true(memguard_read(&path.caches->guard, &path.memory, 32, &line));
        assert_int_equal(line.bytes[0], mode == MEMGUARD_HARDENED ? 0 : 0x5a);
    }
}

static void flush(const MemoryPath *path, uint32_t address)
{
    caches_write_back(path, address);
    cache_invalidate(&path->caches->data, address);
}

/* One random thing that a program might do. `plain` is what memory with no cache would hold. */
static void act(const MemoryPath *path, uint8_t *plain, GRand *random)
{
    const uint32_t roll = g_rand_int(random) % 100;
    const uint32_t size = 1U << g_rand_int(random) % 3;
    /* One line is written often enough for its stamp to wrap. */
    const uint32_t address = g_rand_int(random) % (roll % 4 ? SPAN : MEMGUARD_LINE) / size * size;
    const CacheAccess access = {g_rand_boolean(random) ? CACHE_STORE : CACHE_LOAD, address, size,
                                .is_cached = roll >= 10};
    uint32_t value = g_rand_int(random);

    if (roll < 20) {
        flush(path, address);
    } else if (roll < 30) {
        caches_write_back(path, address);
    } else if (roll == 30) {
        memguard_settle(&path->memory);
    }
    if (roll == 31) {
        caches_poke(path, address, (uint8_t *)&value, size);
        memcpy(plain + address, &value, size);
        return;
    }
    assert_true(caches_access(path, access, (uint8_t *)&value));
    if (access.use == CACHE_STORE) {
        memcpy(plain + address, &value, size);
    }
    assert_memory_equal(plain + address, &value, size);
}

TEST(random_use_reads_back_what_plain_memory_would_with_no_false_alarm)
{
    GRand *random = test_random();

    for (uint32_t size = CACHE_SMALLEST; size <= CACHE_LARGEST; size *= 2) {
        for (MemguardMode mode = 0; mode < MEMGUARD_MODES; mode++) {
            const MemoryPath path = new_path(mode, size);
            uint8_t plain[SPAN] = {0};
            uint8_t seen[SPAN];

            for (uint32_t i = 0; i < 40000; i++) {
                act(&path, plain, random);
            }
            caches_peek(&path, 0, seen, SPAN);
            assert_memory_equal(seen, plain, SPAN);
            assert_true(mode == MEMGUARD_OFF || path.caches->guard.writes[0] > 256);
            for (uint32_t address = 0; address < size; address += MEMGUARD_LINE) {
                flush(&path, address);
            }
            assert_int_equal(memcmp(path.memory.lines, plain, SPAN) == 0, mode == MEMGUARD_OFF);
        }
    }
}

typedef struct {
    MemguardLine line;
    uint8_t signature[MEMGUARD_SIGNATURE_SLOT];
} Stored;

static Stored take(const MemoryPath *path, uint32_t address)
{
    Stored stored;

    memcpy(&stored.line, path->memory.lines + address, MEMGUARD_LINE);
    memcpy(stored.signature, memguard_slot(&path->memory, address), sizeof stored.signature);
    return stored;
}

static void put(const MemoryPath *path, uint32_t address, const Stored *stored)
{
    memcpy(path->memory.lines + address, &stored->line, MEMGUARD_LINE);
    memcpy(memguard_slot(&path->memory, address), stored->signature, sizeof stored->signature);
}

/* A flipped bit, noise, another line, or this one as it was up to 512 write-backs ago. */
static Stored forgery(const MemoryPath *path, uint32_t address, GRand *random)
{
    static const uint32_t ages[] = {1, 2, 255, 256, 512};
    const uint32_t kind = g_rand_int(random) % 4;
    const uint32_t other = MEMGUARD_LINE * (1 + g_rand_int(random) % (SPAN / MEMGUARD_LINE - 1));
    Stored stored = take(path, kind == 0 ? (address + other) % SPAN : address);
    uint8_t *bytes = (uint8_t *)&stored;
    uint8_t byte = 0;

    bytes[g_rand_int(random) % sizeof stored] ^=
        (uint8_t)(kind == 1 ? 1U << g_rand_int(random) % 8 : 0);
    for (size_t i = 0; kind == 2 && i < sizeof stored; i++) {
        bytes[i] = (uint8_t)g_rand_int(random);
    }
    caches_peek(path, address, &byte, 1);
    for (uint32_t age = kind == 3 ? ages[g_rand_int(random) % 5] : 0; age > 0; age--) {
        caches_poke(path, address, &byte, 1);
    }
    return stored;
}

TEST(the_hardened_mode_catches_every_change_and_lets_nothing_of_it_in)
{
    GRand *random = test_random();

    for (uint32_t size = CACHE_SMALLEST; size <= CACHE_LARGEST; size *= 2) {
        const MemoryPath path = new_path(MEMGUARD_HARDENED, size);
        uint8_t plain[SPAN] = {0};

        caches_poke(&path, 0, plain, SPAN);
        for (uint32_t attack = 0; attack < 2500; attack++) {
            const uint32_t address = line_address(g_rand_int(random) % SPAN);
            const CacheAccess access = {attack % 3, address, 4, g_rand_boolean(random), false};
            uint32_t value = 0x12345678;
            Stored forged;
            Stored genuine;

            for (uint32_t i = 0; i < 10; i++) {
                act(&path, plain, random);
            }
            flush(&path, address);
            forged = forgery(&path, address, random);
            genuine = take(&path, address);
            put(&path, address, &forged);
            assert_false(caches_access(&path, access, (uint8_t *)&value));
            assert_int_equal(value, 0x12345678);
            put(&path, address, &genuine);
        }
    }
}

TEST(a_change_is_caught_while_its_signature_is_put_off)
{
    const MemoryPath path = new_path(MEMGUARD_PAPER, CACHE_SMALLEST);
    MemguardLine line = {{1}};

    memguard_write(&path.caches->guard, &path.memory, 64, &line);
    path.memory.lines[64] ^= 2;
    assert_false(memguard_read(&path.caches->guard, &path.memory, 64, &line));
    assert_int_equal(line.bytes[0], 3);
    path.memory.lines[64] ^= 2;
    assert_true(memguard_read(&path.caches->guard, &path.memory, 64, &line));
}

TEST(a_miss_costs_more_with_each_mode_and_a_hit_nothing)
{
    const MemguardCounters hits = {.instructions = 100, .read_hits = 30};
    const MemguardCounters misses = {.instructions = 100, .read_misses = 10, .write_backs = 1};

    assert_int_equal(memguard_cycles(&hits, MEMGUARD_HARDENED).plain, 130);
    assert_int_equal(memguard_cycles(&hits, MEMGUARD_HARDENED).for_data, 0);
    assert_int_equal(memguard_cycles(&misses, MEMGUARD_OFF).for_data, 0);
    assert_int_equal(memguard_cycles(&misses, MEMGUARD_PAPER).for_data, 10 * 5 + 13);
    assert_int_equal(memguard_cycles(&misses, MEMGUARD_HARDENED).for_data, 10 * 16 + 18);
}
