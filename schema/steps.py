"""The steps of a scenario."""
from shapes import (Schema, choice, either, keys, listed, names, several, steps, time, truth, value)

ASSETS = "seed secure_seed nonce key identity marker helper seed_cells secure_cells key_cells"
ANY_ASSET = choice("One of the target's assets", ASSETS + " best_seed best_cells ram vectors")
EXPRESSION = value("An expression")
INTO = value("The variable to set")
PLACE = value("A symbol, an address or symbol+offset")
SIZE = value("How many bytes")
HEX = value("Bytes in hex")
MEMORY = value("An external memory, into which `at` is an offset", "nor")
VOLTS = value("A voltage", "200mV", "1.8V")
RAMP = time("How long each edge takes")
AXES = listed("Three axes", value("A quantity with its unit"))

ACCESS = {
    "at": PLACE,
    "asset": ANY_ASSET,
    "memory": MEMORY,
    "via": choice("Who makes the access", "oracle debug software bus"),
    "refused": choice("Whether it must be refused, or may be", "false true skip"),
}
PART = value("The part's I2C address", "0x60")
REQUEST = {"address": PART, "when": value("How the request starts, with xx for any byte")}
TIMES = value("How many times")
SKETCH = {"helper": EXPRESSION, "bias": EXPRESSION, "into": INTO}
TEXT = either(value("Text"), keys("A value", "from", from_=EXPRESSION))

STEP: Schema = keys(
    "One step", "",
    within=time("How long this step may wait; 10s unless given"),
    run=time("Runs for that long"),
    run_to=value("Runs until the CPU is about to execute that symbol or address", "main"),
    wait_for=choice("Waits for that", "reset standby wake exit"),
    expect=value("Runs until the console matches; named groups become variables"),
    never=value("Fails if this pattern is printed from here on"),
    send=several(TEXT) | {"description": "Queues console input"},
    power_cycle=time("Takes the supply away for that long"),
    supply=either(keys("Holds the supply at a voltage", "volts", volts=VOLTS,
                       for_=time("Then restores it"), ramp=RAMP), VOLTS),
    reset=choice("Resets the chip; cold needs a target", "pin software watchdog cold"),
    flash=several(value("Programs firmware, then resets by pin")),
    erase=choice("A debugger's erase-all", "all"),
    temperature=value("Sets the chip's temperature", "-40C", "85C"),
    age=value("Wears RAM by what it holds now", "2y"),
    read=keys("Reads memory into a variable", "", **ACCESS, size=SIZE, into=INTO),
    write=keys("Writes memory", "", **ACCESS, bytes=HEX, word=value("A number"), from_=EXPRESSION),
    call=either(keys("Runs a guest function", "function", function=PLACE,
                     args=several(value("A number or a symbol")), into=INTO), PLACE),
    assert_=value("Fails unless this expression is true"),
    record=names("Notes values for `require` and the reports", EXPRESSION),
    set=names("Sets variables", EXPRESSION),
    if_=keys("A choice", "that steps", that=EXPRESSION, steps=steps("If it is true"),
             else_=steps("If it is not")),
    repeat=keys("A loop", "times steps", times=TIMES, steps=steps("One round"), until=EXPRESSION,
                break_if=EXPRESSION),
    pin=names("Drives pins", value("A level or a voltage", "high", "low", "floating", "1.2V")),
    expect_pin=names("Runs until the pins are so", value("A level", "high", "low", "floating")),
    read_pin=names("Sets a variable to 1 if the pin is high", INTO),
    read_time=value("Sets this variable to the virtual time, in seconds"),
    sensor=keys("Sets what the sensors sense", "", light=value("Light", "300lx"),
                pressure=value("Pressure", "1013hPa"), acceleration=AXES, rotation=AXES,
                magnetic_field=AXES),
    hijack=steps("Does these steps while the firmware executes nothing"),
    boot=either(keys("Runs the target until it is ready", "into", into=INTO, until=ANY_ASSET), INTO),
    cold_boot=either(keys("Gets fresh SRAM and boots", "into", into=INTO, until=ANY_ASSET), INTO),
    fleet=keys("Each cell's chance of being 1 on other chips", "asset chips into", asset=ANY_ASSET,
               chips=value("How many chips"), into=INTO),
    decode=keys("The oracle's decoding of the key", "helper bias into cells gives", **SKETCH,
                cells=EXPRESSION, gives=EXPRESSION),
    search_key=keys("Searches for the key", "helper bias into hash design budget", **SKETCH,
                    hash=EXPRESSION, design=EXPRESSION, budget=value("The most hashes")),
    i2c_record=keys("Runs until such a request has passed", "address", **REQUEST, request=INTO,
                    answer=INTO, size=SIZE, traffic=INTO),
    i2c_change=keys("Overwrites bytes on the bus", "address", **REQUEST, times=TIMES,
                    in_=choice("Which side", "request answer"), at=value("An offset"), bytes=HEX,
                    from_=EXPRESSION),
    i2c_drop=keys("Keeps such requests from the part", "address", **REQUEST, times=TIMES),
    i2c_release=value("Ends the changes and drops for this address", "0x60"),
    i2c_replay=keys("Writes and reads as a second master", "address", address=PART, bytes=HEX,
                    from_=EXPRESSION, answer=INTO, size=SIZE, refused=truth("Whether it must fail")),
    broker=either(choice("Sets what the CoAP broker does", "open verify forget down up"),
                  keys("A broker", "", trust=EXPRESSION, threshold=value("The longest jump in numbers"),
                       replay=value("A recording to answer from"))),
    expect_coap=either(keys("Waits for the guest's next message", "into", into=INTO,
                            path=value("A pattern")), INTO),
    send_coap=keys("Sends an attacker's message", "message into", message=EXPRESSION, into=INTO,
                   payload=EXPRESSION),
)
