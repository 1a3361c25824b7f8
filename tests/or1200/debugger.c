/* The GDB server on the OR1200, by packets: Debian's GDB does not know OpenRISC. */
#include "tests/or1200/common.h"
#include "tests/support/server.h"

static const char *ask(int gdb, const char *body)
{
    const char *reply = NULL;
    uint8_t sum = 0;

    for (const char *at = body; *at; at++) {
        sum += (uint8_t)*at;
    }
    send_text(gdb, text_of("$%s#%02x", body, sum));
    reply = strchr(receive_until(gdb, "#..$"), '$') + 1;
    return text_of("%.*s", (int)strlen(reply) - 3, reply);
}

static const char *address_of(const char *symbol)
{
    return output_of("or1k-elf-nm '" PROBE "' | awk '$3 == \"%s\" { printf \"%%s\", $1 }'", symbol);
}

TEST(it_steps_breaks_watches_and_shows_plaintext_under_the_guard)
{
    const int gdb =
        connect_to(start_run("--machine or1200 --sram ones --option memguard=hardened '" PROBE
                             "' --step 'send: \"!\"' --gdb 0",
                             "waiting for GDB on 127.0.0.1:"));

    assert_contains(ask(gdb, "qXfer:features:read:target.xml:0,fff"), "org.gnu.gdb.or1k.group0");
    assert_int_equal(strlen(ask(gdb, "g")), 35 * 8);
    assert_string_equal(ask(gdb, "p21"), "00000100");
    assert_string_equal(ask(gdb, "m100,4"), "18000000");
    assert_string_not_equal(ask(gdb, "m80000100,4"), "18000000");
    assert_contains(ask(gdb, "s"), "T05");
    assert_string_equal(ask(gdb, "p21"), "00000104");

    assert_string_equal(ask(gdb, text_of("Z2,%s,4", address_of("ticks"))), "OK");
    assert_contains(ask(gdb, "c"), "watch:");
    assert_string_equal(ask(gdb, text_of("z2,%s,4", address_of("ticks"))), "OK");
    assert_string_equal(ask(gdb, text_of("Z0,%s,4", address_of("main"))), "OK");
    assert_contains(ask(gdb, "c"), "T05");
    assert_string_equal(ask(gdb, "p21"), address_of("main"));
    assert_string_equal(ask(gdb, text_of("z0,%s,4", address_of("main"))), "OK");

    assert_string_equal(ask(gdb, "P1f=12345678"), "OK");
    assert_string_equal(
        ask(gdb, "g") + (ptrdiff_t)31 * 8,
        text_of("12345678%s%s%s", ask(gdb, "p20"), ask(gdb, "p21"), ask(gdb, "p22")));
    assert_string_equal(ask(gdb, "M100001,2:abcd"), "OK");
    assert_string_equal(ask(gdb, "m100000,4"), "00abcd00");

    assert_contains(ask(gdb, "c"), "T05");
    assert_string_equal(ask(gdb, text_of("m%s,1", ask(gdb, "p21"))), "21");
    assert_contains(ask(gdb, "c"), "W00");
    assert_int_equal(run_status(), 0);
    assert_string_equal(read_file("out", NULL), "ready\n");
}
