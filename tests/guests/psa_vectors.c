/* Published test vectors, on one back end. */
#include "tests/guests/psa_checks.h"

#define X8(hex) hex hex hex hex hex hex hex hex
#define X10(hex) X8(hex) hex hex

/* FIPS 180-4's examples. */
static void check_hashes(void)
{
    static const char longer[] = "abcdbcdecdefdefgefghfghighijhijkijkljklmklmnlmnomnopnopq";
    psa_hash_operation_t operation = PSA_HASH_OPERATION_INIT;
    uint8_t hash[PSA_HASH_MAX_SIZE];
    size_t size = 0;

    CHECK_OK(
        psa_hash_compute(PSA_ALG_SHA_256, (const uint8_t *)"abc", 3, hash, sizeof hash, &size));
    CHECK(spells("ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad", hash, size));
    CHECK_OK(psa_hash_setup(&operation, PSA_ALG_SHA_256));
    CHECK_OK(psa_hash_update(&operation, (const uint8_t *)longer, 5));
    CHECK_OK(psa_hash_update(&operation, (const uint8_t *)longer + 5, sizeof longer - 6));
    CHECK_OK(psa_hash_finish(&operation, hash, sizeof hash, &size));
    CHECK(spells("248d6a61d20638b8e5c026930c3e6039a33ce45964ff2167f6ecedd419db06c1", hash, size));
}

/* RFC 4231, test cases 1 to 5. */
static void check_macs(psa_key_location_t location)
{
    static const char *const cases[][3] = {
        {X10("0b0b"), "4869205468657265",
         "b0344c61d8db38535ca8afceaf0bf12b881dc200c9833da726e9376c2e32cff7"},
        {"4a656665", "7768617420646f2079612077616e7420666f72206e6f7468696e673f",
         "5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843"},
        {X10("aaaa"), X10("dddddddddd"),
         "773ea91e36800e46854db8ebd09181a72959098b3ef8c122d9635514ced565fe"},
        {"0102030405060708090a0b0c0d0e0f10111213141516171819", X10("cdcdcdcdcd"),
         "82558a389a443c0ea4cc819899f2083a85f0faa3e578f8077a2e3ff46729665b"},
        {X10("0c0c"), "546573742057697468205472756e636174696f6e",
         "a3b6167473100ee06e0c796c2955552b"},
    };

    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const Bytes message = unhex(cases[i][1]);
        const psa_algorithm_t alg = i == 4 ? PSA_ALG_TRUNCATED_MAC(HMAC, 16) : HMAC;
        const psa_key_id_t key =
            import(location, PSA_KEY_TYPE_HMAC, SIGNS_AND_VERIFIES, alg, cases[i][0]);
        psa_mac_operation_t operation = PSA_MAC_OPERATION_INIT;
        uint8_t mac[PSA_MAC_MAX_SIZE] = {0};
        size_t size = 0;

        CHECK_OK(psa_mac_compute(key, alg, message.bytes, message.size, mac, sizeof mac, &size));
        CHECK(spells(cases[i][2], mac, size));
        CHECK_OK(psa_mac_verify_setup(&operation, key, alg));
        CHECK_OK(psa_mac_update(&operation, message.bytes, 3));
        CHECK_OK(psa_mac_update(&operation, message.bytes + 3, message.size - 3));
        CHECK_OK(psa_mac_verify_finish(&operation, mac, size));
        CHECK(psa_mac_verify(key, alg, message.bytes, message.size - 1, mac, size) ==
              PSA_ERROR_INVALID_SIGNATURE);
        CHECK_OK(psa_destroy_key(key));
    }
}

#define AES_128 "2b7e151628aed2a6abf7158809cf4f3c"
#define AES_256 "603deb1015ca71be2b73aef0857d77811f352c073b6108d72d9810a30914dff4"
#define IV "000102030405060708090a0b0c0d0e0f"
#define PLAIN "6bc1bee22e409f96e93d7e117393172aae2d8a571e03ac9c9eb76fac45af8e51"

