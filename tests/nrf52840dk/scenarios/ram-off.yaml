coldcell: 1
name: A section of RAM that is off answers nobody, even while it keeps its contents
machine: nrf52840dk
firmware: bundled:tests/guests/nrf52840dk/probe.elf
setup:
  - expect: ready
steps:
  - write: {at: 0x20004ffc, bytes: 1122334407207047}  # ends with movs r0, #7; bx lr
  - call: {function: try_call, args: [0x20005001], into: code_before}
  # RAM[2].POWER: its second section, from 0x20005000, is off but retained.
  - call: {function: try_access, args: [0x40000920, 1, 0x20001]}
  - call: {function: try_access, args: [0x20005000, 1, 0xbad]}
  - write: {at: 0x20005000, word: 0xbad, via: debug}
  - call: {function: load_word, args: [0x20005000], into: loaded}
  - call: {function: load_word, args: [0x00805000], into: at_alias}
  - call: {function: load_word, args: [0x20004ffe], into: straddling}
  - call: {function: try_call, args: [0x20005001], into: code}
  - read: {at: 0x20004ffe, size: 4, via: debug, into: probed}
  - assert: loaded == 0 and at_alias == 0 and straddling == 0x4433 and le(probed) == 0x4433
  - assert: code_before == 0 and code == 0x100
  - run: 1s
  - call: {function: try_access, args: [0x40000924, 1, 2]}
  - call: {function: load_word, args: [0x20005000], into: back}
  - assert: back == 0x47702007
