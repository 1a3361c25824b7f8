/* Every attack against one target, and the verdict on each threat. */
#ifndef AUDIT_AUDIT_H
#define AUDIT_AUDIT_H

#include "emulator/audit/drafting.h"
#include "emulator/audit/secret_survey.h"
#include "emulator/client/campaign.h"
#include "emulator/client/statistics.h"
#include "emulator/features/target/compile.h"

/* Of a threat's attacks, the last of these that any has is its verdict. */
typedef enum {
    FINDING_NO_OBJECT, /* the firmware or the board has no such thing */
    FINDING_RESISTED,
    FINDING_UNDECIDED, /* no harm, but flags have left out some of its trials */
    FINDING_NOT_TESTED,
    FINDING_VULNERABLE,
} Finding;

/* One point of an attack that has a map. */
typedef struct {
    uint64_t trials, harmed, key_failures;
    double entropy; /* bits in the recorded `cells`; NAN without */
} MapCell;

typedef struct {
    const ScenarioResult *scenario;
    const Attack *facts;

    Finding finding;
    char *reason; /* unless it is vulnerable or resisted */
    uint64_t trials, planned, harmed, errors;
    /* Trials that recorded `applies` as false; and `reached` at all, and as true. */
    uint64_t inapplicable, controlled, reached;
    uint64_t unprepared; /* of the errors: on a chip that could not be enrolled */
    uint64_t unmet;      /* points whose `require` is */
    char *requirement;   /* the first of those, with its figures */
    Summary *summaries;  /* for each record that is a number or a truth, and else empty */
    bool *is_truth;

    /* The first trial that did harm, or else the first that could not be run; 0 if there is none.
     */
    uint64_t example_trial;
    uint64_t example_point;
    Records *evidence; /* of that trial if it did harm, and else of the first that applied */

    GArray *map; /* of MapCell, a row at a time; or NULL */
    const SweepAxis *rows, *columns;

    struct Retry *retry; /* or NULL */
} AttackResult;

enum { THREAT_OF_READING_RAM = 4 };

typedef struct {
    CampaignListener listener;
    ColdcellOptions *options; /* with the cells that were found */
    ImageCache *images;
    Plan *board;
    Campaign *campaign;

    char *title; /* the target's; safe to show */
    const BoardConfig *config;
    const bool *accepts; /* for each threat, whether the target does */
    bool has_key;
    bool is_discharged; /* the board has a capacitance, which the attacks leave out */
    bool has_no_puf;    /* so no attack is run */
    SecretSurvey survey;
    uint32_t feeds[ASSETS_TO_NAME]; /* as from target_check */
    TempFile *draft;                /* holds the target, if the audit has drafted it; or NULL */
    char *draft_command;            /* that writes the same target */
    char *draft_path;               /* where it writes it */
    bool has_attack[THREATS];       /* that is not optional, if only for other boards */
    GPtrArray *attacks;             /* of AttackResult, by threat */
    GPtrArray *found_cells;         /* in words */
    GPtrArray *copies;              /* as from copies_find; or NULL */

    /* The point in progress. */
    AttackResult *current;
    BitCounts cells;
} Audit;

/* Boots the target once, so that a wrong one is refused before any attack, and finds the cells that
 * it does not name. `threats` are scenario files and folders. */
Audit *audit_prepare(const ColdcellOptions *options, const char *const *threats,
                     const Selection *selection, GError **error);
/* The same for options that name firmware and no target, which it drafts first. `enroller` is a
 * program that enrols a chip, or NULL. */
Audit *audit_prepare_for_firmware(const ColdcellOptions *options, const char *enroller,
                                  const char *const *threats, const Selection *selection,
                                  GError **error);
/* One of its attacks alone, under other options. Only the attack's result has a meaning. */
Audit *audit_prepare_again(const Audit *first, const ColdcellOptions *options, const char *path,
                           GError **error);
void audit_free(Audit *audit);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Audit, audit_free)

/* The rest are for after a campaign_run that had the audit as a listener. */

/* Whether it has a say in its threat's verdict. */
bool attack_counts(const AttackResult *attack);
Finding audit_verdict(const Audit *audit, uint32_t threat);
/* If T4 has succeeded, finds where the secrets are, on boards where an engine can tell. */
void audit_find_copies(Audit *audit);
/* Whether it is vulnerable, and the target accepts that. */
bool audit_accepts(const Audit *audit, uint32_t threat);
/* The worst verdict of a threat that is not accepted. */
Finding audit_worst(const Audit *audit);
bool audit_passes(const Audit *audit); /* or is undecided */
/* One-sided at 95 %, on the chance of harm in a trial like those that were run. */
double attack_bound(const AttackResult *attack);

#endif
