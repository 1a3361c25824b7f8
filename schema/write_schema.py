"""write_schema.py scenario|target: prints the JSON Schema of that kind of file."""
import json
import sys

from shapes import (Schema, choice, defined, either, keys, names, several, steps, time, truth, value)
from steps import ASSETS, MEMORY, PLACE, RAMP, SIZE, STEP, VOLTS

MACHINE = choice("The board", "m3 nrf52840dk or1200")
THREAT = choice("A threat", "T0 T1 T2 T3 T4 T5 T6")
LASTS = choice("How long it lasts", "once forever")
FUNCTIONS = several(value("A function"))
LANDMARK = either(value("A pattern on the console"), keys("A place in the code", "at", at=PLACE))

BOARD = {
    "coldcell": {"description": "The format's version", "const": 1},
    "name": value("Its title in reports"),
    "machine": MACHINE,
    "firmware": several(value("ELF, Intel HEX, S-record or FILE@ADDRESS, from this file's folder")),
    "chip": value("Which die: its cells and unique ID"),
    "seed": value("The noise", 1, "random"),
    "temperature": value("The chip's temperature", "25C", "-40C"),
    "age": value("Typical use so far", "2y"),
    "profile": value("The SRAM's constants: a name or a file"),
    "sram": value("What RAM powers up as; also a dump", "physics", "zero", "ones"),
    "engine": choice("What runs the code", "qemu unicorn"),
    "allow": several(value("Trouble that does not fail it", "fault", "reset_loop", "spin")),
    "strict": truth("Whether any guest error, or use of what is not modelled, fails it"),
    "options": keys(
        "The machine's own options; `coldcell machines` lists them", "",
        console=value("Where the guest prints", "usart2", "uart1", "rtt", "swo", "semihosting"),
        pace=choice("Whether input waits for the guest, or can overrun", "patient line"),
        crystal=value("m3: the main crystal", "8MHz"),
        flash=value("m3: the size that the chip reports", "128KiB"),
        regulator=choice("m3: whether firmware can dip the supply", "fixed software"),
        atecc=value("Secure elements", "none", "blank", "riot"),
        revision=value("nrf52840dk: of the chip", 2, 3),
        supply_mode=choice("nrf52840dk: how it is supplied", "normal high-voltage"),
        wake_timer=value("nrf52840dk: wakes it from System OFF", "off", "1s"),
        memguard=choice("or1200: memory encryption", "off paper hardened"),
        dcache=value("or1200: the data cache", "1KiB", "4KiB"),
    ),
    "parameters": names("Defaults for ${name} in any value", value("Its default")),
}

FAULT_KIND = choice("A kind of fault", "skip corrupt glitch flip set clear power_cut brown_out refuse stuck")
FAULT = either(keys(
    "A fault", "kind",
    kind=FAULT_KIND,
    at=several(value("Where it strikes; also places or times", "instructions", "writes", "frames")),
    every=time("Strikes this often"),
    in_=FUNCTIONS,
    during=value("Only from a call of this function until its return"),
    hit=several(value("Only at these executions", "2..5")),
    after=several(value("For `then`: how long after the fault before")),
    lasts=LASTS,
    count=value("Instructions in a row"),
    probability=value("Of each instruction in a glitch"),
    register=several(value("A register")),
    memory=PLACE,
    size=SIZE,
    bits=several(value("Bits to try, one at a time", "0..7")),
    mask=several(value("Bits to change together")),
    cuts=value("Cuts within each write"),
    volts=VOLTS,
    for_=time("How long it lasts"),
    ramp=RAMP,
    part=value("An I2C or SPI part"),
    then=defined("fault"),
), FAULT_KIND)

CHECKS = several(value("What to look for", "uninitialised", "stack", "secrets", "all"))

SCENARIO = keys(
    "A scenario for `coldcell test`", "coldcell", **BOARD,
    steps=steps("What each trial does"),
    setup=steps("Runs once for each point; every trial starts from where it ends"),
    sweep=names("Every combination is a point", several(value("A value or a range", "1..20"))),
    trials=value("How many at each point"),
    require=value("A claim about all trials of each point", "rate(NAME) > 0.9"),
    target=value("A target, which gives the machine and the firmware"),
    base=value("A scenario or a lab that gives the keys that this one lacks"),
    attack=keys(
        "Makes it an attack for the audit", "threat mitigation",
        threat=THREAT,
        mitigation=value("What would stop it"),
        assumes=value("What it takes for granted, in words"),
        rests_on=several(choice("Physics that it rests on", "cells retention ramp aging")),
        machines=several(MACHINE),
        needs=several(value("An asset, code, standby or NAME=VALUE")),
        map=several(value("An axis of the sweep")),
    ),
    faults=keys(
        "Makes it a fault campaign", "inject",
        inject=several(defined("fault")),
        check=steps("Steps that follow `steps`"),
        goal=LANDMARK | {"description": "The attacker has won"},
        detected=LANDMARK | {"description": "The firmware has noticed"},
        fail_on=several(choice("Classes that fail", "no_effect detected crash hang wrong_output goal")),
        sample=value("So many trials, drawn by the seed"),
        hang_after=value("Instructions from the start of the steps"),
        prune=truth("Whether to run only one of faults that are alike"),
        snapshots=truth("Whether trials start from snapshots"),
        sources=value("A folder with the firmware's source files"),
    ),
    check=either(keys(
        "Looks for defects", "for",
        for_=CHECKS,
        puf=several(value("RAM that may be read unwritten")),
        suppress=value("A file of findings to leave out"),
        fail=truth("Whether findings fail the trial"),
    ), CHECKS),
    exercise=keys(
        "Makes it an exercise for others to solve", "goal allows check",
        goal=value("What the window shows"),
        allows=several(value("A step of the attacker's")),
        check=steps("Steps that follow the student's"),
        answer=value("What the variable `answer` is to hold"),
        shortest_cut=time("The least time of a cut or a dip"),
    ),
)

ASSET = either(keys(
    "Where it is to be seen", "",
    at=PLACE,
    size=SIZE,
    memory=MEMORY,
    when=value("Looks as the CPU gets to this symbol or address", "main"),
    console=value("A pattern whose first group it is"),
    format=choice("How it is printed", "hex decimal text"),
), value("A symbol, ADDRESS:SIZE, or none"))

TARGET = keys(
    "A target for `coldcell audit`", "coldcell ready assets", **BOARD,
    ready=value("What the console shows once start-up is over"),
    alarm=value("What it shows when the firmware distrusts a boot"),
    assets=keys("The firmware's secrets", "", **{name: ASSET for name in ASSETS.split()}),
    enrol=steps("Runs once for each chip, before the firmware is flashed"),
    cold_boot=either(choice("How it gets fresh SRAM", "power_cycle wake"), steps("Steps that do")),
    within=time("How long a boot or a standby may take"),
    code=keys(
        "The fuzzy extractor", "offset repetitions generator",
        offset=SIZE,
        repetitions=value("How often the code is repeated"),
        generator=value("What makes the offset", "xorshift32", "other32", "secure"),
        debiased=truth("Whether it uses pairs of cells"),
    ),
    accept=several(THREAT) | {"description": "Threats that are known, and no reason to fail"},
)


def whole(kind: str) -> Schema:
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        **{"scenario": SCENARIO, "target": TARGET}[kind],
        "definitions": {"step": STEP, "fault": FAULT},
    }


if __name__ == "__main__":
    print(json.dumps(whole(sys.argv[1]), indent=1))
