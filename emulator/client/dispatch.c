/* Spreading trials over workers in batches, and putting their results back in order. */
#include <errno.h>
#include <poll.h>
#include <sys/eventfd.h>

#include "emulator/client/checkpoint.h"
#include "emulator/client/parcel.h"
#include "emulator/client/point.h"
#include "emulator/util/error.h"

/* A worker idles between batches, so those of short trials grow until they take a while. Its socket
 * holds a few thousand results, and must then be emptied more often. */
enum { DEFAULT_BATCH = 64, LARGEST_BATCH = 16384, BATCH_US = 20000, BATCHES_AHEAD_PER_JOB = 4 };
enum { POLL_MS = 10, FAST_POLL_MS = 1, FLUSH_US = 100000 };

typedef struct {
    Point *point;
    uint64_t start, count; /* among the point's selected trials */
    uint64_t received, delivered;
    bool has_begun;
    bool is_resumed;  /* its results come from the checkpoint */
    bool goes_singly; /* since a worker has died with results that it had not sent */
    GQueue parcels;
} Batch;

typedef struct {
    Link *link;
    const ScenarioRun *loaded; /* the scenario that the worker has been sent */
    Batch *batch;
    uint32_t replies_due;
    int64_t assigned_us;
} Job;

typedef struct {
    Campaign *campaign;
    CampaignListener *const *listeners;
    Job *jobs;
    uint32_t job_count;
    GQueue batches; /* in order; the last of a point's owns the point */

    ScenarioRun *run;
    uint64_t run_index, points;
    Point *point; /* being split into batches */
    uint64_t point_assigned, next_index, next_number;
    uint64_t batch_size;
    int64_t flushed_us;
} Dispatch;

static TrialId trial_of(const Dispatch *dispatch, const Batch *batch, uint64_t place)
{
    const Point *point = batch->point;

    return (TrialId){dispatch->run_index,
                     point->first_number + point->first + (batch->start + place) * point->stride};
}

static bool is_last_of_point(const Batch *batch)
{
    return batch->start + batch->count == batch->point->result->selected;
}

static void batch_free(void *data)
{
    Batch *batch = data;

    g_queue_clear_full(&batch->parcels, (GDestroyNotify)parcel_free);
    if (is_last_of_point(batch)) {
        point_free(batch->point);
    }
    g_free(batch);
}

/* Leaves `point` NULL once the sweep is done. */
static bool next_point(Dispatch *dispatch, GError **error)
{
    while (!dispatch->point && dispatch->next_index < dispatch->points) {
        dispatch->point = point_plan(dispatch->campaign, dispatch->run, dispatch->next_index++,
                                     dispatch->next_number, error);
        if (!dispatch->point) {
            return false;
        }
        dispatch->point_assigned = 0;
        dispatch->batch_size = DEFAULT_BATCH;
        dispatch->next_number += dispatch->point->result->planned;
        if (dispatch->campaign->selection.trial && dispatch->point->result->selected == 0) {
            g_clear_pointer(&dispatch->point, point_free);
        }
    }
    return true;
}

/* Shortens the batch to trials that the checkpoint has all of, or none of. */
static void resume_batch(const Dispatch *dispatch, Batch *batch)
{
    Checkpoint *checkpoint = dispatch->campaign->checkpoint;

    batch->is_resumed = checkpoint_has(checkpoint, trial_of(dispatch, batch, 0));
    for (uint64_t place = 0; place < batch->count; place++) {
        const TrialId trial = trial_of(dispatch, batch, place);

        if (checkpoint_has(checkpoint, trial) != batch->is_resumed) {
            batch->count = place;
        } else if (batch->is_resumed) {
            g_queue_push_tail(&batch->parcels, parcel_of(checkpoint_take(checkpoint, trial)));
        }
    }
}

