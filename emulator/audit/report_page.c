/* The audit for a person to read. A page has the verdicts first, and a terminal has them last. */
#include <inttypes.h>
#include <math.h>

#include "emulator/audit/copies.h"
#include "emulator/audit/report.h"

static char *describe_verdict(const Audit *audit, uint32_t threat)
{
    return g_strconcat(finding_word(audit_verdict(audit, threat)),
                       audit_accepts(audit, threat) ? " (accepted)" : "", NULL);
}

static void put_outcome(Page *page, const Audit *audit)
{
    g_autoptr(GString) open = g_string_new(NULL);

    for (uint32_t threat = 0; threat < THREATS; threat++) {
        if (audit_verdict(audit, threat) != FINDING_RESISTED && !audit_accepts(audit, threat)) {
            g_string_append_printf(open, " %s", threat_ids[threat]);
        }
    }
    if (open->len) {
        page_paragraph(page, "%s; open:%s.", audit_passes(audit) ? "Undecided" : "Failed",
                       open->str);
    } else {
        page_paragraph(page, "Passed: each threat is resisted or accepted.");
    }
}

static void put_verdicts(Page *page, const Audit *audit, bool is_brief)
{
    static const double severity[] = {NAN, 0, 0.5, 0.5, 1};

    page_row(page, "%s", is_brief ? "Threat\tVerdict" : "Threat\tVerdict\tWhy");
    for (uint32_t threat = 0; threat < THREATS; threat++) {
        g_autofree char *verdict = describe_verdict(audit, threat);
        g_autofree char *why = describe_threat(audit, threat);

        page_row(page, "%s %s\t%s\t%s", threat_ids[threat], threat_facts[threat].title, verdict,
                 why);
        page_shade(page, 1, severity[audit_verdict(audit, threat)]);
    }
    put_outcome(page, audit);
}

static void put_setting(Page *page, const Audit *audit)
{
    const BoardConfig *config = audit->config;
    g_autofree char *cells = g_strjoinv(", ", (char **)audit->found_cells->pdata);

    page_paragraph(page, "Machine %s, SRAM profile %s, seed %" PRIu64 ".", config->machine->name,
                   config->profile->name, config->seed);
    if (*cells) {
        page_paragraph(page, "Found by probing, as the target does not name them: %s.", cells);
    }
}

typedef enum { MAP_ENTROPY, MAP_KEY_FAILURES, MAP_HARM, MAPS } MapKind;

static double map_value(const AttackResult *attack, MapKind kind, guint index)
{
    const MapCell *cell = &g_array_index(attack->map, MapCell, index);

    if (cell->trials == 0) {
        return NAN;
    }
    return kind == MAP_ENTROPY
               ? cell->entropy
               : 100 * (double)(kind == MAP_HARM ? cell->harmed : cell->key_failures) /
                     (double)cell->trials;
}

static void put_map(Page *page, const AttackResult *attack, MapKind kind)
{
    static const char *const captions[MAPS] = {"Min-entropy of the seed's cells, in bits",
                                               "Boots with a wrong key or none, in %",
                                               "Boots with harm and no alarm, in %"};
    const GPtrArray *columns = attack->columns->values;
    g_autoptr(GString) line = g_string_new(NULL);
    double most = NAN;

    for (guint i = 0; i < attack->map->len; i++) {
        most = fmax(most, map_value(attack, kind, i));
    }
    if (isnan(most) || (kind == MAP_HARM && most == 0)) {
        return;
    }
    page_caption_table(page, captions[kind]);
    g_string_printf(line, "%s \\ %s", attack->rows->name, attack->columns->name);
    for (guint column = 0; column < columns->len; column++) {
        g_string_append_printf(line, "\t>%s", (const char *)columns->pdata[column]);
    }
    page_row(page, "%s", line->str);
    for (guint row = 0; row < attack->rows->values->len; row++) {
        g_string_assign(line, attack->rows->values->pdata[row]);
        for (guint column = 0; column < columns->len; column++) {
            const double value = map_value(attack, kind, row * columns->len + column);

            g_string_append_printf(line, isnan(value) ? "\t-" : "\t%.0f", value);
        }
        page_row(page, "%s", line->str);
        for (guint column = 0; column < columns->len; column++) {
            const double value = map_value(attack, kind, row * columns->len + column);

            page_shade(page, column + 1,
                       kind == MAP_ENTROPY ? 1 - value / fmax(most, 1)
                                           : (value > 0 ? 0.5 : 0) + value / 200);
        }
    }
}

