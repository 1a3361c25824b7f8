/* Ten times the input should cost no more than about ten times as much. */
#include <glib/gstdio.h>
#include <stdio.h>

#include "tests/bench/bench.h"

#define HEAD "coldcell: 1\nmachine: m3\nfirmware: bundled:guest/m3-seeds.elf\n"

typedef void Writer(FILE *file, uint32_t count);

static void write_steps(FILE *file, uint32_t count)
{
    (void)fputs(HEAD "steps:\n", file);
    for (uint32_t i = 0; i < count; i++) {
        (void)fprintf(file, "- assert: hw(noise(%u, 2048)) > 0\n", i);
    }
}

static void write_points(FILE *file, uint32_t count)
{
    (void)fprintf(file, HEAD "sweep: {t: 1..%u}\nsteps: [run: '${t}ns']\n", count);
}

static void write_records(FILE *file, uint32_t count)
{
    (void)fprintf(file,
                  HEAD "steps:\n- set: {i: 0}\n- repeat: {times: %u, steps: [record: {i: i + 1}]}\n"
                       "require: distinct(i) > 1\n",
                  count);
}

static void write_unread_console(FILE *file, uint32_t count)
{
    (void)fprintf(
        file, HEAD "steps:\n- never: 'panic.*'\n- repeat: {times: %u, steps: [wait_for: wake]}\n",
        count);
}

/* As S-records with a gap after each, last to first. */
static void write_scattered_image(FILE *file, uint32_t count)
{
    for (uint32_t i = count; i-- > 0;) {
        const uint32_t address = 0x08000000 + 10 + 2 * i;
        const uint32_t sum = 6 + (address >> 24) + (address >> 16) + (address >> 8) + address;

        (void)fprintf(file, "S306%08X00%02X\n", address, ~sum & 0xff);
    }
    /* The vectors, and a jump to itself. */
    (void)fputs("S30F080000000010002009000008FEE7C2\nS70508000009E9\n", file);
}

static void write_dump(FILE *file, uint32_t count)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);

    for (uint32_t i = 0; i < count; i++) {
        (void)fprintf(file, "%08x: %08x\n", 0x20000000 + 4 * i, g_rand_int(random));
    }
}

static double seconds_for(const char *words, Writer *write, uint32_t count)
{
    g_autofree char *path = NULL;
    FILE *file = fdopen(g_file_open_tmp(NULL, &path, NULL), "w");
    g_autofree char *command = g_strdup_printf(COLDCELL " %s '%s'", words, path);
    double seconds[ROUNDS];

    write(file, count);
    (void)fclose(file);
    for (uint32_t round = 0; round < ROUNDS; round++) {
        seconds[round] = measure_command(command).seconds;
    }
    (void)g_unlink(path);
    return median(seconds);
}

void bench_growth(void)
{
    static const struct {
        const char *what, *words;
        Writer *write;
        uint32_t usual;
    } inputs[] = {
        {"steps", "test", write_steps, 5000},
        {"points", "test --jobs 1", write_points, 200},
        {"records", "test", write_records, 100000},
        {"unread boots", "test", write_unread_console, 300},
        {"image records", "run --time 1ns", write_scattered_image, 20000},
        {"dump lines", "sram analyze", write_dump, 16384},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(inputs); i++) {
        const double usual = seconds_for(inputs[i].words, inputs[i].write, inputs[i].usual);
        const double tenfold = seconds_for(inputs[i].words, inputs[i].write, 10 * inputs[i].usual);
        g_autofree char *title = g_strdup_printf("time of 10 times the %s", inputs[i].what);
        g_autofree char *detail =
            g_strdup_printf("%.2f s, %.3f s for %u", tenfold, usual, inputs[i].usual);

        report(title, tenfold / usual, AT_MOST, 12, detail);
    }
}
