/* The sensor against libcoap's servers, and against servers of this test's that misbehave. All are
 * on loopback. */
#include <fcntl.h>
#include <netinet/in.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "emulator/util/text.h"
#include "tests/support/targets.h"

#define SENSOR BUILD_FOLDER "/guest/sensor/m3-sensor.elf"

static int bind_free_port(uint16_t *port)
{
    struct sockaddr_in address = {AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof address;
    const int descriptor = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);

    assert_int_equal(bind(descriptor, (struct sockaddr *)&address, size), 0);
    assert_int_equal(getsockname(descriptor, (struct sockaddr *)&address, &size), 0);
    *port = ntohs(address.sin_port);
    return descriptor;
}

static void stop(void *process)
{
    kill(GPOINTER_TO_INT(process), SIGKILL);
    waitpid(GPOINTER_TO_INT(process), NULL, 0);
}

/* It is stopped when the test ends. */
static uint16_t start_server(const char *command)
{
    uint16_t port = 0;
    g_auto(GStrv) words = NULL;
    GPid process = 0;

    close(bind_free_port(&port));
    words = g_strsplit(text_of("%s -A 127.0.0.1 -p %u", command, port), " ", -1);
    assert_true(
        g_spawn_async(NULL, words, NULL,
                      G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDOUT_TO_DEV_NULL,
                      NULL, NULL, &process, NULL));
    scratch(GINT_TO_POINTER(process), stop);
    output_of("for i in $(seq 100); do coap-client-notls -B 1 coap://127.0.0.1:%u/.well-known/core "
              "2>&1 | "
              "grep -q '^</' && exit; sleep 0.1; done; exit 1",
              port);
    return port;
}

static const char *identity_in(const char *console)
{
    assert_contains(console, "identity;");
    return text_of("%.32s", strstr(console, "identity;") + strlen("identity;"));
}

TEST(jose_and_our_verifier_take_a_reading_from_the_real_broker_and_reject_a_changed_one)
{
    const uint16_t port = start_server("coap-server-notls -d 10");
    const char *console = output_of(
        "coldcell run " SENSOR " --bridge 127.0.0.1:%u --until 'reading;taken' --time 60s", port);
    const char *identity = identity_in(console);

    assert_contains(console, "registration;taken");
    output_of("coap-client-notls -o rd.txt coap://127.0.0.1:%u/rd && coap-client-notls -o r.jws "
              "coap://127.0.0.1:%u/ps/%s",
              port, port, identity);
    output_of("coldcell verify --trust %s --jwk rd.txt > key.jwk", identity);
    assert_contains(output_of("jose jws ver -i r.jws -k key.jwk -O -"), "{\"n\":\"seq\",\"v\":4}");
    assert_contains(output_of("coldcell verify --trust %s rd.txt - < r.jws", identity), "accepted");

    output_of("printf '%%s.%%s.%%s' $(cut -d. -f1 r.jws) $(cut -d. -f2 r.jws | jose b64 dec -i - | "
              "sed 's/\"v\":4/\"v\":5/' | "
              "jose b64 enc -I -) $(cut -d. -f3 r.jws) > changed.jws");
    assert_int_equal(shell("jose jws ver -i changed.jws -k key.jwk").status, 1);
    write_file("ids.txt", text_of("\xef\xbb\xbfOur sensors\r\n\r\n%s, kitchen\r\n",
                                  (char *)scratch(g_ascii_strup(identity, -1), g_free)));
    assert_string_equal(
        output_of(
            "coldcell verify --trust ids.txt r.jws rd.txt changed.jws r.jws r.jws | cut -d: -f3"),
        " unregistered\n registered\n bad signature\n accepted\n replayed\n");
    assert_int_equal(shell("coldcell verify --trust %032d rd.txt", 0).status, 1);
}