/* NULL if it is empty. */
static char *show_briefly(const Value *value)
{
    if (value->data && g_bytes_get_size(value->data) == 0) {
        return NULL;
    }
    return value->is_real ? g_strdup_printf("%.4g", value->real) : value_show(value);
}

static char *describe_evidence(const AttackResult *attack)
{
    const ScenarioResult *scenario = attack->scenario;
    const GPtrArray *names = attack->scenario->record_names;
    GString *text = g_string_new(NULL);

    g_string_printf(text, "Evidence, from trial %" PRIu64, attack->example_trial);
    for (guint axis = 0; axis < scenario->axes->len; axis++) {
        g_string_append_printf(text, ", %s %s",
                               ((const SweepAxis *)scenario->axes->pdata[axis])->name,
                               sweep_value(scenario, axis, attack->example_point));
    }
    for (guint index = 0, shown = 0; index < names->len; index++) {
        const uint32_t count = records_count(attack->evidence, index);
        g_autofree char *value =
            count ? show_briefly(records_get(attack->evidence, index, count - 1)) : NULL;

        if (value &&
            !g_strv_contains((const char *[]){"harm", "cells", NULL}, names->pdata[index])) {
            g_string_append_printf(text, "%s %s = %s", shown++ ? ";" : ":",
                                   (const char *)names->pdata[index], value);
        }
    }
    return g_string_free(text, FALSE);
}

static char *describe_figures(const AttackResult *attack)
{
    const GPtrArray *names = attack->scenario->record_names;
    GString *text = g_string_new(NULL);

    for (guint index = 0; index < names->len; index++) {
        const Summary *summary = &attack->summaries[index];

        if (summary->count == 0 || g_str_equal(names->pdata[index], "harm")) {
            continue;
        }
        g_string_append_printf(text, "%s %s ", text->len ? ";" : "",
                               (const char *)names->pdata[index]);
        if (attack->is_truth[index]) {
            g_string_append_printf(text, "in %.0f of %" PRIu64, summary->sum, summary->count);
        } else {
            g_string_append_printf(text, summary->least < summary->most ? "%.4g to %.4g" : "%.4g",
                                   summary->least, summary->most);
        }
    }
    return g_string_free(text, FALSE);
}

static void put_attack(Page *page, const Audit *audit, const AttackResult *attack)
{
    g_autofree char *title =
        g_strdup_printf("%s: %s", attack->scenario->title, finding_word(attack->finding));
    g_autofree char *file = attack_file(attack);
    g_autofree char *outcome = describe_attack(attack);
    g_autofree char *figures = describe_figures(attack);

    page_subheading(page, title);
    page_paragraph(page, "%s: %s.%s%s%s", file, outcome, *figures ? " Seen:" : "", figures,
                   *figures ? "." : "");
    if (attack->evidence) {
        g_autofree char *evidence = describe_evidence(attack);

        page_paragraph(page, "%s.", evidence);
        (page_has_figures(page) ? page_warning : page_paragraph)(page, "To stop it: %s",
                                                                 attack->mitigation);
    }
    if (attack->example_trial) {
        g_autofree char *replay = replay_command(attack->scenario, attack->example_trial);
        g_autofree char *line = g_strconcat(page_has_figures(page) ? "" : "  $ ", replay, NULL);

        page_listing(page, line);
    }
    for (MapKind kind = 0; attack->map && kind < MAPS; kind++) {
        if (kind != MAP_KEY_FAILURES || audit->has_key) {
            put_map(page, attack, kind);
        }
    }
}