/* In two uneven parts, and in place. */
static void check_encrypting(psa_key_id_t key, psa_algorithm_t alg, const char *iv_hex,
                             const char *wanted)
{
    const Bytes iv = unhex(iv_hex);
    Bytes text = unhex(PLAIN);
    psa_cipher_operation_t operation = PSA_CIPHER_OPERATION_INIT;
    size_t sizes[3] = {0};

    CHECK_OK(psa_cipher_encrypt_setup(&operation, key, alg));
    CHECK_OK(iv.size ? psa_cipher_set_iv(&operation, iv.bytes, iv.size) : PSA_SUCCESS);
    CHECK_OK(psa_cipher_update(&operation, text.bytes, 5, text.bytes, 64, &sizes[0]));
    CHECK_OK(
        psa_cipher_update(&operation, text.bytes + 5, 27, text.bytes + sizes[0], 64, &sizes[1]));
    CHECK_OK(psa_cipher_finish(&operation, text.bytes + 32, 16, &sizes[2]));
    CHECK(spells(wanted, text.bytes, sizes[0] + sizes[1] + sizes[2]));
}

/* SP 800-38A, appendix F. A secure element has only AES-128. */
static void check_ciphers(psa_key_location_t location)
{
    static const struct {
        psa_algorithm_t alg;
        const char *key, *iv, *cipher;
    } cases[] = {
        {PSA_ALG_ECB_NO_PADDING, AES_128, "",
         "3ad77bb40d7a3660a89ecaf32466ef97f5d3d58503b9699de785895a96fdbaaf"},
        {PSA_ALG_CBC_NO_PADDING, AES_128, IV,
         "7649abac8119b246cee98e9b12e9197d5086cb9b507219ee95db113a917678b2"},
        {PSA_ALG_CTR, AES_128, "f0f1f2f3f4f5f6f7f8f9fafbfcfdfeff",
         "874d6191b620e3261bef6864990db6ce9806f66b7970fdff8617187bb9fffdff"},
        {PSA_ALG_CBC_NO_PADDING, AES_256, IV,
         "f58c4c04d6e5f1ba779eabfb5f7bfbd69cfc4e967edb808d679f777bc6702c7d"},
    };

    for (size_t i = 0; i < sizeof cases / sizeof *cases - (location != 0); i++) {
        const psa_key_id_t key =
            import(location, PSA_KEY_TYPE_AES, BOTH_WAYS, cases[i].alg, cases[i].key);
        const Bytes cipher = unhex(cases[i].cipher);
        Bytes text = unhex(cases[i].iv);
        size_t size = 0;

        check_encrypting(key, cases[i].alg, cases[i].iv, cases[i].cipher);
        bytes_copy(text.bytes + text.size, cipher.bytes, cipher.size);
        CHECK_OK(psa_cipher_decrypt(key, cases[i].alg, text.bytes, text.size + cipher.size,
                                    text.bytes, 64, &size));
        CHECK(spells(PLAIN, text.bytes, size));
        CHECK_OK(psa_destroy_key(key));
    }
}

static void check_padding(psa_key_location_t location)
{
    static const uint8_t lengths[] = {0, 7, 14, 15, 16, 17, 32};
    const psa_key_id_t key =
        import(location, PSA_KEY_TYPE_AES, BOTH_WAYS, PSA_ALG_CBC_PKCS7, AES_128);
    const Bytes plain = unhex(PLAIN);

    for (size_t i = 0; i < sizeof lengths; i++) {
        const size_t length = lengths[i];
        Bytes text = plain;
        uint8_t back[48];
        size_t size = 0;

        CHECK_OK(psa_cipher_encrypt(key, PSA_ALG_CBC_PKCS7, text.bytes, length, text.bytes, 64,
                                    &text.size));
        CHECK(text.size == 32 + length / 16 * 16);
        CHECK_OK(psa_cipher_decrypt(key, PSA_ALG_CBC_PKCS7, text.bytes, text.size, back,
                                    sizeof back, &size));
        CHECK(size == length && bytes_equal(back, plain.bytes, size));
        text.bytes[text.size - 17] ^= 0x40;
        CHECK(psa_cipher_decrypt(key, PSA_ALG_CBC_PKCS7, text.bytes, text.size, back, sizeof back,
                                 &size) == PSA_ERROR_INVALID_PADDING);
    }
    CHECK_OK(psa_destroy_key(key));
}

