/* coldcell sram enrol */
#include <string.h>

#include "emulator/cli/cli.h"
#include "emulator/image/dump_folder.h"
#include "emulator/image/image.h"
#include "emulator/util/quantity.h"
#include "guest/puf/bytes.h"
#include "guest/puf/helper.h"
#include "sram_model/analysis/tally.h"

enum { KEY_CELLS, PROBE_CELLS, REGIONS };
enum { CELL_BYTES = EXTRACTOR_CELLS + HELPER_PROBE_BYTES, CELL_BITS = 8 * CELL_BYTES };
/* In percent. Noise, even in the cold, is about 10, and another chip about 50. */
enum { MOST_DISTANCE = 20, LEAST_ONES = 30, MOST_ONES = 70 };

static const struct {
    const char *symbol;
    uint32_t size;
} regions[REGIONS] = {{"puf_key_cells", EXTRACTOR_CELLS}, {"puf_probe_cells", HELPER_PROBE_BYTES}};

typedef struct {
    DumpSeries series;
    ExtractorCode code;
    const char *machine, *firmware, *out;
    uint64_t dump_address; /* if they do not say */
    uint32_t addresses[REGIONS];

    uint8_t first[CELL_BYTES];
    Tally *tally;
    uint32_t foreign_readouts;
    const char *uncovered; /* a region's symbol */
    Sha256 all_readouts;
} Enrolment;

static bool parse(Invocation *call, Enrolment *enrolment, GError **error)
{
    static const Usage usage = {
        "DIR --firmware ELF --out FILE",
        "Makes helper data for the guest PUF library from one chip's dumps, and prints the\n"
        "SHA-256 of its key. The code must be that of the firmware's PufConfig.",
        .examples = "Example:\n  coldcell sram enrol board-a --firmware app.elf --debias --out "
                    "helper.bin\n",
    };
    const char *offset = NULL;
    const char *repetitions = NULL;
    const char *debias = NULL;
    const char *address = NULL;
    uint64_t offset_bytes = EXTRACTOR_MOST_OFFSET;
    uint64_t repeats = 5;
    const Flag flags[] = {
        {"firmware", "ELF", "The program that will use the key", .value = &enrolment->firmware},
        {"machine", "m3", "The board that it is for", .value = &enrolment->machine},
        {"out", "FILE", "The helper data, for the start of the store", .value = &enrolment->out},
        {"offset", "24", "The code offset's bytes", .value = &offset},
        {"repetitions", "5", "Of each bit of the code", .value = &repetitions},
        {"debias", NULL, "For firmware with PUF_DEBIAS", .value = &debias},
        {"address", "ADDRESS", "Where the dumps start, if they do not say (default: all SRAM)",
         .value = &address},
        {0},
    };

    if (!cli_parse(call, &usage, flags, error) ||
        !cli_count("offset", offset, EXTRACTOR_MOST_OFFSET, &offset_bytes, error) ||
        !cli_count("repetitions", repetitions, EXTRACTOR_MOST_REPETITIONS, &repeats, error) ||
        !cli_count("address", address, UINT32_MAX, &enrolment->dump_address, error)) {
        return false;
    }
    enrolment->code = (ExtractorCode){(uint32_t)offset_bytes, (uint32_t)repeats, debias != NULL};
    return (g_strv_length(call->words) == 2 || bad_input(error, "name one chip's dumps")) &&
           (enrolment->firmware || bad_input(error, "--firmware is missing")) &&
           (enrolment->out || bad_input(error, "--out is missing")) &&
           (extractor_sketch_size(&enrolment->code) ||
            bad_input(error, "--offset must be a multiple of 3, and --repetitions odd"));
}

static bool find_regions(Enrolment *enrolment, GError **error)
{
    const Machine *machine = machine_find(enrolment->machine, error);
    g_autoptr(Image) image = machine ? image_read(enrolment->firmware, machine, error) : NULL;

    for (uint32_t i = 0; image && i < REGIONS; i++) {
        const Symbol *symbol =
            image->symbols ? symbols_find(image->symbols, regions[i].symbol) : NULL;

        if (!symbol || symbol->size != regions[i].size) {
            return bad_input(error,
                             "%s: has no '%s'; give the ELF file of a program that uses "
                             "the PUF library's key",
                             enrolment->firmware, regions[i].symbol);
        }
        enrolment->addresses[i] = machine_unalias(machine, symbol->address);
    }
    if (image && !enrolment->dump_address) {
        enrolment->dump_address = machine_memory(machine, MEMORY_SRAM)->base;
    }
    return image != NULL;
}

