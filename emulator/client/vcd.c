#include "emulator/client/vcd.h"

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

#include "emulator/util/bytes.h"
#include "emulator/util/error.h"

/* So many changes wait to be put in order. One that comes later still is written when it comes. */
enum { HELD_BACK = 1 << 16 };
enum { FIRST_CODE = 'A', CODES = 26 };

typedef struct {
    VTime when;
    uint32_t signal, value;
} Change;

struct Vcd {
    const Machine *machine;
    GArray *pending;
    FILE *body; /* the header has to wait until all signals are known */
    uint64_t written_ns, end_ns;
    uint32_t values[MACHINE_MAX_SIGNALS];
    bool has_changed[MACHINE_MAX_SIGNALS];
};

Vcd *vcd_new(GError **error)
{
    g_autofree char *path = NULL;
    g_autoptr(GError) reason = NULL;
    const int file = g_file_open_tmp(NULL, &path, &reason);
    Vcd *vcd = NULL;

    if (file < 0) {
        error_raise(error, ERROR_CANNOT_RUN, "%s", reason->message);
        return NULL;
    }
    unlink(path);
    vcd = g_new0(Vcd, 1);
    vcd->pending = g_array_new(FALSE, FALSE, sizeof(Change));
    vcd->body = fdopen(file, "w+b");
    return vcd;
}

void vcd_free(Vcd *vcd)
{
    g_array_unref(vcd->pending);
    (void)fclose(vcd->body);
    g_free(vcd);
}

static void write_code(FILE *out, uint32_t signal)
{
    do {
        (void)fputc((int)(FIRST_CODE + signal % CODES), out);
        signal /= CODES;
    } while (signal);
}

static void write_value(FILE *out, uint32_t signal, uint32_t value)
{
    if (signal == SIGNAL_SUPPLY) {
        (void)fprintf(out, "r%u.%03u ", value / 1000, value % 1000);
    } else {
        (void)fputc("z01"[value], out);
    }
    write_code(out, signal);
    (void)fputc('\n', out);
}

static int compare_times(const void *a, const void *b)
{
    return compare_numbers(((const Change *)a)->when, ((const Change *)b)->when);
}

static void write_earliest(Vcd *vcd, guint count)
{
    g_array_sort(vcd->pending, compare_times); /* stable */
    for (guint i = 0; i < count; i++) {
        const Change *change = &g_array_index(vcd->pending, Change, i);

        vcd->end_ns = MAX(vcd->end_ns, vtime_to_ns(change->when));
        if (change->value == vcd->values[change->signal]) {
            continue;
        }
        if (vcd->end_ns > vcd->written_ns) {
            vcd->written_ns = vcd->end_ns;
            (void)fprintf(vcd->body, "#%" PRIu64 "\n", vcd->written_ns);
        }
        vcd->values[change->signal] = change->value;
        vcd->has_changed[change->signal] = true;
        write_value(vcd->body, change->signal, change->value);
    }
    g_array_remove_range(vcd->pending, 0, count);
}

void vcd_add(Vcd *vcd, const Machine *machine, uint32_t signal, VTime when, uint32_t value)
{
    const Change change = {when, signal, value};

    vcd->machine = machine;
    g_array_append_val(vcd->pending, change);
    if (vcd->pending->len == 2 * HELD_BACK) {
        write_earliest(vcd, HELD_BACK);
    }
}

static void write_header(const Vcd *vcd, FILE *out)
{
    (void)fprintf(out, "$version coldcell $end\n$timescale 1 ns $end\n$scope module %s $end\n",
                  vcd->machine ? vcd->machine->name : "board");
    for (uint32_t signal = 0; signal < MACHINE_MAX_SIGNALS; signal++) {
        if (vcd->has_changed[signal]) {
            g_autofree char *name = machine_signal_name(vcd->machine, signal);

            (void)fputs(signal == SIGNAL_SUPPLY ? "$var real 64 " : "$var wire 1 ", out);
            write_code(out, signal);
            (void)fprintf(out, " %s $end\n", name);
        }
    }
    (void)fputs("$upscope $end\n$enddefinitions $end\n#0\n", out);
    for (uint32_t signal = 0; signal < MACHINE_MAX_SIGNALS; signal++) {
        if (vcd->has_changed[signal]) {
            write_value(out, signal, 0);
        }
    }
}

bool vcd_write(Vcd *vcd, FILE *out, GError **error)
{
    char chunk[1 << 16];
    size_t size = 0;

    write_earliest(vcd, vcd->pending->len);
    /* Readers show a value only up to the last time in the file. */
    (void)fprintf(vcd->body, "#%" PRIu64 "\n", MAX(vcd->end_ns, vcd->written_ns + 1));
    if (ferror(vcd->body) || fseek(vcd->body, 0, SEEK_SET) != 0) {
        return cannot_run(error, "the signals do not fit in %s: %s", g_get_tmp_dir(),
                          g_strerror(errno));
    }
    write_header(vcd, out);
    while ((size = fread(chunk, 1, sizeof chunk, vcd->body)) > 0) {
        (void)fwrite(chunk, 1, size, out);
    }
    return true;
}
