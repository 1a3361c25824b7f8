coldcell: 1
name: A guest polls the secure element through TWIM until its key is made
machine: nrf52840dk
firmware: bundled:tests/guests/nrf52840dk/probe.elf
setup:
  - expect: ready
steps:
  - call: poll_secure_element
  - read: {at: answer, into: packet}
  - read: {at: polls, into: count}
  - assert: packet[0:1] == '43' and le(count) > 100