static void take(DumpSeries *series, const uint8_t *bytes)
{
    Enrolment *enrolment = (Enrolment *)series;
    const uint64_t start = series->addressed_path ? series->address : enrolment->dump_address;
    uint8_t cells[CELL_BYTES];

    for (uint32_t i = 0, filled = 0; i < REGIONS; filled += regions[i++].size) {
        const uint64_t address = enrolment->addresses[i];

        if (address < start || address - start + regions[i].size > series->taken_size) {
            enrolment->uncovered = regions[i].symbol;
            return;
        }
        memcpy(cells + filled, bytes + (address - start), regions[i].size);
    }
    if (enrolment->tally->patterns == 0) {
        memcpy(enrolment->first, cells, CELL_BYTES);
    }
    enrolment->foreign_readouts +=
        100 * bytes_distance(cells, enrolment->first, CELL_BYTES) > MOST_DISTANCE * CELL_BITS;
    tally_add(enrolment->tally, cells);
    sha256_add(&enrolment->all_readouts, bytes, series->taken_size);
}

static void pass_over(G_GNUC_UNUSED DumpSeries *series, const char *path, const char *why)
{
    cli_say("note: %s is passed over: %s", path, why);
}

/* A tie goes to the first readout. */
static void vote(const Enrolment *enrolment, uint8_t cells[CELL_BYTES])
{
    const uint32_t *ones = tally_ones(enrolment->tally);
    const uint32_t readouts = enrolment->tally->patterns;

    memcpy(cells, enrolment->first, CELL_BYTES);
    for (uint32_t bit = 0; bit < CELL_BITS; bit++) {
        const uint32_t agreeing = cells[bit / 8] >> bit % 8 & 1 ? ones[bit] : readouts - ones[bit];

        cells[bit / 8] ^= (uint8_t)((agreeing < readouts - agreeing) << bit % 8);
    }
}

static bool read_cells(Enrolment *enrolment, const char *path, uint8_t cells[CELL_BYTES],
                       GError **error)
{
    uint32_t count = 0;
    uint32_t percent_ones = 0;

    sha256_start(&enrolment->all_readouts);
    if (!dump_series_read(&enrolment->series, path, &count, error)) {
        return false;
    }
    if (enrolment->uncovered) {
        return bad_input(error, "%s: the dumps do not cover '%s'", path, enrolment->uncovered);
    }
    vote(enrolment, cells);
    percent_ones = 100 * bytes_distance(cells, NULL, CELL_BYTES) / CELL_BITS;
    return (count > 0 || bad_input(error, "%s: is no dump", path)) &&
           (enrolment->foreign_readouts == 0 ||
            bad_input(error, "%s: its readouts are not all of one chip", path)) &&
           ((percent_ones >= LEAST_ONES && percent_ones <= MOST_ONES) ||
            bad_input(error,
                      "%s: %u %% of the key's cells are 1, so something has overwritten them", path,
                      percent_ones));
}

static bool write_helper(const Enrolment *enrolment, const Helper *helper,
                         const uint8_t key[SHA256_SIZE], GError **error)
{
    g_autofree char *identity = g_compute_checksum_for_data(G_CHECKSUM_SHA256, key, SHA256_SIZE);
    Helper stored = *helper;
    OutputFile file = {0};
    FILE *terminal = NULL;

    if (!guard_open(&file, enrolment->out, KIND_HELPER_DATA, error)) {
        return false;
    }
    terminal = output_is_stdout(&file) ? stderr : stdout;
    stored.enrolled = machine_order(machine_find(enrolment->machine, NULL), stored.enrolled, 4);
    (void)fwrite(&stored, sizeof stored, 1, file.stream);
    if (!output_commit(&file, error)) {
        return false;
    }
    (void)fprintf(terminal, "%s\n", identity);
    return true;
}

ColdcellStatus command_sram_enrol(Invocation *call, GError **error)
{
    g_autoptr(Tally) tally = tally_new(CELL_BYTES);
    Enrolment enrolment = {
        .series = {.most_size = DUMP_MOST_BYTES, .take = take, .pass_over = pass_over},
        .machine = machines[0]->name,
        .tally = tally,
    };
    uint8_t cells[CELL_BYTES];
    uint8_t offset[SHA256_SIZE];
    uint8_t key[SHA256_SIZE];
    Helper helper;
    bool is_done = false;

    if (parse(call, &enrolment, error) && find_regions(&enrolment, error) &&
        read_cells(&enrolment, call->words[1], cells, error)) {
        /* As secret as the dumps, which hold the key anyway. */
        sha256_finish(&enrolment.all_readouts, offset);
        is_done =
            (helper_make(&helper, &enrolment.code, cells, cells + EXTRACTOR_CELLS, offset, key) ||
             bad_input(error, "too few pairs of cells differ to debias so long a code")) &&
            write_helper(&enrolment, &helper, key, error);
    }
    dump_series_clear(&enrolment.series);
    return is_done ? COLDCELL_OK : COLDCELL_BAD_INPUT;
}
