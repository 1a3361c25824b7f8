/* What the reports say of whether each `resisted` survives its assumptions. */
#include "emulator/audit/report.h"
#include "emulator/audit/retry.h"

static void put_retry(Page *page, const AttackResult *attack)
{
    const Retry *retry = attack->retry;
    g_autofree char *outcome = as_sentence(describe_retry(retry));

    page_paragraph(page, "%s: %s with --worst %s. %s", attack->scenario->title,
                   finding_word(retry->finding), retry->parts, outcome);
    if (retry->result) {
        audit_put_replay(page, retry->result);
    }
}

void audit_put_retries(Page *page, const Audit *audit, uint32_t threat)
{
    if (threat_retries(audit, threat)) {
        page_subheading(page, "At the attacker's end of what is assumed");
    }
    for (guint i = 0; i < audit->attacks->len; i++) {
        const AttackResult *attack = audit->attacks->pdata[i];

        if (attack->facts->threat == threat && attack->retry) {
            put_retry(page, attack);
        }
    }
}

static const Retry *deciding_retry(const Audit *audit, uint32_t threat)
{
    for (guint i = 0; i < audit->attacks->len; i++) {
        const AttackResult *attack = audit->attacks->pdata[i];

        if (attack->facts->threat == threat && attack->retry &&
            attack->retry->finding == threat_at_worst(audit, threat)) {
            return attack->retry;
        }
    }
    return NULL;
}

void audit_put_survival(Page *page, const Audit *audit)
{
    uint32_t resisted = 0;
    uint32_t doubtful = 0;

    for (uint32_t threat = 0; threat < THREATS; threat++) {
        const Retry *retry = deciding_retry(audit, threat);
        g_autofree char *outcome = retry ? describe_retry(retry) : NULL;

        resisted += audit_verdict(audit, threat) == FINDING_RESISTED;
        if (retry && retry->finding != FINDING_RESISTED) {
            page_paragraph(page, "The verdict on %s %s its assumptions. With --worst %s: %s",
                           threat_ids[threat],
                           retry->finding == FINDING_VULNERABLE ? "does not survive"
                                                                : "may not survive",
                           retry->parts, outcome);
            doubtful++;
        }
    }
    if (resisted > doubtful) {
        page_paragraph(page, "Each %sverdict of resisted survives its assumptions.",
                       doubtful ? "other " : "");
    }
}
