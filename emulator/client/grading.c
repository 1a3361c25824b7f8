#include "emulator/client/grading.h"

#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

#include "emulator/client/campaign.h"
#include "emulator/features/exercise/exercise.h"
#include "emulator/util/bundle.h"
#include "emulator/util/error.h"

typedef struct {
    CampaignListener listener;
    const Grader *grader;
    Grade *grade;
} GradeListener;

void grade_clear(Grade *grade)
{
    g_free(grade->lab);
    g_free(grade->reason);
}

static void trial_ends(CampaignListener *self, G_GNUC_UNUSED const PointResult *point,
                       const TrialResult *result)
{
    const GradeListener *grading = (GradeListener *)self;
    const Failure *failure = result->failure;
    Grade *grade = grading->grade;

    if (result->status == TRIAL_PASSED) {
        grade->chips++;
        return;
    }
    grade->mark = MARK_FAILED;
    if (result->status == TRIAL_CRASHED) {
        grade->reason = g_strdup_printf("stopped: a chip gets %" PRIu64 " s of CPU time and 2 GiB",
                                        grading->grader->most_seconds);
    } else if (g_strcmp0(failure->step, EXERCISE_CHECK) == 0) {
        grade->reason =
            g_strdup_printf("the check expected %s; seen: %s", failure->expected, failure->seen);
    } else {
        grade->reason = g_strdup_printf("line %u expected %s; seen: %s", failure->line,
                                        failure->expected, failure->seen);
    }
}

/* From a hash, so that a chip's number, which an attack may learn, tells nothing of its secret. */
static void set_random(const Grader *grader, uint64_t chip, Settings *settings, const char *name)
{
    g_autofree char *source =
        g_strdup_printf("%" PRIu64 " %" PRIu64 " %s", grader->seed, chip, name);
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, source, -1);
    g_autofree char *number = g_strdup_printf("0x%.15s", hash);

    settings_put(settings, name, number);
}

static ColdcellOptions *options_for_chip(const Grader *grader, const char *exercise, uint64_t chip,
                                         GError **error)
{
    g_autoptr(Scenario) lab = scenario_open(exercise, grader->options->overrides, error);
    ColdcellOptions *options = NULL;

    if (!lab || (!scenario_key(lab, "exercise") &&
                 !bad_input(error, "%s: 'exercise' is missing", exercise))) {
        return NULL;
    }
    options = g_new0(ColdcellOptions, 1);
    options->overrides = overrides_copy(grader->options->overrides);
    options->overrides->exercise = g_strdup(exercise);
    options->overrides->most_seconds = grader->most_seconds;
    set_random(grader, chip, options->overrides->options, "chip");
    set_random(grader, chip, options->overrides->options, "seed");
    if (node_find(scenario_key(lab, "parameters"), "secret")) {
        set_random(grader, chip, options->overrides->parameters, "secret");
    }
    return options;
}

/* Whatever is wrong before a student's step is looked at is the teacher's to fix. */
static bool check_exercise(const char *exercise, const Overrides *overrides, GError **error)
{
    g_autoptr(GHashTable) images = image_cache_new();
    g_autoptr(Scenario) lab = scenario_open(exercise, overrides, error);
    g_autoptr(Plan) plan = lab ? plan_for_start(lab, images, error) : NULL;

    return plan && exercise_begin(plan, scenario_key(lab, "exercise"), error);
}

static bool refuse(Grade *grade, const GError *reason)
{
    g_assert(reason);
    grade->mark = MARK_REFUSED;
    grade->reason = g_strdup(reason->message);
    return true;
}

static bool try_next_chip(const Grader *grader, const char *exercise, const char *path,
                          Grade *grade, GError **error)
{
    g_autoptr(ColdcellOptions) options = options_for_chip(grader, exercise, grade->chips, error);
    g_autoptr(Campaign) campaign = NULL;
    g_autoptr(GError) reason = NULL;
    GradeListener grading = {{.trial_ends = trial_ends}, grader, grade};

    if (!options || (grade->chips == 0 && !check_exercise(exercise, options->overrides, error))) {
        return false;
    }
    campaign = campaign_prepare((const char *[]){path, NULL}, options, &(Selection){0}, &reason);
    return campaign
               ? campaign_run(campaign, 1, (CampaignListener *[]){&grading.listener, NULL}, error)
               : refuse(grade, reason);
}

/* A link could lead to the teacher's own files, and a pipe might never end. */
static bool check_is_plain_file(const char *path, GError **error)
{
    g_autofree char *resolved = path_resolve(path);
    struct stat status;

    return lstat(resolved, &status) != 0 || S_ISREG(status.st_mode) ||
           bad_input(error, "%s: a hand-in is a plain file, not a link or a device", path);
}

static char *lab_named_in(const char *path, GError **error)
{
    g_autofree char *text = document_read_text(path, "a scenario", error);
    g_autoptr(Document) document = text ? document_parse(path, text, error) : NULL;
    const Node *base = document ? node_find(document->root, "base") : NULL;

    if (!document) {
        return NULL;
    }
    if (!base) {
        (void)node_error(document->root, error, "'base' is missing; it names the lab");
        return NULL;
    }
    if (text_choose(base->text->str, lab_names(), "lab", error) < 0) {
        (void)node_blame(base, error);
        return NULL;
    }
    return scenario_find(base->text->str, NULL, error);
}

bool grade_file(const Grader *grader, const char *path, Grade *grade, GError **error)
{
    g_autoptr(GError) reason = NULL;
    g_autofree char *exercise = NULL;

    *grade = (Grade){.mark = MARK_PASSED};
    if (check_is_plain_file(path, &reason)) {
        exercise = grader->exercise ? g_strdup(grader->exercise) : lab_named_in(path, &reason);
    }
    if (!exercise) {
        return refuse(grade, reason);
    }
    grade->lab = g_path_get_basename(exercise);
    grade->lab[strcspn(grade->lab, ".")] = '\0';
    while (grade->mark == MARK_PASSED && grade->chips < grader->chips) {
        if (!try_next_chip(grader, exercise, path, grade, error)) {
            return false;
        }
    }
    return true;
}
