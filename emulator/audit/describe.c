#include "emulator/audit/describe.h"

#include <inttypes.h>
#include <string.h>

#include "emulator/audit/retry.h"
#include "emulator/hw/profile.h"
#include "emulator/util/file.h"

const ThreatFacts threat_facts[THREATS] = {
    {"Reading the helper data", "helper data", "hardware", "pins and buses", "I",
     "a long offset with full entropy, few repetitions, debiasing"},
    {"Using the debug port", "pattern, seeds, key, marker, helper data", "hardware",
     "pins and buses", "STRIDE", "a chip whose debug port stays closed, or pins that are cut"},
    {"Setting temperature and power", "pattern", "hardware", "environment", "TID",
     "distance detection, a second source of entropy, the temperature sensor"},
    {"Listening, and owning like chips", "pattern, seeds, key", "software", "network", "I",
     "separate generators and cells, short codes"},
    {"Reading RAM through a hole", "pattern, seeds, key, helper data", "software", "network", "I",
     "wiping, forward secrecy, separate cells, the MPU"},
    {"Overwriting through a hole", "marker, helper data", "software", "network", "TRID",
     "the hardware's reset cause, authenticated helper data"},
    {"Controlling the supply by software", "pattern, seeds, key", "software", "network", "TID",
     "the voltage detector, checking the regulator at boot, a second source of entropy"},
};

const char *finding_word(Finding finding)
{
    static const char *const words[] = {"does not apply", "resisted", "undecided", "not tested",
                                        "vulnerable"};

    return words[finding];
}

const char *audit_status_word(const Audit *audit)
{
    static const char *const words[] = {[FINDING_NO_OBJECT] = "passed",
                                        [FINDING_RESISTED] = "passed",
                                        [FINDING_UNDECIDED] = "undecided",
                                        [FINDING_NOT_TESTED] = "failed",
                                        [FINDING_VULNERABLE] = "failed"};

    return words[audit_worst(audit)];
}

bool attack_is_graver(const AttackResult *attack, const AttackResult *other)
{
    const Attack *a = attack->facts;
    const Attack *b = other ? other->facts : NULL;

    return !b || a->severity > b->severity || (a->severity == b->severity && a->needs && !b->needs);
}

const AttackResult *threat_worst_finding(const Audit *audit, uint32_t threat)
{
    const AttackResult *worst = NULL;

    for (guint i = 0; i < audit->attacks->len; i++) {
        const AttackResult *attack = audit->attacks->pdata[i];

        if (attack->facts->threat == threat && attack->finding == FINDING_VULNERABLE &&
            attack_is_graver(attack, worst)) {
            worst = attack;
        }
    }
    return worst;
}

static const char *survival_clause(const Audit *audit, uint32_t threat)
{
    static const char *const clauses[] = {
        [FINDING_RESISTED] = "; this survives its assumptions",
        [FINDING_NOT_TESTED] = "; this may not survive its assumptions",
        [FINDING_VULNERABLE] = "; this does not survive its assumptions"};

    return threat_retries(audit, threat) ? clauses[threat_at_worst(audit, threat)] : "";
}

char *describe_threat(const Audit *audit, uint32_t threat)
{
    const Finding verdict = audit_verdict(audit, threat);
    uint32_t counts[FINDING_VULNERABLE + 1] = {0};
    const char *reason = NULL;
    uint32_t tried = 0;

    for (guint i = 0; i < audit->attacks->len; i++) {
        const AttackResult *attack = audit->attacks->pdata[i];

        if (attack->facts->threat == threat) {
            const bool is_first =
                attack->finding == verdict && attack_counts(attack) && !counts[verdict];

            reason = !reason || is_first ? attack->reason : reason;
            counts[attack->finding] += attack_counts(attack);
        }
    }
    tried = counts[FINDING_VULNERABLE] + counts[FINDING_RESISTED];
    if (verdict == FINDING_VULNERABLE) {
        return g_strdup_printf("%u of %u attack%s succeeded", counts[verdict], tried,
                               tried == 1 ? "" : "s");
    }
    if (verdict == FINDING_RESISTED) {
        return g_strdup_printf("%u attack%s did no harm%s", tried, tried == 1 ? "" : "s",
                               survival_clause(audit, threat));
    }
    if (audit->has_no_puf) {
        return g_strdup("the firmware uses no PUF");
    }
    return reason ? g_strdup(reason)
           : verdict == FINDING_NO_OBJECT
               ? g_strdup_printf("it cannot arise on %s", audit->config->machine->name)
               : g_strdup("no such attack was given");
}

