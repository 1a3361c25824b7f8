import gc
import itertools
import json
import os
import random
import signal
import subprocess
import sys
from datetime import timedelta
from pathlib import Path

import numpy as np
import pytest
from conftest import PROBE

import coldcell

SEEDS = "bundled:guest/m3-seeds.elf"
BUILD = Path(os.environ["COLDCELL_LIBRARY"]).parent
RAM = 0x20004000


def test_a_board_prints_what_the_program_does_with_the_same_options():
    printed = subprocess.check_output([BUILD / "coldcell", "run", SEEDS, "--chip", "7", "--temperature", "-40C",
                                       "--boots", "1"], text=True, stdin=subprocess.DEVNULL)
    with coldcell.Board(SEEDS, machine="m3", temperature="-40C", options={"chip": 7}) as board:
        seed = board.expect(r"seed;(?<seed>\w{8})")["seed"]
        assert printed.startswith(f"seed;{seed}") and board.console.startswith(f"seed;{seed}")


def test_a_short_cut_in_the_cold_keeps_ram_and_a_long_one_does_not(probe):
    probe.temperature("-40C")
    probe.write(RAM, bytes(range(64)))
    probe.power_cycle(timedelta(microseconds=100))
    assert probe.read(RAM, 64) == probe.sram()[0x4000:0x4040] == bytes(range(64))
    probe.supply(volts="0V", for_="100s")
    assert probe.read(RAM, 64) != bytes(range(64))


def test_each_step_of_the_schema_is_a_method_but_for_pythons_own(probe):
    steps = json.loads((BUILD / "schema/scenario.json").read_text())["definitions"]["step"]["properties"]
    assert {step for step in steps if not callable(getattr(probe, step, None))} == {
        "assert", "if", "repeat", "within", "port", "board"}
    assert "glitch" in dir(probe) and probe.glitch.__doc__ == steps["glitch"]["description"]
    with pytest.raises(AttributeError, match="powercycle"):
        probe.powercycle("1s")


def test_a_step_returns_its_own_variables_with_their_types(probe):
    probe.write("kept", word=0x01020304)
    assert probe.read("kept") == b"\4\3\2\1"
    found = probe.set(big=2**64 - 1, less=-5, real=0.1, truth=True, text="'é'", data="_bytes")
    assert found == {"big": 2**64 - 1, "less": -5, "real": 0.1, "truth": True, "text": "é", "data": b"\4\3\2\1"}
    assert [type(value) for value in found.values()] == [int, int, float, bool, str, bytes]
    assert probe.call("weigh", np.arange(1, 7)) == {"result": 654321}
    assert probe.step("set: {less: less - 1}") == {"less": -6} and probe.variable("less") == "-6"
    assert probe.step([{"run": "1ms"}, {"assert": "less < 0"}]) == {}


def test_any_text_and_any_bytes_arrive_unchanged(probe):
    alphabet = ["${a}", "$", "{", "}", "\\", '"', "'", ": ", "#", *"\0\t\r\n\x7f\x85\xa0é\u2028\ufeff😀"]
    generator = random.Random(1)
    for _ in range(200):
        text = "".join(generator.choices(alphabet, k=8))
        probe.console_bytes.clear()
        probe.send(text)
        probe.expect(text.encode())
        assert probe.console_bytes == text.encode()
    probe.send(b"\x80\xff\0")
    assert probe.expect(b"\x80", size=2, into="rest") == {"rest": b"\xff\0"}


def test_each_kind_of_failure_has_its_exception_and_the_board_goes_on(probe):
    with pytest.raises(coldcell.StepFailed, match="to match 'absent'"):
        probe.expect("absent", within="1ms")
    with pytest.raises(coldcell.BadInput, match="soon"):
        probe.run("soon")
    with pytest.raises(TypeError, match="value or keywords"):
        probe.reset("pin", twice=True)
    probe.send("a")
    probe.expect("a")
    probe.send("F")
    with pytest.raises(coldcell.StepFailed, match="fault"):
        probe.run("1s")
    with pytest.raises(coldcell.BadInput, match="temprature"):
        coldcell.Board(PROBE, temprature="5C")
    with pytest.raises(ValueError, match="NUL"):
        coldcell.Board(PROBE + "\0x")
    with pytest.raises(ValueError, match="not between"):
        probe.add_breakpoint(2**32)


def test_snapshots_pins_and_the_debugger_work(probe):
    snapshot = probe.save()
    probe.pin(PA0=coldcell.Level.HIGH)
    assert (probe.read_pin("PA0"), probe.level("PA0")) == (1, coldcell.Level.HIGH)
    probe.restore(snapshot)
    assert probe.level("PA0") is coldcell.Level.FLOATING
    probe.attach()
    probe.add_breakpoint("echo")
    probe.send("q")
    probe.resume()
    assert probe.run_until(nanoseconds=10**9) is coldcell.Stop.HALTED
    assert probe.halt_status().cause is coldcell.HaltCause.BREAKPOINT
    assert (probe.read_register("pc"), probe.read_register("r0")) == (probe.symbol("echo")[0], ord("q"))
    probe.write_register("r0", ord("z"))
    probe.detach()
    probe.expect("z")


def test_a_board_describes_itself_its_cells_and_its_events():
    events = []
    with coldcell.Board(SEEDS, chip=3, parts={"lcd": {"type": "hd44780", "bus": "i2c1"}}) as board:
        board.set_up()
        board.on_event(events.append)
        board.expect("seed")
        assert coldcell.EventKind.BOOT in [event.kind for event in events]
        assert (board.describe().chip, board.describe().displays) == (3, ("lcd",))
        assert len(board.display("lcd").dots) == 97 * 19
        assert 0x20000000 in [memory.address for memory in board.machine().memories]
        assert board.state().power is coldcell.Power.ON and board.stats().boots == 1
        assert board.cells(coldcell.Layer.VALUE, 0x4000, 8) == board.read(RAM, 8)
        assert board.cells(coldcell.Layer.CHANCE, 0x4000, 8)[5] == pytest.approx(
            256 * board.cell(0x4000 * 8 + 5).chance, abs=1.5)


