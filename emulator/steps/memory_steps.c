/* read and write. */
#include <string.h>

#include "emulator/cpu/access.h"
#include "emulator/features/exercise/exercise.h"
#include "emulator/features/target/compile.h"
#include "emulator/scenario/arguments.h"
#include "emulator/util/quantity.h"

/* Both steps start with these keys. */
enum { AT, ASSET, MEMORY, VIA, REFUSED, OWN_KEYS };

typedef enum { REFUSAL_FAILS, REFUSAL_IS_WANTED, REFUSAL_IS_SKIPPED } RefusalRule;

typedef struct {
    const Asset *asset; /* or else: */
    Address at;
    const MemorySpec *memory; /* NULL: the CPU's addresses */
    uint32_t via;             /* an Accessor */
    uint32_t on_refusal;      /* a RefusalRule */
    uint32_t refusal;         /* a variable */
    uint32_t size;
    uint32_t variable;
    GBytes *bytes;
    const Expr *word, *from;
} AccessArguments;

static const char *const ways[] = {[BY_ORACLE] = "oracle",
                                   [BY_DEBUGGER] = "debug",
                                   [BY_SOFTWARE] = "software",
                                   [BY_BUS_PROBE] = "bus",
                                   NULL};

static const char *const rules[] = {"false", "true", "skip", NULL};

#define ACCESS_KEYS                                                                                \
    KEY(AT, "at", "A symbol, an address or symbol+offset"),                                        \
        KEY(ASSET, "asset", "One of the target's assets", .choices = asset_names),                 \
        KEY(MEMORY, "memory", "An external memory, into which `at` is an offset"),                 \
        KEY(VIA, "via", "Who makes the access, which decides what protection applies",             \
            .choices = ways),                                                                      \
        KEY(REFUSED, "refused",                                                                    \
            "Whether the access must be refused; `skip` leaves out the parts that are",            \
            .choices = rules)

static bool parse_way(Plan *plan, const char *name, const Node *step, const Node *via,
                      AccessArguments *access, GError **error)
{
    g_autofree char *way = NULL;

    if (via && !argument_choice(plan, via, ways, "via", &access->via, error)) {
        return false;
    }
    way = g_strconcat("via ", ways[access->via], NULL);
    return exercise_permits(plan, step, name, way, error);
}

static bool parse_place(Plan *plan, const Node *step, const Node **keys, AccessArguments *access,
                        const Symbol **symbol, GError **error)
{
    if (!keys[AT] == !keys[ASSET] || (keys[ASSET] && keys[MEMORY])) {
        return node_error(step, error, "%s",
                          keys[ASSET] ? "'asset' says where it is, so it takes no 'at' or 'memory'"
                                      : "'at' is missing");
    }
    if (keys[MEMORY]) {
        const char *name = plan_text(plan, keys[MEMORY], error);

        access->memory = name ? machine_memory_named(plan->config.machine, name, error) : NULL;
        if (!access->memory) {
            return name && node_blame(keys[MEMORY], error);
        }
    }
    if (keys[REFUSED] &&
        !argument_choice(plan, keys[REFUSED], rules, "answer", &access->on_refusal, error)) {
        return false;
    }
    if (access->on_refusal == REFUSAL_IS_SKIPPED &&
        !scope_declare(plan->variables, "refusal", VALUE_TEXT, &access->refusal, error)) {
        return node_blame(step, error);
    }
    return keys[ASSET] ? argument_asset(plan, keys[ASSET], &access->asset, error)
                       : argument_address(plan, keys[AT], &access->at, symbol, error);
}

static bool check_range(const Plan *plan, const Node *at, const AccessArguments *access,
                        const Symbol *symbol, GError **error)
{
    Access range = {.memory = access->memory,
                    .place = access->at.offset + (symbol ? symbol->address : 0),
                    .size = access->size};

    return access->asset || access_locate(plan->config.machine, &range, error) ||
           node_blame(at, error);
}