/* In a loop, a record has a sample for each round, and that of the first harm counts. */
static const Value *evidence_named(const AttackResult *attack, const char *name, guint *index)
{
    GPtrArray *names = attack->scenario->record_names;
    guint harm = 0;
    uint32_t sample = 0;

    if (!attack->evidence || !g_ptr_array_find_with_equal_func(names, name, g_str_equal, index) ||
        records_count(attack->evidence, *index) == 0) {
        return NULL;
    }
    if (g_ptr_array_find_with_equal_func(names, "harm", g_str_equal, &harm)) {
        while (sample + 1 < records_count(attack->evidence, harm) &&
               !records_get(attack->evidence, harm, sample)->integer) {
            sample++;
        }
    }
    return records_get(attack->evidence, *index,
                       MIN(sample, records_count(attack->evidence, *index) - 1));
}

static char *format_figure(double figure)
{
    return g_strdup_printf(ABS(figure) < 1000 ? "%.3g" : "%.0f", figure);
}

/* That of the example, for a finding; else over all the trials. */
static char *describe_record(const AttackResult *attack, const char *name)
{
    const ScenarioResult *scenario = attack->scenario;
    guint index = 0;
    const Value *value = evidence_named(attack, name, &index);
    const Summary *summary = &attack->summaries[index];

    for (guint axis = 0; !value && axis < scenario->axes->len; axis++) {
        if (g_str_equal(((const SweepAxis *)scenario->axes->pdata[axis])->name, name)) {
            return g_strdup(sweep_value(scenario, axis, attack->example_point));
        }
    }
    if (!value) {
        return NULL;
    }
    if (attack->finding != FINDING_VULNERABLE && value->type == VALUE_TRUTH) {
        return g_strdup_printf("%.0f of %" PRIu64, summary->sum, summary->count);
    }
    if (attack->finding != FINDING_VULNERABLE && value->type == VALUE_NUMBER &&
        summary->least < summary->most) {
        g_autofree char *least = format_figure(summary->least);
        g_autofree char *most = format_figure(summary->most);

        return g_strconcat(least, " to ", most, NULL);
    }
    return value->is_real ? format_figure(value->real) : value_format(value);
}

/* NULL if the trial lacks one of the records. */
static char *fill_in(const AttackResult *attack, const char *sentence)
{
    g_autoptr(GString) text = g_string_new(NULL);

    for (const char *at = sentence; *at;) {
        const size_t length = *at == '{' ? strcspn(at, "}") : 0;
        g_autofree char *name = length && at[length] ? g_strndup(at + 1, length - 1) : NULL;
        g_autofree char *value = name ? describe_record(attack, name) : g_strndup(at, 1);

        if (!value) {
            return NULL;
        }
        g_string_append(text, value);
        at += name ? length + 1 : 1;
    }
    g_string_replace(text, ": .", ".", 0);
    return g_strchomp(g_strdup(text->str));
}

/* For an attack that has no sentence of its own. */
static void append_records(GString *text, const AttackResult *attack)
{
    const GPtrArray *names = attack->scenario->record_names;

    for (guint index = 0, shown = 0; index < names->len; index++) {
        g_autofree char *value = describe_record(attack, names->pdata[index]);
        g_autofree char *words = g_strdelimit(g_strdup(names->pdata[index]), "_", ' ');

        if (value && *value &&
            !g_strv_contains((const char *[]){"harm", "cells", "reached", "applies", NULL},
                             words)) {
            g_string_append_printf(text, "%s %s: %.80s", shown++ ? ";" : " Seen:", words, value);
        }
    }
}

