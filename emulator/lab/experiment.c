#include "emulator/lab/experiment.h"

#include <inttypes.h>
#include <string.h>

#include "emulator/util/error.h"

#define DEFAULT_SEEDS "(?:seed|nonce)[;:= ]+(\\w{4,})"
#define SECOND UINT64_C(1000000000)
#define LONGEST_IDLING (60 * SECOND)
/* Time without power is shown on a logarithmic scale, for that is how cells fade. */
#define OUTAGE_GROWTH_A_SECOND 5.0
enum { MICROSECOND = 1000, SHORTEST_SLICE = 10 * MICROSECOND, FAST = 10, WORK_A_FRAME_US = 8000 };

static void refresh(Experiment *experiment)
{
    coldcell_state(experiment->board, &experiment->state);
    experiment->changes++;
}

/* The flag's, or else the exercise's, or else the default. */
static bool choose_seed_pattern(Experiment *experiment, const char *flag, GError **error)
{
    const char *own = experiment->description->seed_pattern;
    const char *pattern = *own ? own : DEFAULT_SEEDS;
    g_autoptr(GError) reason = NULL;

    experiment->history.seed_pattern =
        g_regex_new(flag ? flag : pattern, G_REGEX_RAW | G_REGEX_CASELESS, 0, &reason);
    return !reason ||
           bad_input(error, "%s: %s", flag ? "--seeds" : "the exercise's 'seeds'", reason->message);
}

Experiment *experiment_open(const LabSettings *settings, GError **error)
{
    Experiment *experiment = g_new0(Experiment, 1);
    ColdcellStatus status = coldcell_open(settings->options, &experiment->board);

    history_init(&experiment->history);
    experiment->done = g_ptr_array_new_with_free_func(g_free);
    experiment->speed = 1;
    experiment->longest_slice_ns = SECOND;
    status = status ? status : coldcell_describe(experiment->board, &experiment->description);
    if (status == COLDCELL_OK && choose_seed_pattern(experiment, settings->seed_pattern, error)) {
        history_listen(&experiment->history, experiment->board);
        status = coldcell_set_up(experiment->board);
        /* The setup may have flashed other firmware. */
        status = status ? status : coldcell_describe(experiment->board, &experiment->description);
    }
    if (status != COLDCELL_OK) {
        error_raise(error, (ErrorKind)status, "%s", coldcell_error());
    }
    if (*error) {
        experiment_free(experiment);
        return NULL;
    }
    refresh(experiment);
    return experiment;
}

void experiment_free(Experiment *experiment)
{
    coldcell_close(experiment->board);
    history_clear(&experiment->history);
    g_ptr_array_unref(experiment->done);
    g_queue_clear_full(&experiment->waiting, g_free);
    g_free(experiment->active.text);
    g_free(experiment->active.mark.open_line);
    g_free(experiment->failure);
    g_free(experiment);
}

static void end_step(Experiment *experiment, bool is_kept)
{
    ActiveStep *step = &experiment->active;

    if (is_kept) {
        g_ptr_array_add(experiment->done, g_steal_pointer(&step->text));
        experiment->played += step->is_scripted;
    } else {
        coldcell_restore(experiment->board, step->snapshot);
        history_rewind(&experiment->history, &step->mark);
        g_clear_pointer(&step->text, g_free);
    }
    coldcell_forget(experiment->board, step->snapshot);
    if (!step->is_idling) {
        coldcell_describe(experiment->board, &experiment->description); /* it may have flashed */
    }
    refresh(experiment);
}

static char *run_step(uint64_t ns)
{
    const bool is_in_ms = ns % (SECOND / 1000) == 0;

    return g_strdup_printf("run: %" PRIu64 "%s", ns / (is_in_ms ? SECOND / 1000 : MICROSECOND),
                           is_in_ms ? "ms" : "us");
}

static void end_idling(Experiment *experiment)
{
    ActiveStep *step = &experiment->active;

    if (step->text && step->is_idling) {
        coldcell_stop(experiment->board);
        g_free(step->text);
        step->text = run_step(step->elapsed_ns);
        end_step(experiment, step->elapsed_ns > 0);
    }
}

static void fail(Experiment *experiment)
{
    ActiveStep *step = &experiment->active;
    g_autofree char *last_good =
        step->is_idling && step->elapsed_ns ? run_step(step->elapsed_ns) : NULL;

    g_free(experiment->failure);
    experiment->failure = g_strdup(coldcell_error());
    experiment->is_running &= !step->is_idling && !step->is_scripted;
    end_step(experiment, false);
    g_queue_clear_full(&experiment->waiting, g_free);
    if (last_good) {
        g_queue_push_tail(&experiment->waiting, g_steal_pointer(&last_good));
    }
}

static void advance_to(Experiment *experiment, uint64_t elapsed_ns)
{
    bool is_done = false;

    if (coldcell_advance(experiment->board, elapsed_ns, &is_done) != COLDCELL_OK) {
        fail(experiment);
    } else if (is_done) {
        end_step(experiment, true);
    } else {
        experiment->active.elapsed_ns = elapsed_ns;
        refresh(experiment);
    }
}