static Batch *next_batch(Dispatch *dispatch)
{
    const uint64_t share =
        dispatch->run->result->selected / ((uint64_t)dispatch->job_count * BATCHES_AHEAD_PER_JOB);
    Batch *batch = g_new0(Batch, 1);

    batch->point = dispatch->point;
    batch->start = dispatch->point_assigned;
    batch->count = MIN(CLAMP(share, 1, dispatch->batch_size),
                       dispatch->point->result->selected - batch->start);
    if (dispatch->campaign->checkpoint) {
        resume_batch(dispatch, batch);
    }
    dispatch->point_assigned += batch->count;
    dispatch->point = is_last_of_point(batch) ? NULL : dispatch->point;
    g_queue_push_tail(&dispatch->batches, batch);
    return batch;
}

static void add_parcel(Job *job, Parcel *parcel)
{
    g_queue_push_tail(&job->batch->parcels, parcel);
    job->batch->received += parcel->left;
    if (job->batch->received == job->batch->count) {
        job->batch = NULL;
    }
}

static void add_reply(Job *job, ReplyKind kind, Reader *reply)
{
    if (kind == REPLY_TRIAL && job->batch) {
        add_parcel(job, parcel_take(reply, job->batch->count - job->batch->received));
    }
}

/* Asks for what is left of the batch. */
static bool assign(Dispatch *dispatch, Job *job, Batch *batch, GError **error)
{
    const Point *point = batch->point;
    TrialDriver *driver = dispatch->campaign->driver;
    const Message trials = {
        .trials = {point->result->index,
                   point->first + (batch->start + batch->received) * point->stride,
                   batch->goes_singly ? 1 : batch->count - batch->received, point->stride}};

    if (!job->link || job->link->cause_of_death || !link_can_run(job->link, point->config)) {
        g_clear_pointer(&job->link, link_free);
        *job = (Job){.link = link_start(point->config, dispatch->campaign->parts, error)};
        if (!job->link) {
            return false;
        }
        if (dispatch->campaign->recorder &&
            !link_record(job->link, dispatch->campaign->recorder, error)) {
            return false;
        }
    }
    if (job->loaded != dispatch->run) {
        const Message scenario = campaign_scenario_request(dispatch->campaign, dispatch->run);

        job->loaded = dispatch->run;
        if (!driver) {
            job->replies_due++;
            link_send(job->link, REQUEST_SCENARIO, &scenario);
        } else if (!link_ask(job->link, REQUEST_SCENARIO, &scenario, NULL, error)) {
            return false;
        }
    }
    job->batch = batch;
    if (driver) {
        TrialResult *result = driver->run(driver, job->link, &trials, error);

        if (result) {
            add_parcel(job, parcel_of(result));
        }
        return result != NULL;
    }
    job->assigned_us = g_get_monotonic_time();
    job->replies_due++;
    link_send(job->link, REQUEST_TRIALS, &trials);
    return true;
}

static bool feed_idle_jobs(Dispatch *dispatch, GError **error)
{
    for (Job *job = dispatch->jobs; job < dispatch->jobs + dispatch->job_count; job++) {
        if (!job->replies_due && job->batch && !assign(dispatch, job, job->batch, error)) {
            return false;
        }
        while (!job->replies_due &&
               dispatch->batches.length < dispatch->job_count * BATCHES_AHEAD_PER_JOB) {
            Batch *batch = NULL;

            if (!next_point(dispatch, error)) {
                return false;
            }
            if (!dispatch->point) {
                return true;
            }
            batch = next_batch(dispatch);
            if (batch->count && !batch->is_resumed && !assign(dispatch, job, batch, error)) {
                return false;
            }
        }
    }
    return true;
}

static void resize_batches(Dispatch *dispatch, const Job *job, const Batch *batch)
{
    const uint64_t took_us = (uint64_t)(g_get_monotonic_time() - job->assigned_us) + 1;

    dispatch->batch_size = CLAMP(batch->count * BATCH_US / took_us, DEFAULT_BATCH, LARGEST_BATCH);
}