/* RFC 6979, appendix A.2.5. */
#define PRIVATE_KEY "c9afa9d845ba75166b5c215767b1d6934e50c3db36e89b127b8a622b120f6721"
#define PUBLIC_KEY                                                                                 \
    "0460fed4ba255a9d31c961eb74c6356d68c049b8923b61fa6ce669622e60f29fb6"                           \
    "7903fe1008b8bc99a41ae9e95628bc64f2f1b20c2d7e9f5177a3c294d4462299"
#define SIGNATURE                                                                                  \
    "efd48b2aacb6a8fd1140dd9cd45e81d69d2c877b56aaf991c34d0ea84eaf3716"                             \
    "f7cb1c942d657c41d436c7a1b6e29f65f3e900dbb9aff4064dc4ab2f843acda8"
#define SAMPLE (const uint8_t *)"sample"

static void check_deterministic_signing(void)
{
    const psa_algorithm_t alg = PSA_ALG_DETERMINISTIC_ECDSA(PSA_ALG_SHA_256);
    const psa_key_id_t key = import(0, PAIR, PSA_KEY_USAGE_SIGN_MESSAGE, alg, PRIVATE_KEY);
    uint8_t bytes[PSA_EXPORT_PUBLIC_KEY_MAX_SIZE];
    size_t size = 0;

    CHECK_OK(psa_export_public_key(key, bytes, sizeof bytes, &size));
    CHECK(spells(PUBLIC_KEY, bytes, size));
    CHECK_OK(psa_sign_message(key, alg, SAMPLE, 6, bytes, sizeof bytes, &size));
    CHECK(spells(SIGNATURE, bytes, size));
    CHECK_OK(psa_destroy_key(key));
}

/* A random signature has no vector, so every back end must accept it. */
static void check_signatures(psa_key_location_t location)
{
    psa_key_attributes_t attributes = attributes_for(location, PAIR, SIGNS_AND_VERIFIES, ECDSA);
    psa_key_id_t key = import(location, PUBLIC, PSA_KEY_USAGE_VERIFY_MESSAGE, ECDSA, PUBLIC_KEY);
    Bytes signature = unhex(SIGNATURE);
    Bytes second = {0};
    Bytes point = {0};

    CHECK_OK(psa_verify_message(key, ECDSA, SAMPLE, 6, signature.bytes, signature.size));
    CHECK(psa_verify_message(key, ECDSA, SAMPLE, 5, signature.bytes, signature.size) ==
          PSA_ERROR_INVALID_SIGNATURE);
    CHECK_OK(psa_destroy_key(key));
    CHECK_OK(psa_generate_key(&attributes, &key));
    CHECK_OK(psa_sign_message(key, ECDSA, SAMPLE, 6, signature.bytes, 64, &signature.size));
    CHECK_OK(psa_sign_message(key, ECDSA, SAMPLE, 6, second.bytes, 64, &second.size));
    CHECK(!bytes_equal(signature.bytes, second.bytes, 32));
    CHECK_OK(psa_export_public_key(key, point.bytes, sizeof point.bytes, &point.size));
    CHECK_OK(psa_destroy_key(key));
    for (const PsaBackEnd *other = psa_back_ends; other->driver; other++) {
        attributes = attributes_for(other->location, PUBLIC, PSA_KEY_USAGE_VERIFY_MESSAGE, ECDSA);
        CHECK_OK(psa_import_key(&attributes, point.bytes, point.size, &key));
        CHECK_OK(psa_verify_message(key, ECDSA, SAMPLE, 6, signature.bytes, signature.size));
        CHECK_OK(psa_destroy_key(key));
    }
}

void check_vectors(psa_key_location_t location)
{
    if (location == PSA_KEY_LOCATION_LOCAL_STORAGE) {
        check_hashes();
        check_deterministic_signing();
    }
    check_macs(location);
    check_ciphers(location);
    check_padding(location);
    check_signatures(location);
}
