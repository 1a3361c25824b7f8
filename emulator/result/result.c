#include "emulator/result/result.h"

#include <string.h>

Records *records_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
}

Records *records_copy(const Records *records)
{
    Records *copy = records_new();

    for (uint32_t index = 0; index < records->len; index++) {
        for (uint32_t sample = 0; sample < records_count(records, index); sample++) {
            records_add(copy, index, value_copy(records_get(records, index, sample)));
        }
    }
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

void failure_clear(Failure *failure)
{
    g_free(failure->step);
    g_free(failure->expected);
    g_free(failure->seen);
    g_free(failure->cpu);
    g_clear_pointer(&failure->console, g_ptr_array_unref);
    *failure = (Failure){0};
}

const char *const fault_class_names[] = {"no_effect",    "detected", "crash", "hang",
                                         "wrong_output", "goal",     NULL};

void fault_place_clear(FaultPlace *place)
{
    g_free(place->function);
    g_free(place->source);
    g_free(place->text);
}

static void put_fault(GByteArray *message, const FaultResult *fault)
{
    put_number(message, fault->class);
    put_text(message, fault->what);
    put_number(message, fault->place.address);
    put_number(message, fault->place.size);
    put_number(message, fault->place.code);
    put_text(message, fault->place.function);
    put_text(message, fault->place.source);
    put_text(message, fault->place.text);
    put_number(message, fault->stands_for);
    put_number(message, fault->sampled_from);
    put_number(message, fault->golden_lines);
}

static FaultResult *take_fault(Reader *reader)
{
    FaultResult *fault = g_new0(FaultResult, 1);

    fault->class = (FaultClass)(take_number(reader) % FAULT_CLASSES);
    fault->what = take_text(reader);
    fault->place.address = (uint32_t)take_number(reader);
    fault->place.size = (uint32_t)(take_number(reader) % (sizeof fault->place.code + 1));
    fault->place.code = (uint32_t)take_number(reader);
    fault->place.function = take_text(reader);
    fault->place.source = take_text(reader);
    fault->place.text = take_text(reader);
    fault->stands_for = take_number(reader);
    fault->sampled_from = take_number(reader);
    fault->golden_lines = (uint32_t)take_number(reader);
    return fault;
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

bool trial_is_failed_golden_run(const TrialResult *result)
{
    return result->status != TRIAL_PASSED && g_str_equal(result->failure.step, GOLDEN_RUN);
}

void trial_result_put(GByteArray *message, const TrialResult *result)
{
    put_number(message, result->status);
    put_number(message, result->instructions);
    put_number(message, result->boots);
    put_number(message, result->time);
    put_number(message, result->records->len);
    for (uint32_t index = 0; index < result->records->len; index++) {
        put_number(message, records_count(result->records, index));
        for (uint32_t sample = 0; sample < records_count(result->records, index); sample++) {
            put_value(message, records_get(result->records, index, sample));
        }
    }
    put_texts(message, result->log);
    if (result->status != TRIAL_PASSED) {
        put_number(message, result->failure.line);
        put_text(message, result->failure.step);
        put_text(message, result->failure.expected);
        put_text(message, result->failure.seen);
        put_text(message, result->failure.cpu);
        put_texts(message, result->failure.console);
    }
    put_number(message, result->fault != NULL);
    if (result->fault) {
        put_fault(message, result->fault);
    }
}

static TrialResult *trial_result_new(TrialStatus status)
{
    TrialResult *result = g_new0(TrialResult, 1);

    result->status = status;
    result->records = records_new();
    result->log = g_ptr_array_new_with_free_func(g_free);
    result->failure.console = g_ptr_array_new_with_free_func(g_free);
    return result;
}

TrialResult *trial_result_take(Reader *reader)
{
    TrialResult *result = trial_result_new((TrialStatus)(take_number(reader) % TRIAL_CRASHED));
    uint64_t names = 0;

    result->instructions = take_number(reader);
    result->boots = take_number(reader);
    result->time = take_number(reader);
    names = take_number(reader);
    for (uint32_t index = 0; index < names && !reader->failed; index++) {
        for (uint64_t left = take_number(reader); left > 0 && !reader->failed; left--) {
            records_add(result->records, index, take_value(reader));
        }
    }
    take_texts(reader, result->log);
    if (result->status != TRIAL_PASSED) {
        result->failure.line = (uint32_t)take_number(reader);
        result->failure.step = take_text(reader);
        result->failure.expected = take_text(reader);
        result->failure.seen = take_text(reader);
        result->failure.cpu = take_text(reader);
        take_texts(reader, result->failure.console);
    }
    result->fault = take_number(reader) ? take_fault(reader) : NULL;
    return result;
}

TrialResult *trial_result_crashed(const char *why)
{
    TrialResult *result = trial_result_new(TRIAL_CRASHED);

    result->failure.step = g_strdup("");
    result->failure.expected = g_strdup("the trial to finish");
    result->failure.seen = g_strdup(why);
    result->failure.cpu = g_strdup("unknown");
    return result;
}

void trial_result_free(TrialResult *result)
{
    g_ptr_array_unref(result->records);
    g_ptr_array_unref(result->log);
    failure_clear(&result->failure);
    if (result->fault) {
        fault_place_clear(&result->fault->place);
        g_free(result->fault->what);
        g_free(result->fault);
    }
    g_free(result);
}