def test_closing_or_dropping_a_board_stores_its_state_and_discarding_does_not(tmp_path):
    for value, end in ((b"\1", coldcell.Board.close), (b"\2", lambda board: None), (b"\3", coldcell.Board.discard)):
        board = coldcell.Board(PROBE if value == b"\1" else (), state=tmp_path / "state")
        board.write(0x08070000, value)
        end(board)
        del board
        gc.collect()
        with coldcell.Board(state=tmp_path / "state") as again:
            assert again.read(0x08070000, 1) == min(value, b"\2")
    with pytest.raises(ValueError, match="closed"):
        again.run("1ms")


class Alarm(BaseException):
    pass


@pytest.mark.parametrize("work", [
    lambda board: board.step("repeat: {times: 1000000, steps: [power_cycle: 1ms, run: 1s]}"),
    lambda board: (board.flash(SEEDS), board.run_until(boots=10**12)),
    lambda board: coldcell.run_campaign("long.yaml"),
])
def test_an_exception_from_a_signal_ends_long_work(probe, work, tmp_path, monkeypatch):
    def ring(*_):
        raise Alarm

    monkeypatch.chdir(tmp_path)
    Path("long.yaml").write_text(f"{{coldcell: 1, machine: m3, firmware: '{SEEDS}', steps: [run: 1000h]}}")
    usual = signal.signal(signal.SIGALRM, ring)
    try:
        with pytest.raises(Alarm):
            signal.setitimer(signal.ITIMER_REAL, 0.1)
            work(probe)
    finally:
        signal.signal(signal.SIGALRM, usual)
    probe.flash(PROBE)
    probe.expect("ready")


def test_a_callback_cannot_use_its_board():
    with coldcell.Board(PROBE, on_console=lambda data: board.stats()) as board:
        with pytest.raises(RuntimeError, match="in use"):
            board.expect("ready")


def test_a_missing_library_is_named_at_its_first_use():
    ran = subprocess.run([sys.executable, "-c", "import coldcell; print('imported'); coldcell.Board('a.elf')"],
                         env={**os.environ, "COLDCELL_LIBRARY": "/absent.so"}, capture_output=True, text=True)
    assert ran.stdout == "imported\n" and "set COLDCELL_LIBRARY" in ran.stderr


def test_several_boards_share_time_and_snapshots_and_each_has_its_own_console():
    boards = {name: {"machine": machine, "firmware": f"bundled:tests/guests/radio/{machine}-node.elf"}
              for name, machine in (("a", "m3"), ("b", "nrf52840dk"))}
    with coldcell.Board(boards=boards) as network:
        a, b = network["a"], network["b"]
        a.write("node", b"\1\2\x14")
        b.write("node", b"\2")
        assert b.expect(r"got;01(?<count>\d\d)") == {"count": "01"}
        snapshot = b.save()
        network.link(between=["a", "b"], level="none")
        with pytest.raises(coldcell.StepFailed):
            network.expect("got;0102", board="b", within="50ms")
        network.restore(snapshot)
        b.expect("got;0102", within="50ms")
        a.run("5ms")
        assert "sent;0101" in a.console and "sent;0101" not in b.console
        assert (b.read("received_count")[0], b.machine().name) == (2, "nrf52840dk")
        with pytest.raises(coldcell.BadInput, match="in focus"):
            b.sram()
    assert b.is_closed


def workers():
    return set(Path(f"/proc/self/task/{os.getpid()}/children").read_text().split())


def test_a_reused_worker_gives_the_board_that_a_new_one_does(tmp_path):
    """Each board runs after every other, in one process, from a file that is overwritten."""
    uses = [
        (PROBE, {"chip": 2, "temperature": "-40C"}, lambda board: (
            board.expect("ready"), board.write(0x08070000, b"abcd"), board.age("9y"), board.pin(PA0="high"),
            board.send("PWunread"), board.never("seed"), board.open_port("usart2"), board.set(x=1), board.save())),
        (SEEDS, {"seed": 5}, lambda board: (board.expect("(?<x>seed)"), board.supply(volts="0V"))),
        (SEEDS, {"sram": "ones", "age": "3y"}, lambda board: (board.run_until(boots=2), board.flash(PROBE))),
        (PROBE, {"allow": "fault"}, lambda board: (board.send("F"), board.temperature("80C"))),
        (PROBE, {"strict": True}, lambda board: board.send("X")),
    ]

    def use(firmware, options, act, reuses):
        (tmp_path / "app.elf").write_bytes((BUILD / firmware.removeprefix("bundled:")).read_bytes())
        with coldcell.Board(tmp_path / "app.elf", reuse_worker=reuses, **options) as board:
            before = board.sram()
            act(board)
            board.run("20ms")
            return before, board.console, board.log, board.stats(), board.sram(), board.read(0x08070000, 4)

    fresh = [use(*each, False) for each in uses]
    use(*uses[0], True)
    waiting = workers()
    for pair in itertools.product(range(len(uses)), repeat=2):
        assert [use(*uses[index], True) == fresh[index] for index in pair] == [True, True], pair
    assert workers() == waiting != set()
    for worker in waiting:
        os.kill(int(worker), signal.SIGKILL)
        os.waitid(os.P_PID, int(worker), os.WEXITED | os.WNOWAIT)
    assert use(*uses[1], True) == fresh[1]