enum { SIZE = OWN_KEYS, INTO, READ_KEYS };

static const Field read_keys[] = {
    ACCESS_KEYS,
    KEY(SIZE, "size", "How many bytes"),
    KEY(INTO, "into", "The variable to set"),
    {0},
};

static bool parse_read(Plan *plan, const Node *value, void *arguments, GError **error)
{
    const Node *keys[READ_KEYS] = {0};
    AccessArguments *read = arguments;
    const Symbol *symbol = NULL;

    if (!plan_read(plan, read_keys, value, keys, error) ||
        !parse_way(plan, "read", value, keys[VIA], read, error) ||
        !parse_place(plan, value, keys, read, &symbol, error)) {
        return false;
    }
    if (keys[SIZE]) {
        const char *size = plan_text(plan, keys[SIZE], error);

        if (!size || !parse_size(size, &read->size, error)) {
            return size && node_blame(keys[SIZE], error);
        }
    } else if (read->asset) {
        read->size = read->asset->size;
    } else if (symbol && symbol->size > read->at.offset) {
        read->size = symbol->size - read->at.offset;
    } else {
        return node_error(value, error, "'size' is missing, and no symbol gives it");
    }
    if (!keys[INTO] && read->on_refusal != REFUSAL_IS_WANTED) {
        return node_error(value, error, "'into' is missing");
    }
    return (!keys[INTO] ||
            argument_variable(plan, keys[INTO], VALUE_BYTES, &read->variable, error)) &&
           check_range(plan, keys[AT], read, symbol, error);
}

enum { BYTES = OWN_KEYS, WORD, FROM, WRITE_KEYS };

static const Field write_keys[] = {
    ACCESS_KEYS,
    KEY(BYTES, "bytes", "Bytes in hex"),
    KEY(WORD, "word", "A number"),
    KEY(FROM, "from", "An expression"),
    {0},
};

static bool parse_write(Plan *plan, const Node *value, void *arguments, GError **error)
{
    const Node *keys[WRITE_KEYS] = {0};
    AccessArguments *write = arguments;
    const Symbol *symbol = NULL;

    if (!plan_read(plan, write_keys, value, keys, error) ||
        !parse_way(plan, "write", value, keys[VIA], write, error) ||
        !parse_place(plan, value, keys, write, &symbol, error)) {
        return false;
    }
    if (!!keys[BYTES] + !!keys[WORD] + !!keys[FROM] != 1) {
        return node_error(value, error, "give one of 'bytes', 'word' and 'from'");
    }
    if (keys[BYTES] && !argument_hex(plan, keys[BYTES], &write->bytes, error)) {
        return false;
    }
    write->size = keys[BYTES] ? (uint32_t)g_bytes_get_size(write->bytes) : keys[WORD] ? 4 : 1;
    return (!keys[WORD] ||
            argument_expression(plan, keys[WORD], TAKES_NUMBER | TAKES_HEX, &write->word, error)) &&
           (!keys[FROM] ||
            argument_expression(plan, keys[FROM], TAKES_BYTES | TAKES_HEX, &write->from, error)) &&
           check_range(plan, keys[AT], write, symbol, error);
}