static bool begin_next(Experiment *experiment)
{
    const char *scripted = experiment->description->steps[experiment->played];
    g_autofree char *text = g_queue_pop_head(&experiment->waiting);
    ActiveStep *step = &experiment->active;
    const char *line = NULL;

    step->is_scripted = !text && scripted && (experiment->is_running || experiment->wants_next);
    step->is_idling = !text && !scripted && experiment->is_running;
    experiment->wants_next &= text != NULL;
    text = text ? text : step->is_scripted ? g_strdup(scripted) : NULL;
    text = step->is_idling ? run_step(LONGEST_IDLING) : text;
    if (!text) {
        return false;
    }
    step->elapsed_ns = 0;
    step->is_held = false;
    coldcell_save(experiment->board, &step->snapshot);
    history_mark(&experiment->history, &step->mark);
    if (coldcell_begin(experiment->board, text, &line) != COLDCELL_OK) {
        fail(experiment);
        return false;
    }
    step->text = g_strdup(line);
    advance_to(experiment, 0);
    return true;
}

void experiment_do(Experiment *experiment, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_queue_push_tail(&experiment->waiting, g_strdup_vprintf(format, arguments));
    va_end(arguments);
    end_idling(experiment);
}

bool experiment_cancel(Experiment *experiment)
{
    end_idling(experiment);
    g_queue_clear_full(&experiment->waiting, g_free);
    if (!experiment->active.text) {
        return false;
    }
    experiment->is_running &= !experiment->active.is_scripted;
    coldcell_stop(experiment->board);
    end_step(experiment, false);
    return true;
}

bool experiment_is_busy(const Experiment *experiment)
{
    return experiment->is_running || experiment->wants_next ||
           (!experiment->active.text && experiment->waiting.length) ||
           (experiment->active.text && !experiment->active.is_idling &&
            !experiment->active.is_held);
}

static uint64_t next_slice(const Experiment *experiment, uint64_t real_ns)
{
    const Level *level = history_latest(&experiment->history, LIST_LEVELS);
    double slice = (double)real_ns * experiment->speed;

    if (level && experiment->state.power == COLDCELL_POWER_OFF) {
        const uint64_t now = experiment->state.stats.nanoseconds;
        const double stretched =
            (double)(now - MIN(level->since_ns, now) + UINT64_C(2) * SHORTEST_SLICE) *
            OUTAGE_GROWTH_A_SECOND * MIN(slice, (double)real_ns) / SECOND;

        if (!experiment->active.is_idling) {
            return (uint64_t)(experiment->speed < FAST ? stretched : MAX(stretched, slice));
        }
        slice = MIN(slice, stretched);
    }
    return MIN((uint64_t)slice, experiment->longest_slice_ns);
}

void experiment_advance(Experiment *experiment, uint64_t real_ns)
{
    const ActiveStep *step = &experiment->active;
    const int64_t start = g_get_monotonic_time();
    uint64_t slice = 0;

    if (!step->text) {
        while (begin_next(experiment) && !step->text &&
               g_get_monotonic_time() - start < WORK_A_FRAME_US) {
        }
        return;
    }
    if (!experiment->is_running && (step->is_idling || step->is_held)) {
        return;
    }
    slice = next_slice(experiment, real_ns);
    slice = MAX(slice - slice % (slice > SECOND / 100 ? SECOND / 1000 : MICROSECOND), MICROSECOND);
    advance_to(experiment, step->elapsed_ns + slice);
    /* A guest that is too slow for the speed must not make the window slow too. */
    experiment->longest_slice_ns = g_get_monotonic_time() - start > WORK_A_FRAME_US
                                       ? MAX(slice / 2, SHORTEST_SLICE)
                                       : MIN(experiment->longest_slice_ns * 5 / 4, SECOND);
}

void experiment_pause(Experiment *experiment, bool pauses)
{
    ActiveStep *step = &experiment->active;

    step->is_held = pauses && step->text;
    experiment->is_running = !pauses;
}

void experiment_run_briefly(Experiment *experiment, uint64_t real_ns)
{
    ActiveStep *step = &experiment->active;

    experiment->is_running = true;
    if (!step->text) {
        begin_next(experiment);
    }
    if (step->text) {
        experiment_advance(experiment, real_ns);
    }
    experiment_pause(experiment, true);
}

void experiment_play_next(Experiment *experiment)
{
    experiment->is_running = experiment->active.is_held = false;
    experiment->wants_next =
        !experiment->active.text && experiment->description->steps[experiment->played];
}

char *experiment_scenario(Experiment *experiment)
{
    GString *text = NULL;

    experiment_cancel(experiment);
    text = g_string_new(experiment->description->header);
    for (guint i = 0; i < experiment->done->len; i++) {
        g_string_append_printf(text, "  - %s\n", (const char *)experiment->done->pdata[i]);
    }
    g_string_append(text, experiment->done->len ? "" : "  - run: 0s\n");
    return g_string_free(text, FALSE);
}