static void add_new_lines(GPtrArray *lines, const GPtrArray *more)
{
    for (guint i = 0; i < more->len; i++) {
        if (!g_ptr_array_find_with_equal_func(lines, more->pdata[i], g_str_equal, NULL)) {
            g_ptr_array_add(lines, more->pdata[i]);
        }
    }
}

static void put_lines(Page *page, const char *heading, const GPtrArray *lines)
{
    if (lines->len) {
        page_subheading(page, heading);
    }
    for (guint i = 0; i < lines->len; i++) {
        page_paragraph(page, "%s", (const char *)lines->pdata[i]);
    }
}

void audit_put_copies(Page *page, const GPtrArray *copies, bool lists_public_assets)
{
    bool has_head = false;

    for (guint i = 0; i + COPY_TEXTS <= copies->len; i += COPY_TEXTS) {
        char *const *copy = (char *const *)copies->pdata + i;

        if (!copy_is_secret(copy) && !lists_public_assets) {
            continue;
        }
        if (!has_head) {
            page_row(page, "Asset\tPart\tLies in\tWritten by");
            has_head = true;
        }
        page_row(page, "%s%s\t%s\t%s\t%s", copy[COPY_ASSET],
                 copy_is_secret(copy) ? "" : " (public)", copy[COPY_PART], copy[COPY_PLACE],
                 copy[COPY_WRITER]);
    }
}

static void put_threat(Page *page, const Audit *audit, uint32_t threat)
{
    const ThreatFacts *facts = &threat_facts[threat];
    g_autofree char *verdict = describe_verdict(audit, threat);
    g_autofree char *heading =
        g_strdup_printf("%s %s: %s", threat_ids[threat], facts->title, verdict);
    g_autoptr(GPtrArray) log = g_ptr_array_new();
    g_autoptr(GPtrArray) assumptions = g_ptr_array_new();
    g_autoptr(GPtrArray) constants =
        assumed_constants(audit->config->profile, threat_rests_on(audit, threat, assumptions));

    page_heading(page, heading);
    page_row(page, "Assets\tAttacker\tSurface\tSTRIDE");
    page_row(page, "%s\t%s\t%s\t%s", facts->assets, facts->attacker, facts->surface, facts->stride);
    page_paragraph(page, "Mitigations: %s.", facts->mitigation);
    for (guint i = 0; i < audit->attacks->len; i++) {
        const AttackResult *attack = audit->attacks->pdata[i];

        if (attack->threat == threat) {
            put_attack(page, audit, attack);
            add_new_lines(log, attack->scenario->log);
        }
    }
    if (threat == THREAT_OF_READING_RAM && audit->copies && audit->copies->len) {
        page_subheading(page, "Where the secrets lie once it is ready");
        audit_put_copies(page, audit->copies, false);
    }
    add_new_lines(assumptions, constants);
    put_lines(page, "This verdict rests on what is assumed", assumptions);
    put_lines(page, "The board's log", log);
}

static Page *begin(const Audit *audit, FILE *out, PageKind kind)
{
    g_autofree char *title = g_strconcat("Audit: ", audit->title, NULL);

    return page_open(out, kind, title);
}

static void put_threats(Page *page, const Audit *audit)
{
    put_setting(page, audit);
    for (uint32_t threat = 0; threat < THREATS; threat++) {
        put_threat(page, audit, threat);
    }
}

void audit_write_html(const Audit *audit, FILE *out)
{
    Page *page = begin(audit, out, PAGE_HTML);

    put_verdicts(page, audit, false);
    page_paragraph(page, "STRIDE's letters stand for spoofing, tampering, repudiation, "
                         "information disclosure, denial of service and elevation of privilege.");
    put_threats(page, audit);
    page_close(page);
}

void audit_write_text(const Audit *audit, FILE *out)
{
    Page *page = begin(audit, out, PAGE_TEXT);

    put_threats(page, audit);
    page_heading(page, "Verdicts");
    put_verdicts(page, audit, false);
    page_close(page);
}

void audit_write_brief(const Audit *audit, FILE *out)
{
    Page *page = begin(audit, out, PAGE_TEXT);

    put_verdicts(page, audit, true);
    page_close(page);
}
