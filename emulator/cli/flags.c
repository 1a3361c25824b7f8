#include "emulator/cli/flags.h"

#include <string.h>

#include "emulator/features/exercise/exercise.h"
#include "emulator/util/text.h"

const Flag *flags_find(const GPtrArray *known, const char *name)
{
    for (guint i = 0; i < known->len; i++) {
        const Flag *flag = known->pdata[i];

        if (g_str_equal(flag->name, name)) {
            return flag;
        }
    }
    return NULL;
}

bool flag_is_list(const Flag *flag)
{
    return g_strcmp0(flag->argument, "LIST") == 0;
}

static char *name_in(const char *word)
{
    const char *name = word + strspn(word, "-");

    return g_strndup(name, strcspn(name, "="));
}

static const Flag *flag_of(const GPtrArray *known, const char *word)
{
    g_autofree char *name = name_in(word);

    return strspn(word, "-") == 2 ? flags_find(known, name) : NULL;
}

static bool refuse_unknown(const GPtrArray *known, const char *word, GError **error)
{
    g_autofree char *name = name_in(word);
    const int length = (int)strcspn(word, "=");
    Spelling spelling = {.wrong = name};

    if (flags_find(known, name) || g_str_equal(name, "help")) {
        return bad_input(error, "unknown flag '%.*s'; did you mean '--%s'?", length, word, name);
    }
    for (guint i = 0; i < known->len; i++) {
        spelling_offer(&spelling, ((const Flag *)known->pdata[i])->name);
    }
    return bad_input(error, "unknown flag '%.*s'%s", length, word,
                     *spelling_hint(&spelling) ? spelling.hint : "; --help lists them");
}

/* `given` has the value of each setting so far. --chip 2 and --option chip=3 are one setting. */
static bool check_is_not_replaced(GHashTable *given, const Flag *flag, const char *value,
                                  GError **error)
{
    const char *equals = g_str_equal(flag->argument, "NAME=VALUE") ? strchr(value, '=') : NULL;
    g_autofree char *name = equals ? g_ascii_strdown(value, equals - value) : g_strdup(flag->name);
    char *setting =
        g_strconcat(flag->take == cli_take_parameter ? "the parameter " : "", name, NULL);
    const char *own = equals ? equals + 1 : value;
    const char *earlier = g_hash_table_lookup(given, setting);
    const bool repeats = flag->values || flag->take == cli_take_firmware || flag_is_list(flag);
    const bool sound = repeats || !earlier || g_str_equal(earlier, own) ||
                       bad_input(error, "%s%s is given twice, as '%s' and as '%s'; give it once",
                                 equals ? "" : "--", setting, earlier, own);

    g_hash_table_insert(given, setting, (char *)own);
    return sound;
}

bool flags_check(char **words, const GPtrArray *known, GError **error)
{
    static const char *const helps[] = {"-h", "-?", "--help", "--help-all", NULL};
    g_autoptr(GHashTable) given = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    for (char **word = words; *word && !g_str_equal(*word, "--"); word++) {
        const Flag *flag = flag_of(known, *word);
        const char *equals = strchr(*word, '=');
        const char *value = NULL;

        if (**word != '-' || !(*word)[1] || g_strv_contains(helps, *word)) {
            continue;
        }
        if (!flag) {
            return refuse_unknown(known, *word, error);
        }
        if (!flag->argument) {
            if (equals) {
                return bad_input(error, "--%s takes no value; give it alone, or leave it out",
                                 flag->name);
            }
            continue;
        }
        /* An unset variable leaves an empty value, or lets the next flag stand in for one. */
        value = equals ? equals + 1 : *++word;
        if (!value || !*value || (!equals && flag_of(known, value))) {
            return bad_input(error, "--%s: its value is %s; write it as --%s %s", flag->name,
                             value && !*value ? "empty" : "missing", flag->name, flag->argument);
        }
        if (!check_is_not_replaced(given, flag, value, error)) {
            return false;
        }
    }
    return true;
}

bool flags_check_parameters(const ColdcellOptions *options, GError **error)
{
    const Overrides *overrides = options->overrides;
    g_autofree char *path = NULL;
    g_autoptr(Scenario) scenario = NULL;
    g_autoptr(Target) target = NULL;
    Scenario of_target = {0};

    if (overrides->parameters->len == 0) {
        return true;
    }
    path = options->scenario ? exercise_find(options->scenario, NULL, NULL) : NULL;
    scenario = path ? scenario_open(path, overrides, NULL) : NULL;
    of_target.target = target = overrides->target ? target_read(overrides->target, NULL) : NULL;
    if ((options->scenario && !scenario) || (overrides->target && !target)) {
        return true;
    }
    for (guint i = 0; i < overrides->parameters->len; i += 2) {
        Spelling spelling = {.wrong = overrides->parameters->pdata[i]};

        if (!scenario_has_setting(scenario ? scenario : &of_target, spelling.wrong, &spelling)) {
            return bad_input(error, "--set: there is no parameter '%s'%s", spelling.wrong,
                             spelling_hint(&spelling));
        }
    }
    return true;
}
