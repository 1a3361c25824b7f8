"""Campaigns, audits, and parts that are written in Python."""
import pytest

import coldcell

PANEL = "bundled:tests/guests/panel.elf"
LCD = {"type": "hd44780", "bus": "i2c1"}


class Counter(coldcell.Part):
    """Each read gives one more than the last, and the second raises a pin 1 ms later."""

    state_size = 1

    def read(self, call):
        call.state[0] += 1
        if call.state[0] == 2:
            call.wake_at = call.nanoseconds + 1000000
        return call.state[0]

    def wake(self, call):
        call.drives[0] = coldcell.Level.HIGH


def scenario(folder, rest, firmware=PANEL):
    (folder / "s.yaml").write_text(f"coldcell: 1\nmachine: m3\nfirmware: {firmware}\n{rest}")
    return folder / "s.yaml"


def test_a_part_answers_drives_its_pins_and_goes_back_with_a_snapshot():
    with coldcell.Board(PANEL, parts={"lcd": LCD, "gauge": Counter(bus="i2c1", address=0x4d, p0="PA2")}) as board:
        board.expect_display("level 1")
        assert board.level("PA2") is coldcell.Level.FLOATING
        board.expect_pin(PA2="high")
        snapshot = board.save()
        board.expect_display("level 9")
        board.restore(snapshot)
        board.expect_display("level 3")


@pytest.mark.parametrize("answer, error", [(lambda: 1 / 0, ZeroDivisionError), (lambda: 256, ValueError),
                                           (lambda: None, TypeError)])
def test_a_mistake_in_a_part_is_raised_by_the_step(answer, error):
    class Broken(coldcell.Part):
        def read(self, call):
            return answer()

    with coldcell.Board(PANEL, parts={"lcd": LCD, "gauge": Broken(bus="i2c1", address=0x4d)}) as board:
        with pytest.raises(error):
            board.run("1h")


def test_each_trial_has_its_own_part(tmp_path):
    path = scenario(tmp_path, "parts:\n  lcd: {type: hd44780, bus: i2c1}\n"
                              "  gauge: {type: custom, bus: i2c1, address: 0x4d}\n"
                              "trials: 6\nsteps: [expect_display: level 1, expect_display: level 2]")
    assert coldcell.run_campaign(path, parts={"gauge": Counter()}, jobs=2).tally == coldcell.Tally(6, 0, 0, 0)
    with pytest.raises(coldcell.BadInput, match="cannot place parts"):
        coldcell.run_campaign(path, parts={"gauge": Counter(bus="i2c2")})


def test_a_campaign_gives_its_trials_with_typed_records_and_is_false_if_one_fails(tmp_path):
    path = scenario(tmp_path, "parameters: {most: 9}\nsweep: {n: 1..3}\nsteps:\n- record: {half: '${n} / 2'}\n"
                              "- repeat: {times: 2, steps: [record: {odd: '${n} % 2 == 1'}]}\n"
                              "- assert: ${n} <= ${most}")
    progress = []
    assert coldcell.run_campaign(path, on_progress=lambda *counts: progress.append(counts))
    assert progress[0][1] == 3
    result = coldcell.run_campaign(path, parameters={"most": 2})
    assert not result and result.tally == coldcell.Tally(2, 1, 0, 0)
    assert result.trials[0].records == {"half": 0.5, "odd": [True, True]}
    last = result.trials[2]
    assert (last.parameters["n"], last.status, last.step) == ("3", coldcell.Status.CHECK_FAILED, "assert")
    assert last.replay.endswith("--set most=2 --trial 3")


def test_an_exception_in_a_listener_stops_a_campaign(tmp_path):
    seen = []
    with pytest.raises(ZeroDivisionError):
        coldcell.run_campaign(scenario(tmp_path, "trials: 100000000\nsteps: [run: 1us]"),
                              on_trial=lambda trial: seen.append(trial) or 1 / 0)
    assert len(seen) == 1
    with pytest.raises(coldcell.BadInput, match="absent.yaml"):
        coldcell.run_campaign("absent.yaml")


def test_an_audit_gives_a_verdict_for_each_threat():
    result = coldcell.audit("bundled:scenarios/targets/m3-weak.yaml",
                            threats="bundled:scenarios/threats/t1-read-key.yaml")
    assert not result and result.verdict is result.threats["T1"].verdict is coldcell.Verdict.VULNERABLE
    attack, = result.threats["T1"].attacks
    assert attack.harmed > 0 and "t1-read-key.yaml" in attack.replay
    with pytest.raises(coldcell.BadInput, match="absent.yaml"):
        coldcell.audit("absent.yaml")


def test_an_audit_takes_firmware_with_no_target():
    result = coldcell.audit("bundled:guest/m3-weak.elf", enrol="bundled:guest/m3-weak-enrol.elf",
                            threats="bundled:scenarios/threats/t1-read-key.yaml", chip=1)
    attack, = result.threats["T1"].attacks
    assert attack.verdict is coldcell.Verdict.VULNERABLE and "m3-weak-target.yaml" in attack.replay
    with pytest.raises(coldcell.BadInput, match="needs firmware"):
        coldcell.audit()


def test_an_audit_runs_with_a_part_in_python(tmp_path):
    board = tmp_path / "board.yaml"
    board.write_text("coldcell: 1\nmcu: stm32f103re\nparts: {gauge: {type: custom, bus: i2c1, address: 0x4d}}")
    result = coldcell.audit(firmware="bundled:guest/m3-seeds.elf", machine=board, parts={"gauge": Counter()},
                            threats="bundled:scenarios/threats/t1-read-seed.yaml", chip=1)
    assert result.threats["T1"].verdict is coldcell.Verdict.VULNERABLE