char *describe_attack(const AttackResult *attack)
{
    const bool is_finding = attack->finding == FINDING_VULNERABLE;
    const char *sentence = is_finding ? attack->facts->finding : attack->facts->otherwise;
    g_autofree char *filled = sentence && !attack->reason ? fill_in(attack, sentence) : NULL;
    g_autoptr(GString) text = g_string_new(filled);

    if (attack->reason) {
        return g_strdup(attack->reason);
    }
    if (is_finding && !attack->harmed) {
        g_string_append_printf(text, "%sThe requirement %s.", filled ? " " : "",
                               attack->requirement);
    } else if (!filled || (is_finding && attack->trials > 1)) {
        g_string_append_printf(text, "%sThere was harm in %" PRIu64 " of %" PRIu64 " trial%s.",
                               filled ? " " : "", attack->harmed, attack->trials,
                               attack->trials == 1 ? "" : "s");
    }
    if (is_finding && !filled) {
        append_records(text, attack);
    }
    if (!is_finding && attack->facts->has_chance) {
        g_string_append_printf(text,
                               " With 95 %% confidence, under %.2g %% of such trials do harm.",
                               100 * attack_bound(attack));
    }
    return text_shown(text->str);
}

char *describe_retry(const Retry *retry)
{
    return retry->reason ? g_strdup(retry->reason) : describe_attack(retry->result);
}

char *as_sentence(char *text)
{
    g_autofree char *taken = text;

    *taken = g_ascii_toupper(*taken);
    return g_strconcat(taken, g_str_has_suffix(taken, ".") ? "" : ".", NULL);
}

char *attack_file(const AttackResult *attack)
{
    g_autofree char *file = g_path_get_basename(attack->scenario->path);

    return text_shown(file);
}

GPtrArray *describe_firmware(const Audit *audit)
{
    const GPtrArray *images = audit->board->firmware;
    GPtrArray *texts = g_ptr_array_new_with_free_func(g_free);

    for (guint i = 0; i < images->len; i++) {
        const char *path = ((const Image *)images->pdata[i])->path;
        g_autofree char *name = g_path_get_basename(path);
        g_autoptr(GBytes) file = file_read(path, G_MAXUINT, NULL);

        g_ptr_array_add(texts, text_shown(name));
        g_ptr_array_add(texts, file ? g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, file)
                                    : g_strdup(""));
    }
    return texts;
}

char *describe_no_puf(const Audit *audit)
{
    const char *devices = audit->survey.noisy_devices;

    return g_strdup_printf(
        "This firmware uses no PUF: up to the point where it is ready, nothing "
        "that it computes or prints comes from the way that RAM powers up. %s%s%s",
        *devices ? "Its randomness comes from "
                 : "It reads no source of randomness by then, so each boot is the same",
        devices, ".");
}

CodeSource attack_source(const Audit *audit, const AttackResult *attack)
{
    const SecretSurvey *survey = &audit->survey;
    const bool is_of_key = attack->facts->is_of_key || !survey->seed_reader.line;
    const CodeSource *reader =
        is_of_key && survey->key_reader.line ? &survey->key_reader : &survey->seed_reader;
    const Value *file = evidence_named(attack, "file", &(guint){0});
    const Value *line = evidence_named(attack, "line", &(guint){0});

    if (file && line && line->integer > 0 && line->integer <= UINT32_MAX) {
        return (CodeSource){g_strdup(""), value_format(file), (uint32_t)line->integer};
    }
    /* An attack that needs no asset is on the chip, and not on any line of the firmware. */
    return reader->line && attack->facts->needs
               ? (CodeSource){g_strdup(reader->place), g_strdup(reader->file), reader->line}
               : (CodeSource){g_strdup(""), g_strdup(""), 0};
}

static GPtrArray *attack_assumptions(const Audit *audit, const AttackResult *attack)
{
    GPtrArray *lines = profile_assumptions(audit->config->profile, attack->facts->rests_on);

    if (attack->facts->assumes) {
        g_ptr_array_insert(lines, 0, text_shown(attack->facts->assumes));
    }
    return lines;
}

GPtrArray *threat_assumptions(const Audit *audit, uint32_t threat)
{
    const Finding verdict = audit_verdict(audit, threat);
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);

    for (guint i = 0; i < audit->attacks->len; i++) {
        const AttackResult *attack = audit->attacks->pdata[i];
        g_autoptr(GPtrArray) own = attack_assumptions(audit, attack);

        for (guint j = 0; j < own->len && attack->facts->threat == threat &&
                          attack->finding == verdict && attack->trials > attack->errors;
             j++) {
            if (!g_ptr_array_find_with_equal_func(lines, own->pdata[j], g_str_equal, NULL)) {
                g_ptr_array_add(lines, g_strdup(own->pdata[j]));
            }
        }
    }
    return lines;
}
