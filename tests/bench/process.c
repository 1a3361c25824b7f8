/* Running programs, and measuring what they cost. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#include "tests/bench/bench.h"

#define GUEST "'" BUILD_FOLDER "/tests/guests/bench-%s.elf'"

void require(bool holds, const char *command)
{
    if (!holds) {
        (void)fprintf(stderr, "bench: this failed: %s\n", command);
        exit(2);
    }
}

char *output_of_command(const char *command)
{
    char *printed = NULL;
    int status = 0;

    require(g_spawn_command_line_sync(command, &printed, NULL, &status, NULL) && status == 0,
            command);
    return printed;
}

double cpu_seconds(const struct rusage *used)
{
    return (double)(used->ru_utime.tv_sec + used->ru_stime.tv_sec) +
           (double)(used->ru_utime.tv_usec + used->ru_stime.tv_usec) / 1e6;
}

double seconds_of_children(void)
{
    struct rusage used;

    getrusage(RUSAGE_CHILDREN, &used);
    return cpu_seconds(&used);
}

Measure measure_command(const char *command)
{
    g_auto(GStrv) words = NULL;
    g_autofree char *said = NULL;
    const double start = seconds_of_children();
    int status = 0;

    require(g_shell_parse_argv(command, NULL, &words, NULL) &&
                g_spawn_sync(NULL, words, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL,
                             NULL, NULL, NULL, &said, &status, NULL) &&
                status == 0,
            command);
    return (Measure){seconds_of_children() - start, strtoull(said + strcspn(said, " "), NULL, 10)};
}

Measure measure_coldcell(const char *guest, const char *flags)
{
    g_autofree char *command = g_strdup_printf(COLDCELL " run " GUEST " --stats %s", guest, flags);

    return measure_command(command);
}

Measure measure_guest_alone(const char *guest, const char *flags)
{
    Measure run = measure_coldcell(guest, flags);

    run.seconds -= measure_coldcell("nothing", flags).seconds;
    run.seconds = MAX(run.seconds, 1e-3);
    return run;
}

Measure measure_nrf52840dk(const char *guest, const char *flags)
{
    g_autofree char *command =
        g_strdup_printf(COLDCELL " run --machine nrf52840dk '" BUILD_FOLDER
                                 "/tests/guests/nrf52840dk/%s.elf' --stats %s",
                        guest, flags);

    return measure_command(command);
}

Measure measure_stock_qemu(const char *guest, const char *flags)
{
    g_autofree char *command = g_strdup_printf(
        "qemu-system-arm -M stm32vldiscovery -nodefaults -display none -semihosting -kernel " GUEST
        " %s",
        guest, flags);

    return measure_command(command);
}

double time_stock_guest_alone(const char *guest, const char *flags)
{
    return measure_stock_qemu(guest, flags).seconds - measure_stock_qemu("nothing", flags).seconds;
}

static double number_in_proc(const char *path, const char *label)
{
    g_autofree char *text = NULL;

    require(g_file_get_contents(path, &text, NULL, NULL) && strstr(text, label), path);
    return strtod(strstr(text, label) + strlen(label), NULL);
}

static double peak_mib(GPid process)
{
    g_autofree char *status = g_strdup_printf("/proc/%d/status", process);

    return number_in_proc(status, "VmHWM:") / 1024;
}

static GPid child_of(GPid parent)
{
    g_autofree char *command = g_strdup_printf("pgrep -P %d", parent);
    g_autofree char *listed = output_of_command(command);

    return (GPid)strtol(listed, NULL, 10);
}

void measure_memory(const char *guest, uint64_t early_lines, uint64_t late_lines, double mib[2])
{
    g_autofree char *command = g_strdup_printf(COLDCELL " run " GUEST, guest);
    g_auto(GStrv) words = NULL;
    GPid client = 0;
    GPid worker = 0;
    int output = -1;
    FILE *lines = NULL;
    char line[256];

    require(g_shell_parse_argv(command, NULL, &words, NULL) &&
                g_spawn_async_with_pipes(NULL, words, NULL, G_SPAWN_DO_NOT_REAP_CHILD, NULL, NULL,
                                         &client, NULL, &output, NULL, NULL),
            command);
    lines = fdopen(output, "r");
    for (uint64_t count = 1; count <= late_lines; count++) {
        require(fgets(line, sizeof line, lines) != NULL, command);
        worker = worker ? worker : child_of(client);
        if (count == early_lines || count == late_lines) {
            mib[count == late_lines] = peak_mib(client) + peak_mib(worker);
        }
    }
    kill(client, SIGTERM);
    (void)fclose(lines);
    waitpid(client, NULL, 0);
}