static bool receive(Dispatch *dispatch, Job *job, GError **error)
{
    ReplyKind kind = REPLY_DONE;
    Reader reply;

    if (link_receive(job->link, &kind, &reply, error)) {
        const Batch *batch = job->batch;

        add_reply(job, kind, &reply);
        if (batch && !job->batch && batch->point == dispatch->point) {
            resize_batches(dispatch, job, batch);
        }
        job->replies_due -= kind == REPLY_DONE;
        return true;
    }
    if (!job->link->cause_of_death) {
        return false;
    }
    /* The trial that it was on is an error, and a new worker takes the rest. Which trial that was
     * has yet to be found if results are sent together, as those with faults are. */
    g_clear_error(error);
    job->replies_due = 0;
    if (job->batch && !job->batch->goes_singly &&
        dispatch->run->fault_trials[job->batch->point->result->index]) {
        job->batch->goes_singly = true;
    } else if (job->batch) {
        add_parcel(job, parcel_of(trial_result_crashed(job->link->cause_of_death)));
    }
    return !job->batch || assign(dispatch, job, job->batch, error);
}

static bool has_sent(const Job *job)
{
    return message_is_waiting(job->link->socket, &job->link->inbox);
}

/* A worker that has signalled is idle, and has sent all. Of another, take no more than a batch has,
 * so that one which never stops sending cannot hold up the rest. */
static bool take_replies(Dispatch *dispatch, Job *job, bool is_done, GError **error)
{
    for (uint32_t taken = 0;
         job->replies_due && (is_done || taken <= LARGEST_BATCH) && has_sent(job); taken++) {
        if (!receive(dispatch, job, error)) {
            return false;
        }
    }
    return true;
}

static bool wait_for_workers(Dispatch *dispatch, GError **error)
{
    g_autofree struct pollfd *waits = g_new0(struct pollfd, dispatch->job_count);
    const volatile sig_atomic_t *interrupted = dispatch->campaign->interrupted;
    const bool streams = dispatch->campaign->recorder != NULL;
    bool any_is_busy = false;
    int ready = 0;

    for (uint32_t i = 0; i < dispatch->job_count; i++) {
        const Job *job = &dispatch->jobs[i];

        waits[i] = (struct pollfd){.fd = -1, .events = POLLIN};
        if (job->replies_due) {
            waits[i].fd = streams ? job->link->socket : job->link->eventfd;
            any_is_busy = true;
        }
    }
    ready = any_is_busy
                ? poll(waits, dispatch->job_count,
                       dispatch->batch_size > UINT64_C(4) * DEFAULT_BATCH ? FAST_POLL_MS : POLL_MS)
                : 0;
    if (ready < 0 && errno != EINTR) {
        return cannot_run(error, "waiting for workers: %s", g_strerror(errno));
    }
    if (interrupted && *interrupted) {
        return cannot_run(error, "interrupted");
    }
    for (uint32_t i = 0; i < dispatch->job_count; i++) {
        Job *job = &dispatch->jobs[i];
        const bool is_done =
            job->replies_due && eventfd_read(job->link->eventfd, &(eventfd_t){0}) == 0;

        if (!take_replies(dispatch, job, is_done, error)) {
            return false;
        }
    }
    return true;
}

static void deliver_trial(Dispatch *dispatch, Batch *batch, const TrialResult *result)
{
    const TrialId trial = trial_of(dispatch, batch, batch->delivered++);
    TrialResult numbered = *result;

    if (dispatch->campaign->checkpoint && !batch->is_resumed) {
        checkpoint_add(dispatch->campaign->checkpoint, trial, result, true);
    }
    numbered.number = trial.number;
    point_add(batch->point, &numbered, dispatch->listeners);
    if (!result->failure) { /* the requirement may have given it one */
        result_free(failure_fields, numbered.failure);
    }
}

/* True once the whole batch has gone to the listeners. */
static bool deliver(Dispatch *dispatch, Batch *batch)
{
    Point *point = batch->point;

    if (batch->start == 0 && !batch->has_begun) {
        CAMPAIGN_NOTIFY(dispatch->listeners, point_starts, point->result)
    }
    batch->has_begun = true;
    while (batch->parcels.length > 0) {
        Parcel *parcel = g_queue_pop_head(&batch->parcels);

        while (parcel->left) {
            deliver_trial(dispatch, batch, parcel_next(parcel));
        }
        parcel_free(parcel);
    }
    if (batch->delivered == batch->count && is_last_of_point(batch)) {
        point_end(point, dispatch->listeners);
    }
    return batch->delivered == batch->count;
}

