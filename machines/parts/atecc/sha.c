/* SHA: SHA-256 and HMAC over several commands. */
#include "machines/parts/atecc/command.h"

enum { START, UPDATE, END, PUBLIC, HMAC_START, HMAC_END, READ_CONTEXT, WRITE_CONTEXT };
enum { INNER_PAD = 0x36, OUTER_PAD = 0x5c };

static void start_keyed(RunningHash *hash, uint8_t pad)
{
    uint8_t block[SHA256_BLOCK_SIZE];

    memset(block, pad, sizeof block);
    memxor(block, hash->hmac_key, ATECC_BLOCK);
    sha256_init(&hash->context);
    sha256_update(&hash->context, sizeof block, block);
}

static bool start_hmac(Command *command)
{
    RunningHash *hash = &command->ram->hash;
    const uint32_t slot = command->param2;
    const bool is_temp_key = slot == KEY_ID_TEMPKEY;

    if (!need_size(command, 0) ||
        !(is_temp_key ? spend_temp_key(command)
                      : use_symmetric_key(command, slot, has_random_temp_key(command)))) {
        return false;
    }
    if (is_temp_key ? command->ram->temp_key.no_mac
                    : slot_config(command->eeprom, slot) & SLOT_NO_MAC) {
        return refuse(command, "that key may only check MACs (SlotConfig.NoMac)");
    }
    *hash = (RunningHash){.kind = HASH_HMAC};
    memcpy(hash->hmac_key,
           is_temp_key ? command->ram->temp_key.value : atecc_slot(command->eeprom, slot),
           ATECC_BLOCK);
    start_keyed(hash, INNER_PAD);
    return true;
}

static bool need_started(Command *command)
{
    return command->ram->hash.kind != HASH_NONE ||
           refuse(command, "no hash has been started, or sleep has lost it");
}

static bool add_message(Command *command)
{
    if (command->size > SHA256_BLOCK_SIZE) {
        return malformed(command, "it takes up to 64 bytes at a time, not %u", command->size);
    }
    if (!need_size(command, command->param2) || !need_started(command)) {
        return false;
    }
    sha256_update(&command->ram->hash.context, command->size, command->data);
    return true;
}

static bool add_public_key(Command *command)
{
    RunningHash *hash = &command->ram->hash;
    uint8_t point[P256_PAIR_SIZE];

    if (!need_size(command, 0) || !need_started(command) ||
        !read_public_key(command, command->param2, point)) {
        return false;
    }
    hash->has_public_key = true;
    hash->public_slot = (uint8_t)command->param2;
    hash->public_block = hash->context.count;
    sha256_update(&hash->context, sizeof point, point);
    return true;
}

/* X509format may fix at which block of a certificate its public key is, and how many it has. */
static bool fits_certificate_format(const AteccEeprom *eeprom, const RunningHash *hash)
{
    const uint8_t format =
        eeprom->config[CONFIG_X509_FORMAT + (key_config(eeprom, hash->public_slot) >> 14)];

    return hash->has_public_key &&
           (!format || (hash->public_block == (format & 15) && hash->context.count == format >> 4));
}

static bool finish(Command *command)
{
    AteccRam *ram = command->ram;
    RunningHash *hash = &ram->hash;
    const bool is_certificate = fits_certificate_format(command->eeprom, hash);
    uint8_t digest[SHA256_DIGEST_SIZE];

    sha256_digest(&hash->context, sizeof digest, digest);
    if (hash->kind == HASH_HMAC) {
        start_keyed(hash, OUTER_PAD);
        sha256_update(&hash->context, sizeof digest, digest);
        sha256_digest(&hash->context, sizeof digest, digest);
    }
    if (command->mode >> 6 == TARGET_TEMPKEY) {
        load_temp_key(command, digest, sizeof digest, true);
        ram->temp_key.by_public_hash = is_certificate;
        ram->temp_key.key_id = hash->public_slot;
    } else if (command->mode >> 6 == TARGET_DIGEST_BUFFER) {
        memcpy(ram->digest_buffer, digest, sizeof digest);
        ram->has_digest = true;
    }
    *hash = (RunningHash){0};
    return command_reply(command, digest, sizeof digest);
}

/* A context is opaque to the host. Ours is the count of bytes, the state and the unhashed bytes. */
enum { CONTEXT_STATE = 4, CONTEXT_TAIL = CONTEXT_STATE + SHA256_DIGEST_SIZE };

static bool read_context(Command *command)
{
    const struct sha256_ctx *context = &command->ram->hash.context;
    const uint32_t count = (uint32_t)context->count * SHA256_BLOCK_SIZE + context->index;

    if (!need_size(command, 0) || !need_started(command)) {
        return false;
    }
    if (command->ram->hash.kind == HASH_HMAC) {
        return refuse(command, "the context of an HMAC would stand in for its key");
    }
    return command_reply(command, &count, sizeof count) &&
           command_reply(command, context->state, SHA256_DIGEST_SIZE) &&
           command_reply(command, context->block, context->index);
}

static bool write_context(Command *command)
{
    RunningHash *hash = &command->ram->hash;
    uint32_t count = 0;

    memcpy(&count, command->data, MIN(sizeof count, command->size));
    if (command->size != CONTEXT_TAIL + count % SHA256_BLOCK_SIZE) {
        return malformed(command, "the data is not a context that this chip gave out");
    }
    *hash = (RunningHash){.kind = HASH_PLAIN, .context.count = count / SHA256_BLOCK_SIZE};
    memcpy(hash->context.state, command->data + CONTEXT_STATE, SHA256_DIGEST_SIZE);
    sha256_update(&hash->context, count % SHA256_BLOCK_SIZE, command->data + CONTEXT_TAIL);
    return true;
}

bool atecc_sha(Command *command)
{
    switch (command->mode & 7) {
    case START:
        command->ram->hash = (RunningHash){.kind = HASH_PLAIN};
        sha256_init(&command->ram->hash.context);
        return need_size(command, 0);
    case UPDATE:
        return (command->size || malformed(command, "an update takes 1 to 64 bytes")) &&
               add_message(command);
    case END:
        return add_message(command) && finish(command);
    case PUBLIC:
        return add_public_key(command);
    case HMAC_START:
        return start_hmac(command);
    case READ_CONTEXT:
        return read_context(command);
    case WRITE_CONTEXT:
        return write_context(command);
    default:
        return malformed(command, "mode %d is the 508A's; a 608A ends an HMAC with mode %d",
                         HMAC_END, END);
    }
}