TEST(a_recording_of_the_real_servers_replays_without_them)
{
    const uint16_t broker = start_server("coap-server-notls -d 10");
    const uint16_t directory = start_server("coap-rd-notls");

    write_scenario(SENSOR, "steps:\n- broker: {replay: x.coap}\n- expect: registration;taken\n- "
                           "expect: reading;taken\n  within: 60s");
    output_of("coldcell test s.yaml --bridge 127.0.0.1:%u --directory 127.0.0.1:%u --record x.coap "
              "--json live.json",
              broker, directory);
    output_of("coldcell test s.yaml --json replayed.json");
    assert_string_equal(read_file("live.json", NULL), read_file("replayed.json", NULL));
    output_of("coldcell run " SENSOR " --bridge 127.0.0.1:%u --record x.coap --time 10s", broker);
    assert_contains(shell("coldcell run " SENSOR " --replay x.coap --time 20s").err,
                    "the recording has ended");
    assert_contains(shell("coldcell run " SENSOR " --replay x.coap --time 20s --chip 2").err,
                    "is not what was sent");
}

static void answer_for_ever(int descriptor, const char *reply, useconds_t delay)
{
    for (;;) {
        struct sockaddr_in from;
        socklen_t size = sizeof from;
        uint8_t request[2048];
        uint8_t answer[8] = {0};

        recvfrom(descriptor, request, sizeof request, 0, (struct sockaddr *)&from, &size);
        usleep(delay);
        memcpy(answer, reply, 2);
        memcpy(answer + 2, request + 2, 2);
        sendto(descriptor, answer, 4, 0, (struct sockaddr *)&from, size);
    }
}

TEST(an_absent_slow_babbling_or_refusing_broker_is_named_and_no_number_comes_twice)
{
    static const struct {
        const char *reply, *said;
        useconds_t delay;
    } cases[] = {
        {NULL, "no server is there", 0},
        {"\x60\x41", "has not answered in time", 30000000},
        {"\xff\xff", "something that is not CoAP", 0},
        {"\x60\xa3", "with error 5.03", 0},
    };

    write_scenario(
        SENSOR,
        "steps:\n- never: registration;taken\n- set: {last: 0}\n- repeat:\n    times: 3\n    "
        "steps:\n"
        "    - expect_coap: sent\n    - assert: sent.sequence > last\n    - set: {last: "
        "sent.sequence}\n"
        "    - expect: 'registration;(no answer|refused)'\n    - power_cycle: 1s\n"
        "    - repeat: {times: 3, until: sent.sequence > last, steps: [expect_coap: sent]}\n"
        "    - assert: sent.sequence == last + 1\n    - set: {last: sent.sequence}\n"
        "    - power_cycle: 1s\n");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        uint16_t port = 0;
        const int descriptor = bind_free_port(&port);
        const pid_t server = cases[i].reply ? fork() : -1;

        if (server == 0) {
            answer_for_ever(descriptor, cases[i].reply, cases[i].delay);
        } else if (server > 0) {
            scratch(GINT_TO_POINTER(server), stop);
        }
        close(descriptor);
        assert_contains(output_of("coldcell test s.yaml --bridge 127.0.0.1:%u", port),
                        cases[i].said);
    }
}

/* For each request in turn, a script has the replies in hex, with blanks between them. "id" in one
 * is the request's, and "wait" takes longer than the bridge gives a silent server. The file
 * `received` gets the header of every message, and "moved" before one from another port. */
static void follow_script(int descriptor, const char *const *script)
{
    const int received = open("received", O_WRONLY | O_CREAT | O_TRUNC, 0600);

    for (in_port_t port = 0;;) {
        struct sockaddr_in from = {0};
        socklen_t size = sizeof from;
        uint8_t message[2048];
        g_auto(GStrv) replies = NULL;

        recvfrom(descriptor, message, sizeof message, 0, (struct sockaddr *)&from, &size);
        dprintf(received, "%s%s ", port && port != from.sin_port ? "moved " : "",
                text_hex(message, 4));
        port = from.sin_port;
        replies = g_strsplit(message[0] < 0x60 && *script ? *script++ : "", " ", -1);
        for (char **reply = replies; *reply; reply++) {
            GString *hex = g_string_new(*reply);
            GBytes *bytes = NULL;

            g_string_replace(hex, "id", text_hex(message + 2, 2), 1);
            bytes = text_unhex(hex->str, hex->len);
            if (bytes) {
                sendto(descriptor, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), 0,
                       (struct sockaddr *)&from, size);
            } else {
                usleep(1200000);
            }
        }
    }
}

