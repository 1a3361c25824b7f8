#include "emulator/hw/config_fields.h"

#include <string.h>

#include "emulator/hw/board.h"
#include "emulator/hw/profile.h"
#include "emulator/util/error.h"
#include "emulator/util/quantity.h"
#include "emulator/util/text.h"
#include "sram_model/sampler.h"

static bool check_machine(G_GNUC_UNUSED const Field *field, const char *name,
                          G_GNUC_UNUSED void *config, GError **error)
{
    return machine_find(name, error) != NULL;
}

static bool set_sram(G_GNUC_UNUSED const Field *field, const char *value, void *record,
                     G_GNUC_UNUSED GError **error)
{
    static const char *const sources[] = {"physics", "zero", "ones", NULL};
    const int32_t source = text_choose(value, sources, "source", NULL);
    BoardConfig *config = record;

    config->sram = source < 0 ? SRAM_DUMP : (SramSource)source;
    config->sram_dump = source < 0 ? text_intern(value) : NULL;
    return true;
}

static bool set_profile(G_GNUC_UNUSED const Field *field, const char *value, void *record,
                        GError **error)
{
    const SramProfile *profile = profile_load(value, error);
    BoardConfig *config = record;

    if (profile && profile->clone.from >= machine_sram_size(config->machine)) {
        return bad_input(error, "%s: the cells that it clones lie past the end of %s's SRAM", value,
                         config->machine->name);
    }
    config->profile = profile ? profile : config->profile;
    return profile != NULL;
}

static bool set_engine(const Field *field, const char *value, void *record, GError **error)
{
    BoardConfig *config = record;
    const CpuType *cpu = config->machine->cpu.type;
    const int32_t index = text_choose(value, field->choices, "engine", error);

    config->engine = field->choices[MAX(index, 0)];
    return index >= 0 && (g_strv_contains(cpu->engines, config->engine) ||
                          bad_input(error, "%c%s has no %s, so it cannot run %s",
                                    g_ascii_toupper(*config->engine), config->engine + 1,
                                    cpu->title, config->machine->name));
}

static bool set_capacitance(G_GNUC_UNUSED const Field *field, const char *value, void *record,
                            GError **error)
{
    double farads = 0;
    const bool parsed = parse_farads(value, &farads, error);

    ((BoardConfig *)record)->farads = (float)farads;
    return parsed;
}

static bool set_load(G_GNUC_UNUSED const Field *field, const char *value, void *record,
                     GError **error)
{
    BoardConfig *config = record;
    double ohms = 0;
    const bool parsed = parse_load(value, config->machine->nominal_mv, &ohms, error);

    config->ohms = (float)ohms;
    return parsed;
}

/* These parse into the whole of a BoardConfig. */
static const FieldType machine_type = {"NAME|FILE", .parse = check_machine};
static const FieldType sram_type = {"SOURCE", .parse = set_sram};
static const FieldType profile_type = {"NAME|FILE", .parse = set_profile};
static const FieldType engine_type = {"NAME", .parse = set_engine};
static const FieldType capacitance_type = {"47uF", .parse = set_capacitance};
static const FieldType load_type = {"1mA", .parse = set_load};

const Field board_options[] = {
    {"machine", &machine_type,
     .help = "A board that `coldcell machines` lists, or a board file (without a scenario, "
             "the firmware suggests one)"},
    FIELD("chip", field_count, BoardConfig, chip,
          "The individual chip, which fixes its SRAM cells and unique ID", .initial = "1",
          .most = INT64_MAX),
    FIELD("seed", field_count, BoardConfig, seed,
          "The seed for all noise; `random` picks one and prints it", .initial = "1",
          .most = INT64_MAX),
    FIELD("temperature", field_temperature, BoardConfig, celsius, "The chip's temperature",
          .initial = "25C"),
    FIELD("age", field_duration, BoardConfig, age, "Age the chip by this much typical use",
          .example = "0y"),
    {"profile", &profile_type, .help = "The SRAM's constants; `coldcell sram profiles` lists them"},
    {"sram", &sram_type, .help = "What RAM powers up as: physics, zero, ones, or a dump FILE"},
    {"engine", &engine_type, .help = "The CPU emulator", .initial = "qemu",
     .choices = (const char *const[]){"qemu", "unicorn", NULL}},
    {"capacitance", &capacitance_type,
     .help = "The capacitance that holds the supply up during a cut", .initial = "0F"},
    {"load", &load_type, .help = "The current or resistance that drains that capacitance",
     .initial = "1mA"},
    FIELD("worst", field_choices, BoardConfig, worst,
          "Use the worst case of the assumed constants in these parts of the SRAM model",
          FIELD_SEVERAL, .noun = "part of the SRAM model",
          .choices = (const char *const[]){PROFILE_PART_NAMES, "all", "none", NULL}),
    {0},
};

const Field health_options[] = {
    FIELD("allow", field_choices, BoardConfig, allowed, "Do not fail on these kinds of trouble",
          FIELD_SEVERAL, .noun = "trouble",
          .choices = (const char *const[]){"fault", "reset_loop", "spin", "none", NULL}),
    FIELD("strict", field_truth, BoardConfig, is_strict,
          "Also fail on any guest error, or use of what is not modelled"),
    {0},
};

BoardConfig config_default(const Machine *machine)
{
    BoardConfig config = {machine, .profile = profile_load(machine->sram_profile, NULL)};

    fields_set_initial(board_options, &config);
    machine_default_options(machine, config.options);
    for (const char *const *pair = machine->common_options; pair && *pair; pair += 2) {
        config_set(&config, pair[0], pair[1], NULL);
    }
    return config;
}

const Field *config_option_at(uint32_t index)
{
    const uint32_t of_board = G_N_ELEMENTS(board_options) - 1;
    const Field *field =
        index < of_board ? &board_options[index] : &health_options[index - of_board];

    return field->name ? field : NULL;
}

const Field *config_option(const char *name)
{
    const Field *field = field_find(board_options, name);

    return field ? field : field_find(health_options, name);
}

bool config_is_common_option(const char *name)
{
    return config_option(name) != NULL;
}

bool config_is_machine_option(const Machine *machine, const char *name)
{
    return machine_find_option(machine, name, NULL) >= 0;
}

/* `all` leaves out the noise, whose end is the opposite of that of the cells. */
uint32_t config_worst_parts(const BoardConfig *config)
{
    const uint32_t all = config->worst >> PROFILE_PARTS & 1 ? BIT(PROFILE_NOISE) - 1 : 0;

    return (config->worst | all) & (BIT(PROFILE_PARTS) - 1);
}

bool config_set(BoardConfig *config, const char *name, const char *value, GError **error)
{
    const Field *field = config_option(name);
    int32_t index = 0;

    if (field) {
        memset(field_in(field, config), 0, field->size); /* or a list would add to the last */
        if (!field_parse(field, value, config, error)) {
            return false;
        }
        config->profile = profile_worst_case(config->profile, config_worst_parts(config));
        return true;
    }
    index = machine_find_option(config->machine, name, error);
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
