/* The audit for a person to read: the verdicts first, then the findings, then all that was tried.
 */
#include <inttypes.h>
#include <math.h>
#include <string.h>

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
        if (audit_verdict(audit, threat) > FINDING_RESISTED && !audit_accepts(audit, threat)) {
            g_string_append_printf(open, " %s", threat_ids[threat]);
        }
    }
    if (audit->has_no_puf) {
        g_autofree char *statement = describe_no_puf(audit);

        page_paragraph(page, "%s", statement);
    } else if (open->len) {
        page_paragraph(page, "%s; open:%s.", audit_passes(audit) ? "Undecided" : "Failed",
                       open->str);
    } else {
        page_paragraph(page, "Passed: each threat is resisted, is accepted or does not apply.");
    }
}

static void put_verdicts(Page *page, const Audit *audit, bool is_brief)
{
    static const double shades[] = {NAN, 0, 0.5, 0.5, 1};

    page_row(page, "%s", is_brief ? "Threat\tVerdict" : "Threat\tVerdict\tWhy");
    for (uint32_t threat = 0; threat < THREATS; threat++) {
        g_autofree char *verdict = describe_verdict(audit, threat);
        g_autofree char *why = describe_threat(audit, threat);

        page_row(page, "%s %s\t%s\t%s", threat_ids[threat], threat_facts[threat].title, verdict,
                 why);
        page_shade(page, 1, shades[audit_verdict(audit, threat)]);
    }
    put_outcome(page, audit);
    audit_put_survival(page, audit);
}

/* "T0, T2 and T5", of those with that verdict; NULL if there is none. */
static char *list_threats(const Audit *audit, Finding verdict)
{
    g_autoptr(GString) text = g_string_new(NULL);
    const char *last = NULL;

    for (uint32_t threat = 0; threat < THREATS; threat++) {
        if (audit_verdict(audit, threat) == verdict) {
            g_string_append_printf(text, "%s%s", last && text->len ? ", " : "", last ? last : "");
            last = threat_ids[threat];
        }
    }
    return last ? g_strconcat(text->str, text->len ? " and " : "", last, NULL) : NULL;
}

static void put_summary(Page *page, const Audit *audit)
{
    static const char *const openings[] = {
        "These do not apply to it:", "It resisted", "Too few trials were run to decide",
        "These could not be tested:", "The firmware is vulnerable to"};
    g_autoptr(GString) text = g_string_new(NULL);
    const AttackResult *gravest = NULL;

    for (Finding verdict = FINDING_VULNERABLE + 1; verdict-- > 0;) {
        g_autofree char *list = list_threats(audit, verdict);

        if (list) {
            g_string_append_printf(text, "%s %s. ", openings[verdict], list);
        }
    }
    for (uint32_t threat = 0; threat < THREATS; threat++) {
        const AttackResult *worst =
            audit_accepts(audit, threat) ? NULL : threat_worst_finding(audit, threat);

        gravest = worst && attack_is_graver(worst, gravest) ? worst : gravest;
    }
    page_paragraph(page, "%s", g_strchomp(text->str));
    if (gravest) {
        g_autofree char *finding = describe_attack(gravest);

        page_paragraph(page, "The gravest finding is under %s. %s",
                       threat_ids[gravest->facts->threat], finding);
    }
}

static void put_scope(Page *page, const Audit *audit)
{
    const BoardConfig *config = audit->config;
    g_autoptr(GPtrArray) firmware = describe_firmware(audit);

    page_heading(page, "Scope");
    page_row(page, "Firmware\tSHA-256");
    for (guint i = 0; i < firmware->len; i += 2) {
        page_row(page, "%s\t%s", (const char *)firmware->pdata[i],
                 (const char *)firmware->pdata[i + 1]);
    }
    page_paragraph(page,
                   "It ran unmodified in coldcell %s, on the emulated board %s with the SRAM "
                   "profile %s and the seed %" PRIu64
                   ". The audit covers the seeds and keys that it takes from SRAM, from power-up "
                   "until it is ready%s. Each threat "
                   "is tried alone. Side channels of power and radiation, and the rest of the "
                   "application, are out of scope.",
                   coldcell_version(), config->machine->name, config->profile->name, config->seed,
                   plan_target(audit->board)->use ? " and has been used" : "");
    if (audit->is_discharged) {
        page_paragraph(page,
                       "The board's capacitance is left out, as an attacker can discharge it.");
    }
    if (audit->draft_command) {
        page_paragraph(page, "The audit found the secrets itself. This writes the target that it "
                             "used, which the replays below need:");
        page_listing(page, audit->draft_command);
    }
    for (guint i = 0; i < audit->found_cells->len; i++) {
        g_autofree char *words = g_strdelimit(g_strdup(audit->found_cells->pdata[i]), "_", ' ');
        const int name = (int)strcspn(words, "=");

        page_paragraph(page, "The target does not name the %.*s; they were found at %s.", name,
                       words, words + name + 1);
    }
    audit_put_diagram(page, audit);
}

void audit_put_replay(Page *page, const AttackResult *attack)
{
    g_autofree char *replay = replay_command(attack->scenario, attack->example_trial);
    g_autofree char *line = g_strconcat(page_has_figures(page) ? "" : "  $ ", replay, NULL);

    if (attack->example_trial) {
        page_listing(page, line);
    }
}

