#include "emulator/client/merge.h"

#include <inttypes.h>
#include <math.h>

#include "emulator/client/point.h"
#include "emulator/client/shard.h"
#include "emulator/util/bytes.h"
#include "emulator/util/error.h"

enum { MISSING_NAMED = 20 };

static ShardReader *shard_at(const Merge *merge, uint64_t index)
{
    return merge->shards->pdata[index];
}

static bool damaged(const ShardReader *shard, GError **error)
{
    return bad_input(error, "%s: damaged, or changed since it was written", shard->path);
}

static bool check_matches(const ShardReader *first, const ShardReader *shard, GError **error)
{
    const char *difference = shard->format != first->format
                                 ? "another version of coldcell"
                                 : inputs_difference(&first->inputs, &shard->inputs);

    if (shard->shards != first->shards) {
        return bad_input(error, "%s is one of %" PRIu64 " shards, but %s is one of %" PRIu64,
                         shard->path, shard->shards, first->path, first->shards);
    }
    return !difference || bad_input(error, "%s does not match %s: it was run with %s", shard->path,
                                    first->path, difference);
}

static int by_shard(const void *a, const void *b)
{
    return compare_numbers((*(ShardReader *const *)a)->shard, (*(ShardReader *const *)b)->shard);
}

static bool check_no_duplicates(const Merge *merge, GError **error)
{
    for (guint i = 1; i < merge->shards->len; i++) {
        const ShardReader *shard = shard_at(merge, i);

        if (shard->shard == shard_at(merge, i - 1)->shard) {
            return bad_input(error, "shard %" PRIu64 "/%" PRIu64 " is given twice: %s and %s",
                             shard->shard, shard->shards, shard_at(merge, i - 1)->path,
                             shard->path);
        }
    }
    return true;
}

static bool check_none_missing(const Merge *merge, GError **error)
{
    const uint64_t shards = shard_at(merge, 0)->shards;
    const uint64_t missing = shards - merge->shards->len;
    g_autoptr(GString) list = g_string_new(NULL);
    uint64_t named = 0;

    for (uint64_t number = 1; named < MIN(missing, MISSING_NAMED); number++) {
        const uint64_t index = number - 1 - named;

        if (index >= merge->shards->len || shard_at(merge, index)->shard != number) {
            g_string_append_printf(list, "%s%" PRIu64 "/%" PRIu64, named++ ? ", " : "", number,
                                   shards);
        }
    }
    if (missing > named) {
        g_string_append_printf(list, " and %" PRIu64 " more", missing - named);
    }
    return missing == 0 || bad_input(error, "shard%s %s %s missing", missing == 1 ? "" : "s",
                                     list->str, missing == 1 ? "is" : "are");
}

/* Gives the first shard's entry. The others have the same, as their inputs match. */
static bool next_of_all(const Merge *merge, Reader *entry, GError **error)
{
    for (guint i = merge->shards->len; i-- > 0;) {
        if (!shard_reader_next(shard_at(merge, i), entry)) {
            return damaged(shard_at(merge, i), error);
        }
    }
    return true;
}

/* A shard may be forged, so whatever reports rely on is checked: here, in point_new and in
 * is_valid_trial. */
static bool take_run(Merge *merge, Reader *entry)
{
    merge->result = shard_at(merge, 0)->format == 1 ? format_1_take_run(entry)
                                                    : result_take(entry, run_result_fields);
    for (guint i = 0; i < merge->result->scenarios->len; i++) {
        ScenarioResult *scenario = merge->result->scenarios->pdata[i];

        scenario_result_attach(scenario, merge->result);
        entry->failed |= !result_is_printable(scenario_result_fields, scenario) ||
                         scenario_result_points(scenario) == 0;
    }
    return !entry->failed;
}

