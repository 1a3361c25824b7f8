/* The three kinds of key slot, and who may use the key in one. */
#include "guest/psa/layer.h"

enum { SINGLE_KEYS, KEY_PAIRS, PROTECTED_KEYS, KINDS };

static const struct {
    uint8_t count, words;
} kinds[KINDS] = {
    [SINGLE_KEYS] = {PSA_SINGLE_KEY_SLOTS, PSA_SINGLE_KEY_WORDS},
    [KEY_PAIRS] = {PSA_KEY_PAIR_SLOTS, PSA_KEY_PAIR_WORDS},
    [PROTECTED_KEYS] = {PSA_PROTECTED_KEY_SLOTS, PSA_PROTECTED_KEY_WORDS},
};

_Static_assert(PSA_SINGLE_KEY_BYTES <= UINT8_MAX, "a key's size is a byte");

static uint32_t psa_slots[PSA_ALL_SLOT_WORDS];

PsaKey *psa_slot(size_t index)
{
    uint32_t *words = psa_slots;

    for (size_t kind = 0; kind < KINDS; kind++) {
        if (index < kinds[kind].count) {
            return (PsaKey *)(words + index * kinds[kind].words);
        }
        index -= kinds[kind].count;
        words += kinds[kind].count * kinds[kind].words;
    }
    return NULL;
}

PsaKey *psa_free_slot(const psa_key_attributes_t *attributes, size_t size)
{
    const size_t kind = !psa_is_local(attributes)                    ? PROTECTED_KEYS
                        : PSA_KEY_TYPE_IS_KEY_PAIR(attributes->type) ? KEY_PAIRS
                                                                     : SINGLE_KEYS;
    size_t first = 0;

    for (size_t earlier = 0; earlier < kind; earlier++) {
        first += kinds[earlier].count;
    }
    for (size_t i = 0; i < kinds[kind].count && PSA_SLOT_WORDS(size) <= kinds[kind].words; i++) {
        if (psa_slot(first + i)->attributes.id == PSA_KEY_ID_NULL) {
            return psa_slot(first + i);
        }
    }
    return NULL;
}

void psa_clear_slot(PsaKey *key)
{
    bytes_wipe(key, offsetof(PsaKey, bytes) + key->size);
}

bool psa_number_is_taken(psa_key_location_t location, uint32_t number)
{
    const PsaKey *key = NULL;

    for (size_t i = 0; (key = psa_slot(i)); i++) {
        if (key->attributes.id && key->number == number &&
            PSA_KEY_LIFETIME_GET_LOCATION(key->attributes.lifetime) == location) {
            return true;
        }
    }
    return false;
}

psa_status_t psa_find_key(psa_key_id_t id, PsaKey **key)
{
    if (!psa_is_started) {
        return PSA_ERROR_BAD_STATE;
    }
    for (size_t i = 0; id && (*key = psa_slot(i)); i++) {
        if ((*key)->attributes.id == id) {
            return PSA_SUCCESS;
        }
    }
    return id && id <= PSA_KEY_ID_USER_MAX && psa_store_status() ? psa_store_status()
                                                                 : PSA_ERROR_INVALID_HANDLE;
}

/* `alg` may be a policy too, and is then covered if all that it allows is. */
static bool covers(psa_algorithm_t policy, psa_algorithm_t alg)
{
    enum { HASH_BITS = 0xff, AT_LEAST = 0x8000 };

    if (PSA_ALG_IS_SIGN(policy) && PSA_ALG_GET_HASH(policy) == PSA_ALG_ANY_HASH) {
        return (alg | HASH_BITS) == policy && alg & HASH_BITS;
    }
    if (PSA_ALG_IS_MAC(policy) && PSA_ALG_FULL_LENGTH_MAC(policy) == PSA_ALG_FULL_LENGTH_MAC(alg)) {
        return policy & AT_LEAST
                   ? PSA_MAC_LENGTH(0, 0, alg) >= PSA_MAC_LENGTH(0, 0, policy)
                   : !(alg & AT_LEAST) && PSA_MAC_LENGTH(0, 0, alg) == PSA_MAC_LENGTH(0, 0, policy);
    }
    return policy == alg;
}

bool psa_narrower_policy(psa_algorithm_t a, psa_algorithm_t b, psa_algorithm_t *both)
{
    *both = covers(a, b) ? b : covers(b, a) ? a : PSA_ALG_NONE;
    return *both || !a || !b;
}

psa_status_t psa_use_key(psa_key_id_t id, psa_key_usage_t usage, psa_algorithm_t alg, PsaKey **key)
{
    const psa_status_t status = psa_find_key(id, key);

    if (status) {
        return status;
    }
    return (*key)->attributes.usage & usage && (!alg || covers((*key)->attributes.alg, alg))
               ? PSA_SUCCESS
               : PSA_ERROR_NOT_PERMITTED;
}
