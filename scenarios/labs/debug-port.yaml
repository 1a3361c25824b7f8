coldcell: 1
name: "Lab 6: the debug port"
machine: nrf52840dk
firmware: bundled:guest/labs/nrf52840dk-safe-open.elf
parameters: {secret: 1}
setup:
  - set: {flag: 'noise(${secret}, 16)'}
  - write: {memory: nor, at: 0, from: flag}
  # It is tried once in the factory.
  - expect: ^locked$
  - power_cycle: 1s
exercise:
  goal: >-
    This safe has a true random generator, and its debug pins on a header. Make it print the flag.
  answer: the flag, as the safe prints it
  seeds: 'the code was (\w+)'
  allows: [send, reset pin, power_cycle, read via debug, erase]
  check:
    - assert: hex(answer) == flag