Merge *merge_prepare(const char *const *paths, GError **error)
{
    g_autoptr(Merge) merge = g_new0(Merge, 1);
    Reader entry;

    merge->shards = g_ptr_array_new_with_free_func((GDestroyNotify)shard_reader_free);
    for (; *paths; paths++) {
        ShardReader *shard = shard_reader_open(*paths, error);

        if (!shard) {
            return NULL;
        }
        g_ptr_array_add(merge->shards, shard);
        if (!check_matches(shard_at(merge, 0), shard, error)) {
            return NULL;
        }
    }
    g_ptr_array_sort(merge->shards, by_shard);
    if (!check_no_duplicates(merge, error) || !check_none_missing(merge, error) ||
        !next_of_all(merge, &entry, error)) {
        return NULL;
    }
    return take_run(merge, &entry) || damaged(shard_at(merge, 0), error) ? g_steal_pointer(&merge)
                                                                         : NULL;
}

void merge_free(Merge *merge)
{
    g_clear_pointer(&merge->result, run_result_free);
    g_ptr_array_unref(merge->shards);
    g_free(merge);
}

static bool is_valid_trial(const TrialResult *trial, const PointResult *point)
{
    bool is_valid = trial->records->len <= point->records->len;

    for (uint32_t index = 0; is_valid && index < trial->records->len; index++) {
        const RecordSummary *record = point->records->pdata[index];

        for (uint32_t sample = 0; sample < records_count(trial->records, index); sample++) {
            const Value *value = records_get(trial->records, index, sample);

            is_valid &= value->type == record->type && isfinite(value->real);
        }
    }
    return is_valid && result_is_printable(trial_result_fields, trial);
}

static bool replay_trial(ShardReader *shard, Point *point, uint64_t number,
                         CampaignListener *const *listeners)
{
    TrialResult *trial = NULL;
    Reader entry;

    if (!shard_reader_next(shard, &entry)) {
        return false;
    }
    trial =
        shard->format == 1 ? format_1_take_trial(&entry, point->result) : trial_result_take(&entry);
    entry.failed |= entry.left || trial->number != number || !is_valid_trial(trial, point->result);
    if (!entry.failed) {
        point_add(point, trial, listeners);
    }
    trial_result_free(trial);
    return !entry.failed;
}

static bool replay_point(Merge *merge, Point *point, CampaignListener *const *listeners,
                         GError **error)
{
    CAMPAIGN_NOTIFY(listeners, point_starts, point->result)
    for (uint64_t i = 0; i < point->result->selected; i++) {
        const uint64_t number = point->first_number + i;
        ShardReader *shard = shard_at(merge, (number - 1) % merge->shards->len);

        if (merge->interrupted && *merge->interrupted) {
            return cannot_run(error, "interrupted");
        }
        if (!replay_trial(shard, point, number, listeners)) {
            return damaged(shard, error);
        }
    }
    point_end(point, listeners);
    return true;
}

static bool replay_scenario(Merge *merge, ScenarioResult *scenario,
                            CampaignListener *const *listeners, GError **error)
{
    uint64_t number = 1;

    CAMPAIGN_NOTIFY(listeners, scenario_starts, scenario)
    for (uint64_t index = 0; index < scenario_result_points(scenario); index++) {
        g_autoptr(Point) point = NULL;
        Reader entry;

        if (!next_of_all(merge, &entry, error)) {
            return false;
        }
        point =
            point_new(shard_at(merge, 0)->format == 1 ? format_1_take_point(&entry)
                                                      : result_take(&entry, point_result_fields),
                      scenario, index, number);
        if (!point || entry.failed || !text_is_printable(point->result->machine)) {
            return damaged(shard_at(merge, 0), error);
        }
        if (!replay_point(merge, point, listeners, error)) {
            return false;
        }
        number += point->result->planned;
    }
    CAMPAIGN_NOTIFY(listeners, scenario_ends, scenario)
    return true;
}

bool merge_run(Merge *merge, CampaignListener *const *listeners, GError **error)
{
    CAMPAIGN_NOTIFY(listeners, run_starts, merge->result)
    for (guint i = 0; i < merge->result->scenarios->len; i++) {
        if (!replay_scenario(merge, merge->result->scenarios->pdata[i], listeners, error)) {
            return false;
        }
    }
    for (guint i = 0; i < merge->shards->len; i++) {
        if (shard_reader_next(shard_at(merge, i), &(Reader){0})) {
            return damaged(shard_at(merge, i), error);
        }
    }
    return true;
}