/* Those still on their way from a worker, or waiting for an earlier trial to end. */
static void keep_undelivered(Dispatch *dispatch)
{
    for (Job *job = dispatch->jobs; job < dispatch->jobs + dispatch->job_count; job++) {
        ReplyKind kind = REPLY_DONE;
        Reader reply;

        while (job->batch && has_sent(job) && link_receive(job->link, &kind, &reply, NULL)) {
            add_reply(job, kind, &reply);
        }
    }
    for (const GList *each = dispatch->batches.head; each; each = each->next) {
        const Batch *batch = each->data;
        uint64_t place = batch->delivered;

        for (const GList *link = batch->is_resumed ? NULL : batch->parcels.head; link;
             link = link->next) {
            for (Parcel *parcel = link->data; parcel->left;) {
                checkpoint_add(dispatch->campaign->checkpoint, trial_of(dispatch, batch, place++),
                               parcel_next(parcel), false);
            }
        }
    }
}

/* Often enough that a client which is killed outright loses little. */
static bool flush_periodically(Dispatch *dispatch, GError **error)
{
    const int64_t now = g_get_monotonic_time();

    if (!dispatch->campaign->checkpoint || now - dispatch->flushed_us < FLUSH_US) {
        return true;
    }
    dispatch->flushed_us = now;
    return checkpoint_flush(dispatch->campaign->checkpoint, error);
}

static bool run_scenario(Dispatch *dispatch, ScenarioRun *run, GError **error)
{
    dispatch->run = run;
    dispatch->points = scenario_result_points(run->result);
    dispatch->next_index = 0;
    dispatch->next_number = 1;
    CAMPAIGN_NOTIFY(dispatch->listeners, scenario_starts, run->result)
    while (dispatch->batches.length || dispatch->point || dispatch->next_index < dispatch->points) {
        if (!feed_idle_jobs(dispatch, error) || !flush_periodically(dispatch, error) ||
            !wait_for_workers(dispatch, error)) {
            return false;
        }
        CAMPAIGN_NOTIFY(dispatch->listeners, run_waits, dispatch->campaign->result)
        while (dispatch->batches.length &&
               deliver(dispatch, g_queue_peek_head(&dispatch->batches))) {
            batch_free(g_queue_pop_head(&dispatch->batches));
        }
    }
    CAMPAIGN_NOTIFY(dispatch->listeners, scenario_ends, run->result)
    return true;
}

bool campaign_run(Campaign *campaign, uint32_t jobs, CampaignListener *const *listeners,
                  GError **error)
{
    Dispatch dispatch = {.campaign = campaign, .listeners = listeners};
    bool ok = true;

    dispatch.job_count = jobs ? jobs : g_get_num_processors();
    dispatch.jobs = g_new0(Job, dispatch.job_count);
    /* A worker is told what to record before it makes its board. */
    if (!campaign->recorder && !campaign->driver) {
        dispatch.jobs[0] = (Job){.link = g_steal_pointer(&campaign->counter.link),
                                 .loaded = campaign->counter.loaded};
    }
    g_clear_pointer(&campaign->counter.link, link_free);
    CAMPAIGN_NOTIFY(listeners, run_starts, campaign->result)
    for (guint i = 0; ok && i < campaign->runs->len; i++) {
        dispatch.run_index = i;
        ok = run_scenario(&dispatch, campaign->runs->pdata[i], error);
    }
    if (!ok && campaign->checkpoint) {
        keep_undelivered(&dispatch);
    }
    for (uint32_t i = 0; i < dispatch.job_count; i++) {
        g_clear_pointer(&dispatch.jobs[i].link, link_free);
    }
    g_free(dispatch.jobs);
    g_queue_clear_full(&dispatch.batches, batch_free);
    g_clear_pointer(&dispatch.point, point_free);
    return ok;
}
