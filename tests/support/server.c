#include "tests/support/server.h"

#include <netinet/in.h>
#include <poll.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* Only a test that is failing ever waits this long. */
enum { TIMEOUT_MS = 60000, TICK_MS = 10 };

static GPid running;

static void end_run(G_GNUC_UNUSED void *data)
{
    if (running) {
        kill(running, SIGKILL);
        waitpid(running, NULL, 0);
    }
    running = 0;
}

void start_command(const char *arguments)
{
    const char *words[] = {
        "bash", "-c", text_of("exec '" BUILD_FOLDER "/coldcell' %s >out 2>>err", arguments), NULL};

    write_file("err", "");
    assert_true(g_spawn_async(NULL, (char **)words, NULL,
                              G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD, NULL, NULL, &running,
                              NULL));
    scratch(&running, end_run);
}

const char *wait_for_word(const char *marker)
{
    for (int waited = 0; waited < TIMEOUT_MS; waited += TICK_MS) {
        const char *found = strstr(read_file("err", NULL), marker);

        if (found && strchr(found, '\n')) {
            found += strlen(marker);
            return text_of("%.*s", (int)strcspn(found, ";\n"), found);
        }
        poll(NULL, 0, TICK_MS);
    }
    fail_msg("no '%s' in: %s", marker, read_file("err", NULL));
    return NULL;
}

const char *start_run(const char *arguments, const char *marker)
{
    start_command(text_of("run %s", arguments));
    return wait_for_word(marker);
}

const char *run_gdb(const char *firmware, const char *target, const char *port,
                    const char *commands)
{
    write_file("commands",
               text_of("set confirm off\ntarget %s 127.0.0.1:%s\n%s", target, port, commands));
    return output_of("timeout 100 gdb-multiarch -nx -q -batch %s -x commands 2>&1", firmware);
}

void assert_in_order(const char *text, const char *const *parts)
{
    for (; *parts; parts++) {
        assert_contains(text, *parts);
        text = strstr(text, *parts) + strlen(*parts);
    }
}

int run_status(void)
{
    int status = 0;

    for (int waited = 0; waitpid(running, &status, WNOHANG) == 0; waited += TICK_MS) {
        assert_true(waited < TIMEOUT_MS);
        poll(NULL, 0, TICK_MS);
    }
    running = 0;
    assert_lacks(read_file("err", NULL), "Sanitizer");
    assert_lacks(read_file("err", NULL), "runtime error");
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

int connect_to(const char *port)
{
    const struct sockaddr_in address = {
        .sin_family = AF_INET,
        .sin_port = htons((uint16_t)g_ascii_strtoull(port, NULL, 10)),
        .sin_addr.s_addr = htonl(INADDR_LOOPBACK),
    };
    const int connection = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);

    assert_int_equal(connect(connection, (const struct sockaddr *)&address, sizeof address), 0);
    return connection;
}

void send_text(int descriptor, const char *text)
{
    assert_int_equal(write(descriptor, text, strlen(text)), strlen(text));
}

const char *receive_until(int descriptor, const char *pattern)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GString) text = g_string_new(NULL);
    char byte = 0;

    while (!g_regex_match(regex, text->str, 0, NULL)) {
        if (poll(&(struct pollfd){.fd = descriptor, .events = POLLIN}, 1, TIMEOUT_MS) != 1 ||
            read(descriptor, &byte, 1) != 1) {
            fail_msg("no '%s' in '%s'", pattern, text->str);
        }
        g_string_append_c(text, byte);
    }
    return text_of("%s", text->str);
}
