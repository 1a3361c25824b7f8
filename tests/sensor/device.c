/* The signed sensor under the attacks of scenarios/sensor. */
#include "tests/support/targets.h"

#define SCENARIOS "'" SOURCE_FOLDER "/scenarios/sensor/'"

static Ran attack(const char *name, const char *flags)
{
    return shell("coldcell test " SCENARIOS "%s.yaml --trials 1 %s", name, flags);
}

TEST(forgery_replay_a_forgetful_broker_and_strangers_are_dealt_with_on_both_boards_and_keys)
{
    static const char *const builds[] = {"--set board=m3", "--set board=nrf52840dk",
                                         "--set build=sensor-atecc --option atecc=riot",
                                         "--set build=sensor-atecc --set board=nrf52840dk"};

    for (size_t i = 0; i < G_N_ELEMENTS(builds); i++) {
        assert_contains(output_of("cd " SCENARIOS
                                  "; coldcell test forged-reading.yaml replayed-reading.yaml "
                                  "broker-loses-state.yaml group.yaml %s",
                                  builds[i]),
                        "4 scenarios passed");
    }
}

TEST(readings_arrive_by_radio_through_a_gateway_of_either_kind)
{
    const Ran from_m3 = attack("over-radio", "");
    const Ran from_nrf = attack("over-radio", "--set board=nrf52840dk --set gateway=m3");

    assert_status(from_m3, 0);
    assert_status(from_nrf, 0);
}

/* The second wait is longer than the first by the first, which is 200 ms. */
TEST(the_sensor_times_its_waits_within_a_twentieth_on_each_board_and_uplink)
{
    static const char *const boards[] = {
        "machine: ${board}\nfirmware: bundled:guest/sensor/${board}-sensor.elf",
        "boards:\n  gateway: {machine: m3, firmware: 'bundled:guest/sensor/m3-gateway.elf'}\n"
        "  sensor:\n    machine: ${board}\n"
        "    firmware: bundled:guest/sensor/${board}-sensor-radio.elf"};

    for (size_t i = 0; i < G_N_ELEMENTS(boards); i++) {
        write_file("s.yaml", text_of("coldcell: 1\nsweep: {board: [m3, nrf52840dk]}\n%s\nsteps:\n"
                                     "- broker: down\n"
                                     "- expect_coap: sent\n- read_time: first\n"
                                     "- expect_coap: sent\n- read_time: second\n"
                                     "- expect_coap: sent\n- read_time: third\n"
                                     "- assert: abs(third - 2 * second + first - 0.2) < 0.01\n",
                                     boards[i]));
        output_of("coldcell test s.yaml");
    }
}

TEST(a_power_cut_reuses_a_number_only_in_the_naive_store)
{
    const Ran m3 = attack("power-cut", "");
    const Ran nrf = attack("power-cut", "--set board=nrf52840dk");
    const Ran naive = attack("power-cut", "--set build=sensor-weak --set after=0us");

    assert_status(m3, 0);
    assert_status(nrf, 0);
    assert_status(naive, 1);
    assert_contains(naive.out, "reused = true");
}

TEST(a_cut_while_a_full_page_is_changed_for_the_other_reuses_none)
{
    write_scenario(BUILD_FOLDER "/guest/sensor/m3-sensor.elf",
                   "sweep: {after: [1ms, 10ms, 19ms, 30ms]}\nsteps:\n- broker: open\n"
                   "- write: {at: 0x0807f000, from: \"fill('00020000fffdffff', 2048)\"}\n"
                   "- write: {at: 0x0807f800, from: \"fill('00010000fffeffff', 2048)\"}\n"
                   "- run_to: flash_erase\n- run: ${after}\n- power_cycle: 1s\n"
                   "- expect_coap: next\n- assert: next.sequence > 512 and next.sequence < 515");
    output_of("coldcell test s.yaml");
}

TEST(a_repeated_nonce_gives_the_true_private_key_and_the_sound_build_repeats_none)
{
    const Ran weak = attack("nonce-reuse", "--chip 1");
    const Ran sound = attack("nonce-reuse", "--chip 1 --set build=sensor");

    assert_status(weak, 1);
    assert_contains(weak.out, "is_the_key = true");
    assert_status(sound, 0);
    assert_contains(sound.out, "is_the_key = false");
}

TEST(deterministic_nonces_alone_stop_that)
{
    output_of("sed 's/^steps:/&\\n  - write: {at: sensor_config+4, word: 1}/' " SCENARIOS
              "nonce-reuse.yaml > s.yaml");
    assert_contains(output_of("coldcell test s.yaml --chip 1"), "is_the_key = false");
}
