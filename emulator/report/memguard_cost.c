#include "emulator/report/memguard_cost.h"

#include <math.h>

#include "emulator/report/json_values.h"

// clang-format off
const PublishedCost published_costs[] = {
    {"aes",       "AES",       98.76, 99.87, 99.63, 0.52},
    {"bignum",    "OpenECC",   99.01, 99.15, 98.42, 2.27},
    {"quicksort", "quicksort", 99.06, 98.91, 98.44, 0.37},
    {"bitcount",  "bitcount",  99.74, 96.09, 94.31, 0.57},
    {"patricia",  "patricia",  99.76, 92.60, 96.19, 0.70},
    {"sha",       "SHA1",      99.50, 98.93, 99.12, 1.04},
    {"fft",       "FFT",       93.06, 97.92, 97.94, 1.23},
    {"crc",       "CRC",       99.78, 99.48, 97.21, 0.88},
    {"basicmath", "basicmath", 97.65, 98.90, 98.61, 0.90},
    {0},
};
// clang-format on

/* Its least and most overhead, in percent; it gives no figures for the sizes between. */
static const double published_range[COST_CACHE_SIZES][2] = {
    {0.37, 2.27}, {NAN, NAN}, {NAN, NAN}, {0.06, 1.30}};

typedef struct {
    double data, all; /* in percent */
} Overhead;

static Overhead overhead_of(const ProgramCost *program, uint32_t size, MemguardMode mode)
{
    const MemguardCycles cycles = memguard_cycles(&program->runs[size][mode], mode);
    const double percent = 100.0 / (double)MAX(cycles.plain, 1);

    return (Overhead){percent * (double)cycles.for_data,
                      percent * (double)(cycles.for_data + cycles.for_code)};
}

static double cycles_per_instruction(const MemguardCounters *counters, MemguardMode mode)
{
    const MemguardCycles cycles = memguard_cycles(counters, mode);

    return (double)(cycles.plain + cycles.for_data + cycles.for_code) /
           (double)MAX(counters->instructions, 1);
}

typedef struct {
    char text[16];
} Cell;

static Cell cell(double percent)
{
    Cell result = {"-"};

    if (!isnan(percent)) {
        g_snprintf(result.text, sizeof result.text, "%.2f", percent);
    }
    return result;
}

static const ProgramCost *program_at(const GArray *programs, guint index)
{
    return &g_array_index(programs, ProgramCost, index);
}

static void put_runs(Page *page, const GArray *programs)
{
    page_heading(page, "Hit rates and overhead, in %");
    page_paragraph(page,
                   "Overhead is the cycles that a mode adds to those with the device off, whose "
                   "CPI is shown. The paper's device guards data alone; ours guards code too.");
    page_row(page, "Program\t>KiB\t>Fetches\t>Reads\t>Writes\t>CPI\t>paper\t>with code\t>hardened"
                   "\t>with code");
    for (guint i = 0; i < programs->len; i++) {
        const ProgramCost *program = program_at(programs, i);

        for (uint32_t size = 0; size < COST_CACHE_SIZES; size++) {
            const MemguardCounters *off = &program->runs[size][MEMGUARD_OFF];
            const HitRates rates = memguard_hit_rates(off);
            const Overhead paper = overhead_of(program, size, MEMGUARD_PAPER);
            const Overhead hardened = overhead_of(program, size, MEMGUARD_HARDENED);

            page_row(page, "%s\t%u\t%s\t%s\t%s\t%.2f\t%.2f\t%.2f\t%.2f\t%.2f",
                     size ? "" : program->name, 1U << size, cell(100 * rates.fetches).text,
                     cell(100 * rates.reads).text, cell(100 * rates.writes).text,
                     cycles_per_instruction(off, MEMGUARD_OFF), paper.data, paper.all,
                     hardened.data, hardened.all);
        }
    }
}

/* The least, the mean and the most. */
static void spread_of(const GArray *programs, uint32_t size, MemguardMode mode, double spread[3])
{
    spread[0] = INFINITY;
    spread[1] = spread[2] = 0;
    for (guint i = 0; i < programs->len; i++) {
        const double overhead = overhead_of(program_at(programs, i), size, mode).data;

        spread[0] = MIN(spread[0], overhead);
        spread[1] += overhead / programs->len;
        spread[2] = MAX(spread[2], overhead);
    }
}

static Plot *plot_sizes(const GArray *programs, MemguardMode mode)
{
    static const double kib[COST_CACHE_SIZES] = {1, 2, 4, 8};
    PlotAxis percent = {"Overhead for data, %", 0, .to = 2.5};
    double spread[3];
    double means[COST_CACHE_SIZES];
    Plot *plot = NULL;

    for (uint32_t size = 0; size < COST_CACHE_SIZES; size++) {
        spread_of(programs, size, mode, spread);
        means[size] = spread[1];
        axis_widen(&percent, 1.05 * spread[2]);
    }
    plot = plot_new(PLOT_HALF, (PlotAxis){"Data cache, KiB", 0.5, 8.5, .step = 1}, percent);
    for (uint32_t size = 0; size < COST_CACHE_SIZES; size += COST_CACHE_SIZES - 1) {
        plot_rectangle(plot, COLOUR_RED, kib[size] - 0.3, published_range[size][0], kib[size] + 0.3,
                       published_range[size][1]);
    }
    for (guint i = 0; i < programs->len; i++) {
        double overheads[COST_CACHE_SIZES];

        for (uint32_t size = 0; size < COST_CACHE_SIZES; size++) {
            overheads[size] = overhead_of(program_at(programs, i), size, mode).data;
        }
        plot_line(plot, COLOUR_PALE_BLUE, kib, overheads, COST_CACHE_SIZES);
    }
    plot_line(plot, COLOUR_BLUE, kib, means, COST_CACHE_SIZES);
    plot_key(plot, COLOUR_PALE_BLUE, "each program");
    plot_key(plot, COLOUR_BLUE, "their mean");
    plot_key(plot, COLOUR_RED, "the paper's range");
    return plot;
}

