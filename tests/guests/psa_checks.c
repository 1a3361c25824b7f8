/* Exercises the PSA layer, by a letter from the console. It enrols the chip at its first boot. */
#include "tests/guests/psa_checks.h"

enum { FIRST_ID = 100 };

static const PufConfig config = {PUF_PAPER | PUF_AUTHENTICATE, .offset_bytes = 18,
                                 .repetitions = 7};
static uint32_t checks;

void before_startup(void)
{
    puf_init(&config);
}

void check(bool holds, const char *file, uint32_t line)
{
    checks++;
    if (!holds) {
        console_print("failed;");
        console_print(file);
        console_print(":0x");
        console_print_word(line);
        console_print("\n");
    }
}

Bytes unhex(const char *hex)
{
    Bytes result = {0};

    for (size_t i = 0; hex[i]; i++) {
        result.bytes[i / 2] =
            (uint8_t)(result.bytes[i / 2] << 4 | (hex[i] > '9' ? hex[i] - 'a' + 10 : hex[i] - '0'));
        result.size = i / 2 + 1;
    }
    return result;
}

bool spells(const char *hex, const uint8_t *bytes, size_t size)
{
    const Bytes wanted = unhex(hex);

    return size == wanted.size && bytes_equal(bytes, wanted.bytes, size);
}

psa_key_attributes_t attributes_for(psa_key_location_t location, psa_key_type_t type,
                                    psa_key_usage_t usage, psa_algorithm_t alg)
{
    psa_key_attributes_t attributes = PSA_KEY_ATTRIBUTES_INIT;

    psa_set_key_lifetime(&attributes, PSA_KEY_LIFETIME_FROM_PERSISTENCE_AND_LOCATION(
                                          PSA_KEY_PERSISTENCE_VOLATILE, location));
    psa_set_key_type(&attributes, type);
    psa_set_key_bits(&attributes, type == PAIR ? 256 : 0);
    psa_set_key_usage_flags(&attributes, usage);
    psa_set_key_algorithm(&attributes, alg);
    return attributes;
}

psa_key_id_t import(psa_key_location_t location, psa_key_type_t type, psa_key_usage_t usage,
                    psa_algorithm_t alg, const char *hex)
{
    const psa_key_attributes_t attributes = attributes_for(location, type, usage, alg);
    const Bytes key = unhex(hex);
    psa_key_id_t id = PSA_KEY_ID_NULL;

    CHECK_OK(psa_import_key(&attributes, key.bytes, key.size, &id));
    return id;
}

static void show(psa_status_t status, const uint8_t *bytes, size_t size)
{
    if (status) {
        console_print_word((uint32_t)-status);
    } else {
        console_print("ok");
        console_print_bytes(bytes, size);
    }
    console_print(" ");
}

/* The start of its public key, if what it signs verifies. */
static void show_key(psa_status_t status, psa_key_id_t key)
{
    uint8_t bytes[PSA_EXPORT_PUBLIC_KEY_MAX_SIZE] = {0};
    size_t size = 0;

    status = status ? status : psa_sign_message(key, ECDSA, bytes, 0, bytes, sizeof bytes, &size);
    status = status ? status : psa_verify_message(key, ECDSA, bytes, 0, bytes, size);
    status = status ? status : psa_export_public_key(key, bytes, sizeof bytes, &size);
    show(status, bytes + 1, 8);
}

static void run_at_location(char letter, psa_key_location_t location, psa_key_id_t id)
{
    psa_key_attributes_t attributes = attributes_for(location, PAIR, SIGNS_AND_VERIFIES, ECDSA);
    psa_key_id_t key = PSA_KEY_ID_NULL;
    psa_status_t status = PSA_SUCCESS;

    if (letter == 'v') {
        check_vectors(location);
    } else if (letter == 'p') {
        check_protocols(location);
    } else if (letter == 'r') {
        check_rules(location);
    } else if (letter == 'k' || letter == 't') {
        if (letter == 'k') {
            psa_set_key_id(&attributes, id);
        }
        status = psa_generate_key(&attributes, &key);
        show_key(status, key);
    } else if (letter == 'u') {
        show_key(PSA_SUCCESS, id);
    } else if (letter == 'x') {
        show(psa_destroy_key(id), NULL, 0);
    }
}

static void run_command(char letter)
{
    psa_key_attributes_t attributes = attributes_for(0, PAIR, SIGNS_AND_VERIFIES, ECDSA);
    const Bytes secret = unhex("5ec2e75ec2e75ec2e75ec2e75ec2e700");
    uint8_t bytes[16];
    size_t size = 0;
    psa_key_id_t key = PSA_KEY_ID_NULL;
    psa_status_t status = PSA_SUCCESS;

    if (letter == 'd' || letter == 'D') {
        status = psa_derive_device_key(&attributes, letter == 'd' ? "one" : "another", &key);
        show_key(status, key);
        psa_destroy_key(key);
    } else if (letter == 'z') {
        show(psa_reset_store(), NULL, 0);
    } else if (letter == 'n') {
        show(psa_generate_random(bytes, sizeof bytes), bytes, sizeof bytes);
    } else if (letter == 's' || letter == 'S') {
        attributes = attributes_for(0, PSA_KEY_TYPE_AES, PSA_KEY_USAGE_EXPORT, PSA_ALG_NONE);
        psa_set_key_id(&attributes, letter == 's' ? 1 : 2);
        show(psa_import_key(&attributes, secret.bytes, secret.size, &key), NULL, 0);
    } else if (letter == 'e' || letter == 'E') {
        status = psa_export_key(letter == 'e' ? 1 : 2, bytes, sizeof bytes, &size);
        show(status, bytes, 3);
    }
    for (uint32_t i = 0; psa_back_ends[i].driver; i++) {
        if (i == 0 || psa_back_ends[i].location != psa_back_ends[i - 1].location) {
            run_at_location(letter, psa_back_ends[i].location, FIRST_ID + i);
        }
    }
}

int main(void)
{
    console_start();
    if (puf_status.key == PUF_NOT_ENROLLED) {
        CHECK(puf_enrol(&config, NULL));
    }
    psa_puf_start(&config);
    CHECK(psa_generate_random(NULL, 0) == PSA_ERROR_BAD_STATE);
    CHECK_OK(psa_crypto_init());
    console_print("ready\n");
    for (;;) {
        const char letter = console_get();

        checks = 0;
        run_command(letter);
        if (checks) {
            console_print("checks;");
            console_print_word(checks);
        }
        console_print(letter == 'q' ? "done\n" : "\n");
    }
}
