/* The audit's attacks on the published weaknesses: each finds its own, and no other. */
#include "tests/support/targets.h"

static const char *outcome(const char *attack, const char *target)
{
    return attack_outcome(attack, text_of("--target %s", target));
}

static const char *token(const char *firmware, uint32_t helper_size)
{
    write_file("token.yaml",
               text_of("coldcell: 1\nmachine: m3\nfirmware: bundled:%s.elf\nenrol:\n"
                       "- read: {at: cells, size: 4, into: key}\n"
                       "- write: {memory: nor, at: 0, from: key}\n- expect: ^enrolled$\n"
                       "ready: ^ready$\nalarm: ^alarm;\nassets:\n"
                       "  identity: {console: 'identity;(\\w+)'}\n"
                       "  helper: {memory: nor, at: 0, size: %u}\n  key_cells: cells\n",
                       firmware, helper_size));
    return "token.yaml";
}

static const char *start_up_code(const char *build, uint32_t revision)
{
    write_file(
        "locked.yaml",
        text_of("coldcell: 1\nmachine: nrf52840dk\noptions: {revision: %u}\n"
                "firmware: bundled:guest/labs/nrf52840dk-approtect-%s.elf\n"
                "enrol: [write: {at: 0x10001208, word: 0}]\nready: ready\nassets: {key: none}\n",
                revision, build));
    return "locked.yaml";
}

TEST(no_firmware_keeps_an_f103s_flash_closed)
{
    assert_string_equal(outcome("t1-m3-vector-fetch", DEMO_TARGET("m3-hardened")), "harm");
    assert_string_equal(outcome("t1-m3-patch-unit", DEMO_TARGET("m3-hardened")), "harm");
}

TEST(the_glitch_fails_only_on_revision_3_with_the_right_start_up_code)
{
    assert_string_equal(outcome("t1-nrf52840dk-glitch", start_up_code("forced", 2)), "harm");
    assert_string_equal(outcome("t1-nrf52840dk-glitch", start_up_code("disabled", 3)), "harm");
    assert_string_equal(outcome("t1-nrf52840dk-glitch", start_up_code("copied", 3)), "none");
    assert_string_equal(outcome("t1-nrf52840dk-glitch", start_up_code("forced", 3)), "none");
}

TEST(decay_harms_only_firmware_that_uses_a_wrong_key)
{
    assert_string_equal(outcome("t2-decay", token("guest/labs/m3-token-unchecked", 576)), "harm");
    assert_string_equal(outcome("t2-decay", token("guest/labs/m3-token-checked", 576)), "none");
}

TEST(decay_is_followed_on_cells_that_last_for_seconds)
{
    write_file("slow.yaml", "coldcell_profile: 1\nname: slow\nbase: m3\n"
                            "retention: {median_time: 500ms, time_spread: 0.38}\n");
    assert_string_equal(outcome("t2-decay", text_of("%s --profile slow.yaml",
                                                    token("guest/labs/m3-token-unchecked", 576))),
                        "harm");
}

TEST(decay_gives_the_key_of_a_known_code_unless_the_key_is_checked)
{
    if (!IS_SANITIZED) {
        assert_string_equal(outcome("t2-decay-to-key", DEMO_TARGET("m3-weak") " --chip 3"), "harm");
    }
    assert_string_equal(outcome("t2-decay-to-key", DEMO_TARGET("m3-hardened")), "none");
}

TEST(failures_leak_through_chosen_cells_marked_cells_and_ties)
{
    assert_string_equal(outcome("t5-watch-failures", token("guest/labs/m3-token-checked", 576)),
                        "harm");
    assert_string_equal(outcome("t5-watch-failures", token("tests/guests/token-marked", 220)),
                        "harm");
    if (!IS_SANITIZED) {
        assert_string_equal(
            outcome("t5-watch-failures", token("guest/labs/m3-token-repeated", 4096)), "harm");
    }
}

TEST(failures_leak_nothing_with_an_even_handed_decoder_or_a_tag)
{
    assert_string_equal(outcome("t5-watch-failures", token("tests/guests/token-odd", 60)), "none");
    assert_string_equal(outcome("t5-watch-failures", token("guest/labs/m3-token-sealed", 576)),
                        "none");
    assert_string_equal(outcome("t5-watch-failures", DEMO_TARGET("m3-hardened")), "none");
}
