#include "emulator/client/merge.h"

#include <inttypes.h>

#include "emulator/client/outline.h"
#include "emulator/client/shard.h"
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
    const char *difference = inputs_difference(&first->inputs, &shard->inputs);

    if (shard->shards != first->shards) {
        return bad_input(error, "%s is one of %" PRIu64 " shards, but %s is one of %" PRIu64,
                         shard->path, shard->shards, first->path, first->shards);
    }
    return !difference || bad_input(error, "%s does not match %s: it was run with %s", shard->path,
                                    first->path, difference);
}

static int by_shard(const void *a, const void *b)
{
    const uint64_t first = (*(ShardReader *const *)a)->shard;
    const uint64_t second = (*(ShardReader *const *)b)->shard;

    return (first > second) - (first < second);
}

static bool check_none_doubled(const Merge *merge, GError **error)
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

/* The first shard speaks for all, as their inputs are the same. */
static bool next_of_all(const Merge *merge, Reader *entry, GError **error)
{
    for (guint i = merge->shards->len; i-- > 0;) {
        if (!shard_reader_next(shard_at(merge, i), entry)) {
            return damaged(shard_at(merge, i), error);
        }
    }
    return true;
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
    if (!check_none_doubled(merge, error) || !check_none_missing(merge, error) ||
        !next_of_all(merge, &entry, error)) {
        return NULL;
    }
    merge->campaign = outline_take_campaign(&entry);
    return merge->campaign || damaged(shard_at(merge, 0), error) ? g_steal_pointer(&merge) : NULL;
}

void merge_free(Merge *merge)
{
    g_clear_pointer(&merge->campaign, campaign_free);
    g_ptr_array_unref(merge->shards);
    g_free(merge);
}

static bool replay_point(Merge *merge, Point *point, Observer *const *observers, GError **error)
{
    const volatile sig_atomic_t *interrupted = merge->campaign->interrupted;

    OBSERVERS_NOTIFY(observers, point_starts, point)
    for (uint64_t number = point->first_number; number < point->first_number + point->count;
         number++) {
        ShardReader *shard = shard_at(merge, (number - 1) % merge->shards->len);
        TrialResult *result = NULL;
        Reader entry;

        if (interrupted && *interrupted) {
            return cannot_run(error, "interrupted");
        }
        result =
            shard_reader_next(shard, &entry) ? outline_take_trial(&entry, point, number) : NULL;
        if (!result) {
            return damaged(shard, error);
        }
        point_add(merge->campaign, point, result);
        OBSERVERS_NOTIFY(observers, trial_ends, point, number, result)
        trial_result_free(result);
    }
    point_judge(merge->campaign, point);
    OBSERVERS_NOTIFY(observers, point_ends, point)
    return true;
}

static bool replay_scenario(Merge *merge, ScenarioRun *run, Observer *const *observers,
                            GError **error)
{
    uint64_t number = 1;

    OBSERVERS_NOTIFY(observers, scenario_starts, run)
    for (uint64_t index = 0; index < run->scenario->points; index++) {
        Point *point = NULL;
        Reader entry;
        bool is_whole = false;

        if (!next_of_all(merge, &entry, error)) {
            return false;
        }
        point = outline_take_point(&entry, merge->campaign, run, index, number);
        if (!point) {
            return damaged(shard_at(merge, 0), error);
        }
        is_whole = replay_point(merge, point, observers, error);
        number += point->plan->trials;
        point_free(point);
        if (!is_whole) {
            return false;
        }
    }
    OBSERVERS_NOTIFY(observers, scenario_ends, run)
    return true;
}

bool merge_run(Merge *merge, Observer *const *observers, GError **error)
{
    for (guint i = 0; i < merge->campaign->runs->len; i++) {
        if (!replay_scenario(merge, merge->campaign->runs->pdata[i], observers, error)) {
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
