#include "emulator/hw/config.h"

#include "emulator/hw/board.h"
#include "emulator/hw/profile.h"
#include "emulator/util/error.h"
#include "emulator/util/quantity.h"
#include "emulator/util/text.h"
#include "sram_model/sampler.h"

const char *const config_common_names[] = {
    "machine", "chip",   "seed",  "temperature", "age", "profile",
    "sram",    "engine", "allow", "strict",      NULL,
};
const char *const trouble_names[] = {"fault", "reset_loop", "spin", "none", NULL};

static const char *const engines[] = {"qemu", "unicorn", NULL};

BoardConfig config_default(const Machine *machine)
{
    BoardConfig config = {
        .machine = machine,
        .engine = engines[0],
        .profile = profile_load(machine->sram_profile, NULL),
        .chip = 1,
        .seed = 1,
        .celsius = 25,
    };

    for (uint32_t i = 0; machine->options[i].name; i++) {
        machine->options[i].parse(machine->options[i].initial, &config.options[i], NULL);
    }
    return config;
}

bool config_is_common_option(const char *name)
{
    return text_choose(name, config_common_names, "option", NULL) >= 0;
}

static int32_t find_machine_option(const Machine *machine, const char *name, GError **error)
{
    const char *names[MACHINE_MAX_OPTIONS + 1] = {0};

    for (uint32_t i = 0; machine->options[i].name; i++) {
        names[i] = machine->options[i].name;
    }
    return text_choose(name, names, "option", error);
}

bool config_is_machine_option(const Machine *machine, const char *name)
{
    return find_machine_option(machine, name, NULL) >= 0;
}

static void set_sram(BoardConfig *config, const char *value)
{
    static const char *const sources[] = {"physics", "zero", "ones", NULL};
    const int32_t source = text_choose(value, sources, "source", NULL);

    config->sram = source < 0 ? SRAM_DUMP : (SramSource)source;
    config->sram_dump = source < 0 ? text_kept(value) : NULL;
}

static bool set_profile(BoardConfig *config, const char *value, GError **error)
{
    const SramProfile *profile = profile_load(value, error);

    if (profile && profile->clone.from >= machine_sram_size(config->machine)) {
        return bad_input(error, "%s: the cells that it clones lie past the end of %s's SRAM", value,
                         config->machine->name);
    }
    config->profile = profile ? profile : config->profile;
    return profile != NULL;
}

static bool set_allowed(BoardConfig *config, const char *list, GError **error)
{
    g_auto(GStrv) names = g_strsplit(*list ? list : ",", ",", -1);

    config->allowed = 0;
    for (char **name = names; *name; name++) {
        const int32_t kind = text_choose(g_strstrip(*name), trouble_names, "trouble", error);

        if (kind < 0) {
            return false;
        }
        config->allowed |= BIT(kind) & (BIT(TROUBLES) - 1);
    }
    return true;
}

bool config_set(BoardConfig *config, const char *name, const char *value, GError **error)
{
    int32_t index = 0;

    if (text_same(name, "machine")) {
        return machine_find(value, error) != NULL;
    }
    if (text_same(name, "chip")) {
        return parse_count(value, 0, INT64_MAX, &config->chip, error);
    }
    if (text_same(name, "seed")) {
        return parse_count(value, 0, INT64_MAX, &config->seed, error);
    }
    if (text_same(name, "temperature")) {
        return parse_temperature(value, &config->celsius, error);
    }
    if (text_same(name, "age")) {
        return parse_duration(value, &config->age, error);
    }
    if (text_same(name, "profile")) {
        return set_profile(config, value, error);
    }
    if (text_same(name, "sram")) {
        set_sram(config, value);
        return true;
    }
    if (text_same(name, "allow")) {
        return set_allowed(config, value, error);
    }
    if (text_same(name, "strict")) {
        index = text_choose(value, (const char *[]){"false", "true", NULL}, "truth", error);
        config->is_strict = index > 0;
        return index >= 0;
    }
    if (text_same(name, "engine")) {
        index = text_choose(value, engines, "engine", error);
        config->engine = engines[MAX(index, 0)];
        return index == 0 ||
               (index > 0 && (config->machine->cpu.model != CPU_OR1200 ||
                              bad_input(error, "Unicorn has no OpenRISC, so it cannot run %s",
                                        config->machine->name)));
    }
    index = find_machine_option(config->machine, name, error);
    return index >= 0 &&
           config->machine->options[index].parse(value, &config->options[index], error);
}

bool config_choose_sampler(GError **error)
{
    const char *name = g_getenv("COLDCELL_SAMPLER");

    return !name || sram_sampler_use(name) ||
           bad_input(error, "COLDCELL_SAMPLER: this host cannot run '%s'; its widest is '%s'", name,
                     sram_sampler_in_use());
}