static bool perform_part(Session *session, const AccessArguments *arguments, Access access,
                         uint8_t *bytes)
{
    g_autoptr(GError) error = NULL;
    const char *what = access.writes ? "write" : "read";

    if (access.writes && access.by != BY_ORACLE && arguments->on_refusal != REFUSAL_IS_WANTED &&
        !session_begin_write_attack(session, access.memory, access.place)) {
        return false;
    }
    if (arguments->on_refusal == REFUSAL_IS_SKIPPED) {
        access_what_is_open(&session->system, access, bytes, &error);
    } else {
        system_access(&session->system, access, bytes, &error);
    }
    if (!error) {
        return arguments->on_refusal != REFUSAL_IS_WANTED ||
               session_fail(session,
                            g_strdup_printf("the %s via %s to be refused", what, ways[access.by]),
                            g_strdup("nothing blocks it"));
    }
    if (error->code == ERROR_BAD_INPUT) {
        return session_script_error(session, error);
    }
    /* A board that is off or asleep has not shown that it would refuse. */
    if (arguments->on_refusal == REFUSAL_FAILS || error->code != ERROR_CHECK_FAILED) {
        return session_fail(session, g_strdup_printf("a %s via %s", what, ways[access.by]),
                            g_strdup(error->message));
    }
    if (arguments->on_refusal == REFUSAL_IS_SKIPPED) {
        values_set(session->state.variables, arguments->refusal,
                   value_data(VALUE_TEXT, error->message, strlen(error->message)));
        board_log(session->board, LOG_NOTICE, (LogKey){ways, g_str_hash(error->message)}, NULL,
                  "a %s via %s was refused: %s", what, ways[access.by], error->message);
    }
    return true;
}

static bool perform(Session *session, const AccessArguments *arguments, uint8_t *bytes,
                    uint32_t size, bool writes)
{
    Access access = {arguments->via, arguments->memory, .size = size, .writes = writes};

    if (arguments->on_refusal == REFUSAL_IS_SKIPPED) {
        values_set(session->state.variables, arguments->refusal, value_data(VALUE_TEXT, "", 0));
    }
    if (!arguments->asset) {
        return address_resolve(session, &arguments->at, &access.place) &&
               perform_part(session, arguments, access, bytes);
    }
    if (size > arguments->asset->size) {
        return script_error(session, "%u bytes are more than the asset's %u", size,
                            arguments->asset->size);
    }
    for (uint32_t done = 0; done < size; done += access.size) {
        const AssetPart part = asset_part(arguments->asset, done);

        access.memory = part.memory;
        access.view = arguments->asset->view;
        access.place = part.memory->base + part.offset;
        access.size = MIN(part.size, size - done);
        if (!perform_part(session, arguments, access, bytes + done)) {
            return false;
        }
    }
    return true;
}

static bool run_read(Session *session, const Step *step)
{
    const AccessArguments *read = step->arguments;
    g_autofree uint8_t *bytes = g_malloc0(read->size);

    if (!perform(session, read, bytes, read->size, false)) {
        return false;
    }
    if (read->on_refusal == REFUSAL_IS_WANTED) {
        return true;
    }
    values_set(session->state.variables, read->variable,
               (Value){.type = VALUE_BYTES,
                       .data = g_bytes_new_take(g_steal_pointer(&bytes), read->size)});
    return true;
}

static GBytes *bytes_to_write(Session *session, const AccessArguments *write)
{
    uint32_t word = 0;

    if (write->word) {
        if (!expression_word(session, write->word, &word)) {
            return NULL;
        }
        word = machine_order(session->board->machine, word, sizeof word);
        return g_bytes_new(&word, sizeof word);
    }
    if (write->from) {
        return expression_bytes(session, write->from);
    }
    return g_bytes_ref(write->bytes);
}

static bool run_write(Session *session, const Step *step)
{
    const AccessArguments *write = step->arguments;
    GBytes *source = bytes_to_write(session, write);
    size_t size = 0;
    g_autofree uint8_t *bytes = source ? g_bytes_unref_to_data(source, &size) : NULL;

    return source && (size == 0 || perform(session, step->arguments, bytes, (uint32_t)size, true));
}

const StepType memory_steps[] = {
    {STEP("read", field_own, AccessArguments, "Reads memory into a variable", .fields = read_keys),
     .parse = parse_read, .run = run_read, .needs_power = true},
    {STEP("write", field_own, AccessArguments, "Writes memory", .fields = write_keys),
     .parse = parse_write, .run = run_write, .needs_power = true, .effect = STEP_ACTS},
    {.run = NULL},
};