static void put_comparison(Page *page, const GArray *programs)
{
    page_heading(page, "Beside the paper");
    page_paragraph(page, "Overhead for data, in %%. Our cycle counts are assumed, not fitted, and "
                         "the programs are not the paper's.");
    page_row(page, ">KiB\t>Published: least\t>most\t>paper: least\t>mean\t>most\t>hardened: least"
                   "\t>mean\t>most");
    for (uint32_t size = 0; size < COST_CACHE_SIZES; size++) {
        double paper[3];
        double hardened[3];

        spread_of(programs, size, MEMGUARD_PAPER, paper);
        spread_of(programs, size, MEMGUARD_HARDENED, hardened);
        page_row(page, "%u\t%s\t%s\t%.2f\t%.2f\t%.2f\t%.2f\t%.2f\t%.2f", 1U << size,
                 cell(published_range[size][0]).text, cell(published_range[size][1]).text, paper[0],
                 paper[1], paper[2], hardened[0], hardened[1], hardened[2]);
    }
    for (MemguardMode mode = MEMGUARD_PAPER; mode < MEMGUARD_MODES && page_has_figures(page);
         mode++) {
        page_figure(page, plot_sizes(programs, mode), "Mode %s.", memguard_mode_names[mode]);
    }
    if (!program_at(programs, 0)->published) {
        return;
    }
    page_paragraph(page, "With 1 KiB, each pair is ours in mode paper, then the paper's Table 2.");
    page_row(page, "Program\tThe paper's\t>Fetches\t>Reads\t>Writes\t>Overhead");
    for (guint i = 0; i < programs->len; i++) {
        const ProgramCost *program = program_at(programs, i);
        const PublishedCost *published = program->published;
        const HitRates rates = memguard_hit_rates(&program->runs[0][MEMGUARD_PAPER]);

        page_row(page, "%s\t%s\t%.2f / %.2f\t%.2f / %.2f\t%.2f / %.2f\t%.2f / %.2f", program->name,
                 published->name, 100 * rates.fetches, published->fetches, 100 * rates.reads,
                 published->reads, 100 * rates.writes, published->writes,
                 overhead_of(program, 0, MEMGUARD_PAPER).data, published->overhead);
    }
}

static void put_storage(Page *page)
{
    page_heading(page, "Storage, for 2 MiB");
    page_row(page, "Mode\t>On the chip, %%\t>KiB\t>Off the chip, %%\t>KiB");
    for (MemguardMode mode = 0; mode < MEMGUARD_MODES; mode++) {
        const MemguardStorage storage = memguard_storage(mode);

        page_row(page, "%s\t%.2f\t%.0f\t%.2f\t%.0f", memguard_mode_names[mode],
                 100 * storage.on_chip, storage.on_chip * MEMGUARD_MEMORY / 1024,
                 100 * storage.off_chip, storage.off_chip * MEMGUARD_MEMORY / 1024);
    }
}

void report_memguard_cost(FILE *out, PageKind kind, const GArray *programs)
{
    Page *page = page_open(out, kind, "What the memory guard costs");

    put_runs(page, programs);
    put_comparison(page, programs);
    put_storage(page);
    page_close(page);
}

/* An undefined rate is left out. */
static json_t *run_json(const ProgramCost *program, uint32_t size, MemguardMode mode)
{
    const MemguardCounters *counters = &program->runs[size][mode];
    const HitRates rates = memguard_hit_rates(counters);
    const Overhead overhead = overhead_of(program, size, mode);

    return json_pack("{si ss sI sI so* so* so* sf sf sf}", "dcache", CACHE_SMALLEST << size, "mode",
                     memguard_mode_names[mode], "instructions", (json_int_t)counters->instructions,
                     "write_backs", (json_int_t)counters->write_backs, "fetch_hit_rate",
                     json_real(rates.fetches), "read_hit_rate", json_real(rates.reads),
                     "write_hit_rate", json_real(rates.writes), "cpi",
                     cycles_per_instruction(counters, mode), "data_overhead", overhead.data / 100,
                     "overhead", overhead.all / 100);
}

void report_memguard_cost_json(FILE *out, const GArray *programs)
{
    json_t *list = json_array();
    json_t *storage = json_object();
    json_t *root = json_pack("{so so}", "programs", list, "storage", storage);

    for (guint i = 0; i < programs->len; i++) {
        json_t *runs = json_array();

        for (uint32_t run = 0; run < COST_CACHE_SIZES * MEMGUARD_MODES; run++) {
            json_array_append_new(runs, run_json(program_at(programs, i), run / MEMGUARD_MODES,
                                                 run % MEMGUARD_MODES));
        }
        json_array_append_new(
            list, json_pack("{ss so}", "name", program_at(programs, i)->name, "runs", runs));
    }
    for (MemguardMode mode = 0; mode < MEMGUARD_MODES; mode++) {
        json_object_set_new(storage, memguard_mode_names[mode],
                            json_pack("{sf sf}", "on_chip", memguard_storage(mode).on_chip,
                                      "off_chip", memguard_storage(mode).off_chip));
    }
    json_write(out, root, JSON_INDENT(2) | JSON_REAL_PRECISION(6));
}
