#include "emulator/result/result.h"

#include <string.h>

const char *const trial_status_names[] = {"passed", "failed", "error", "error", NULL};

Records *records_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
}

void records_assign(Records *to, const Records *from)
{
    if (to->len) {
        g_ptr_array_set_size(to, 0);
    }
    for (uint32_t index = 0; index < from->len; index++) {
        for (uint32_t sample = 0; sample < records_count(from, index); sample++) {
            records_add(to, index, value_copy(records_get(from, index, sample)));
        }
    }
}

Records *records_copy(const Records *records)
{
    Records *copy = records_new();

    records_assign(copy, records);
    return copy;
}

void records_add(Records *records, uint32_t index, Value taken)
{
    while (records->len <= index) {
        g_ptr_array_add(records, values_new());
    }
    g_array_append_val(records->pdata[index], taken);
}

uint32_t records_count(const Records *records, uint32_t index)
{
    return index < records->len ? ((const GArray *)records->pdata[index])->len : 0;
}

const Value *records_get(const Records *records, uint32_t index, uint32_t sample)
{
    const uint32_t count = records_count(records, index);

    sample = count == 1 ? 0 : sample;
    return sample < count ? &g_array_index((GArray *)records->pdata[index], Value, sample) : NULL;
}

Failure *failure_new(const char *step, const char *expected, const char *seen, const char *cpu)
{
    Failure *failure = g_new(Failure, 1);

    *failure = (Failure){.step = g_strdup(step),
                         .expected = g_strdup(expected),
                         .seen = g_strdup(seen),
                         .cpu = g_strdup(cpu),
                         .console = g_ptr_array_new(),
                         .stack = g_ptr_array_new()};
    return failure;
}

void failure_clear(Failure *failure)
{
    if (failure->step || failure->expected || failure->seen || failure->cpu || failure->console ||
        failure->stack) {
        fields_clear(failure_fields, failure);
    }
    *failure = (Failure){0};
}

uint32_t lines_in_common(const GPtrArray *a, const GPtrArray *b)
{
    uint32_t count = 0;

    while (count < MIN(a->len, b->len) && strcmp(a->pdata[count], b->pdata[count]) == 0) {
        count++;
    }
    return count;
}

const char *const fault_class_names[] = {"no_effect",    "detected", "crash", "hang",
                                         "wrong_output", "goal",     NULL};

void fault_place_clear(FaultPlace *place)
{
    g_free(place->assembly);
    g_free(place->function);
    g_free(place->source);
    g_free(place->text);
}

static void put_value(GByteArray *message, const Value *value)
{
    put_number(message, value->type);
    put_number(message, value->is_real);
    if (value->data) {
        put_blob(message, value->data);
    } else if (value->is_real) {
        put_bytes(message, &value->real, sizeof value->real);
    } else {
        put_bytes(message, &value->integer, sizeof value->integer);
    }
}

static Value take_value(Reader *reader)
{
    Value value = {.type = (ValueType)(take_number(reader) % VALUE_TYPES)};
    size_t size = 0;
    const uint8_t *bytes = NULL;

    value.is_real = take_number(reader);
    bytes = take_bytes(reader, &size);
    if (value.type >= VALUE_TEXT) {
        value.data = g_bytes_new(bytes, size);
    } else if (value.is_real) {
        memcpy(&value.real, bytes, MIN(size, sizeof value.real));
    } else {
        memcpy(&value.integer, bytes, MIN(size, sizeof value.integer));
    }
    return value;
}

static void put_records(GByteArray *message, G_GNUC_UNUSED const Field *field, const void *value)
{
    const Records *records = *(Records *const *)value;

    put_number(message, records->len);
    for (uint32_t index = 0; index < records->len; index++) {
        put_number(message, records_count(records, index));
        for (uint32_t sample = 0; sample < records_count(records, index); sample++) {
            put_value(message, records_get(records, index, sample));
        }
    }
}

static void take_records(Reader *reader, G_GNUC_UNUSED const Field *field, void *value)
{
    Records *records = *(Records **)value = records_new();
    const uint64_t names = take_number(reader);

    for (uint32_t index = 0; index < names && !reader->failed; index++) {
        for (uint64_t left = take_number(reader); left > 0 && !reader->failed; left--) {
            records_add(records, index, take_value(reader));
        }
    }
}

static void clear_records(G_GNUC_UNUSED const Field *field, void *value)
{
    g_clear_pointer((Records **)value, g_ptr_array_unref);
}

const FieldType field_records = {.put = put_records, .take = take_records, .clear = clear_records};

bool trial_is_failed_golden_run(const TrialResult *result)
{
    return result->failure && g_str_equal(result->failure->step, GOLDEN_RUN);
}

void trial_result_put(GByteArray *message, const TrialResult *result)
{
    result_put(message, trial_result_fields, result);
}

TrialResult *trial_result_check(TrialResult *result, Reader *reader)
{
    reader->failed |= (result->status == TRIAL_PASSED) != (result->failure == NULL);
    if (reader->failed) {
        trial_result_free(result);
        return trial_result_crashed("its result is damaged");
    }
    return result;
}

TrialResult *trial_result_take(Reader *reader)
{
    return trial_result_check(result_take(reader, trial_result_fields), reader);
}

TrialResult *trial_result_crashed(const char *why)
{
    TrialResult *result = result_new(trial_result_fields);

    result->status = TRIAL_CRASHED;
    result->failure = failure_new("", "the trial to finish", why, "unknown");
    return result;
}

void trial_result_free(TrialResult *result)
{
    result_free(trial_result_fields, result);
}