static uint16_t start_script(const char *const *script)
{
    uint16_t port = 0;
    const int descriptor = bind_free_port(&port);
    const pid_t server = fork();

    if (server == 0) {
        follow_script(descriptor, script);
    }
    scratch(GINT_TO_POINTER(server), stop);
    close(descriptor);
    return port;
}

static const char *expect_message(const char *verdict, const char *printed)
{
    return text_of("- expect_coap: sent\n- assert: sent.verdict == '%s'\n- expect: %s\n", verdict,
                   printed);
}

TEST(a_late_separate_response_decides_and_is_acknowledged_recorded_and_replayed)
{
    const uint16_t port =
        start_script((const char *[]){"6000id wait 40811234", "6000id 50411235", "5044abcd", NULL});

    write_scenario(SENSOR, text_of("steps:\n- never: no answer\n%s%s%s",
                                   expect_message("refused", "registration;refused"),
                                   expect_message("registered", "registration;taken"),
                                   expect_message("accepted", "reading;sent")));
    assert_contains(output_of("coldcell test s.yaml --bridge 127.0.0.1:%u --record x.coap", port),
                    "answers /rd with error 4.01");
    assert_string_equal(read_file("received", NULL), "40020001 60001234 40020002 50030003 ");
    assert_contains(read_file("x.coap", NULL), "\n< 60000001\n< 40811234\n> ");
    output_of("coldcell test s.yaml --replay x.coap");
}

TEST(an_empty_acknowledgement_alone_is_no_success)
{
    write_scenario(SENSOR,
                   text_of("steps:\n%s", expect_message("unanswered", "registration;no answer")));
    assert_contains(output_of("coldcell test s.yaml --bridge 127.0.0.1:%u --record x.coap",
                              start_script((const char *[]){"6000id", NULL})),
                    "has acknowledged a request, but not answered in time");
    output_of("coldcell test s.yaml --replay x.coap");
}

static const char *send_message(const char *hex, const char *verdict)
{
    return text_of("- send_coap: {message: hex(0x%s), into: sent}\n"
                   "- assert: sent.verdict == '%s'\n",
                   hex, verdict);
}

TEST(only_a_new_response_with_the_requests_token_answers_it)
{
    /* GETs with the token aa, and the ids 1, 2, 3 and 1 again. */
    const uint16_t port = start_script((const char *[]){
        "6145idbb 41450100bb 4145010166 41450102aa", /* others' tokens; no acknowledgement */
        "6000id 41450102aa 41810103aa",              /* a duplicate of the last */
        "6145ffffaa 7000id",                         /* another's id */
        "6145idaa", NULL});

    write_scenario(SENSOR, text_of("steps:\n%s%s%s%s", send_message("41010001aa", "accepted"),
                                   send_message("41010002aa", "refused"),
                                   send_message("41010003aa", "refused"),
                                   send_message("41010001aa", "accepted")));
    assert_contains(output_of("coldcell test s.yaml --bridge 127.0.0.1:%u", port), "with a reset");
    assert_string_equal(read_file("received", NULL),
                        "41010001 70000100 70000101 60000102 41010002 60000102 60000103 "
                        "41010003 moved 41010001 ");
}

TEST(a_retransmission_is_no_replay_to_the_verifier_and_keeps_its_port)
{
    write_scenario(SENSOR,
                   text_of("steps:\n- expect: 'identity;(?<id>\\w{32})'\n- broker: {trust: id}\n"
                           "- expect_coap: sent\n- assert: sent.verdict == 'unanswered'\n%s",
                           expect_message("registered", "registration;taken")));
    output_of("coldcell test s.yaml --bridge 127.0.0.1:%u",
              start_script((const char *[]){"", "6041id", NULL}));
    assert_string_equal(read_file("received", NULL), "40020001 40020001 ");
}

TEST(a_bridge_takes_only_an_address_in_digits)
{
    const Ran ran = shell("coldcell run " SENSOR " --bridge 5683");

    assert_status(ran, 2);
    assert_contains(ran.err, "--bridge: '5683' is not an address");
}