static void put_finding(Page *page, const Audit *audit, const AttackResult *attack)
{
    const Attack *facts = attack->facts;
    g_autofree char *outcome = describe_attack(attack);
    g_autofree char *cwe = facts->cwe ? g_strdup_printf("CWE-%u", facts->cwe) : g_strdup("-");
    g_auto(CodeSource) source = attack_source(audit, attack);
    g_autofree char *file = g_path_get_basename(source.file);
    g_autofree char *line =
        source.line ? g_strdup_printf("%s:%u", file, source.line) : g_strdup("-");

    page_subheading(page, attack->scenario->title);
    page_row(page, "Severity\tWeakness\t%s", *source.place ? "The cells are read at" : "Source");
    page_row(page, "%s\t%s\t%s", severity_names[facts->severity], cwe,
             *source.place ? source.place : line);
    page_shade(page, 0, (facts->severity + 1) / 4.0);
    page_paragraph(page, "%s", outcome);
    (page_has_figures(page) ? page_warning : page_paragraph)(page, "To stop it: %s",
                                                             facts->mitigation);
    audit_put_replay(page, attack);
}

static void put_other_attack(Page *page, const AttackResult *attack)
{
    g_autofree char *outcome = as_sentence(describe_attack(attack));

    page_paragraph(page, "%s: %s%s. %s", attack->scenario->title, finding_word(attack->finding),
                   attack_counts(attack) ? "" : ", which the other attacks make up for", outcome);
    audit_put_replay(page, attack);
}

/* A constant's name becomes words. */
static void put_assumptions(Page *page, const Audit *audit, uint32_t threat)
{
    g_autoptr(GPtrArray) lines = threat_assumptions(audit, threat);

    if (lines->len) {
        page_subheading(page, "What this verdict assumes");
    }
    for (guint i = 0; i < lines->len; i++) {
        char *line = lines->pdata[i];
        const size_t name = strcspn(line, " ");

        for (size_t at = 0; at < name && g_str_has_prefix(line + name, " = "); at++) {
            line[at] = strchr("._", line[at]) ? ' ' : line[at];
        }
        page_paragraph(page, "%c%s", g_ascii_toupper(*line), line + 1);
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

static void put_log(Page *page, const Audit *audit, uint32_t threat)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);

    for (guint i = 0; i < audit->attacks->len; i++) {
        const AttackResult *attack = audit->attacks->pdata[i];
        const GPtrArray *log = attack->scenario->log;

        for (guint j = 0; attack->facts->threat == threat && j < log->len; j++) {
            if (g_hash_table_size(seen) == 0) {
                page_subheading(page, "The board's log");
            }
            if (g_hash_table_add(seen, log->pdata[j])) {
                page_paragraph(page, "%s", (const char *)log->pdata[j]);
            }
        }
    }
}

static void put_threat(Page *page, const Audit *audit, uint32_t threat)
{
    const ThreatFacts *facts = &threat_facts[threat];
    g_autofree char *verdict = describe_verdict(audit, threat);
    g_autofree char *heading =
        g_strdup_printf("%s %s: %s", threat_ids[threat], facts->title, verdict);
    bool has_heading = false;

    page_heading(page, heading);
    page_paragraph(page, "The attacker has %s access, through the %s. At stake: %s.",
                   facts->attacker, facts->surface, facts->assets);
    for (uint32_t are_others = 0; are_others < 2; are_others++) {
        for (guint i = 0; i < audit->attacks->len; i++) {
            const AttackResult *attack = audit->attacks->pdata[i];

            if (attack->facts->threat != threat ||
                are_others == (attack->finding == FINDING_VULNERABLE)) {
                continue;
            }
            if (are_others && !has_heading) {
                page_subheading(page,
                                threat_worst_finding(audit, threat) ? "Other attacks" : "Attacks");
                has_heading = true;
            }
            are_others ? put_other_attack(page, attack) : put_finding(page, audit, attack);
            audit_put_maps(page, audit, attack);
        }
    }
    if (threat == THREAT_OF_READING_RAM && audit->copies && audit->copies->len) {
        page_subheading(page, "Where the secrets lie once it is ready");
        audit_put_copies(page, audit->copies, false);
    }
    put_assumptions(page, audit, threat);
    audit_put_retries(page, audit, threat);
    put_log(page, audit, threat);
}

static Page *begin(const Audit *audit, FILE *out, PageKind kind)
{
    g_autofree char *title = g_strconcat("Audit: ", audit->title, NULL);

    return page_open(out, kind, title);
}

static void write_all(const Audit *audit, FILE *out, PageKind kind)
{
    Page *page = begin(audit, out, kind);

    if (!audit->has_no_puf) {
        put_summary(page, audit);
    }
    put_verdicts(page, audit, false);
    put_scope(page, audit);
    for (uint32_t threat = 0; threat < THREATS; threat++) {
        if (audit_verdict(audit, threat) != FINDING_NO_OBJECT) {
            put_threat(page, audit, threat);
        }
    }
    page_close(page);
}

void audit_write_html(const Audit *audit, FILE *out)
{
    write_all(audit, out, PAGE_HTML);
}

void audit_write_details(const Audit *audit, FILE *out)
{
    write_all(audit, out, PAGE_TEXT);
}

void audit_write_text(const Audit *audit, FILE *out)
{
    Page *page = begin(audit, out, PAGE_TEXT);

    put_verdicts(page, audit, true);
    for (uint32_t threat = 0; threat < THREATS; threat++) {
        const AttackResult *worst = threat_worst_finding(audit, threat);
        g_autofree char *why = worst ? describe_attack(worst) : describe_threat(audit, threat);

        if (audit_verdict(audit, threat) > FINDING_RESISTED && !audit_accepts(audit, threat)) {
            page_paragraph(page, "%s: %s", threat_ids[threat], why);
        }
    }
    if (!audit->has_no_puf) {
        page_paragraph(
            page, "Give --details or --html FILE for each attack, its replay and its mitigation.");
    }
    page_close(page);
}

void audit_write_brief(const Audit *audit, FILE *out)
{
    Page *page = begin(audit, out, PAGE_TEXT);

    put_verdicts(page, audit, true);
    page_close(page);
}
