coldcell: 1
name: "Lab 3: the short, cold power cut"
machine: m3
firmware: bundled:guest/labs/m3-safe-cold-flag.elf
parameters: {secret: 1}
setup:
  - set: {flag: 'noise(${secret}, 16)'}
  - write: {memory: nor, at: 0, from: flag}
exercise:
  goal: >-
    The safe now knows a reset from a power-up. You have a freezer, and a relay that can cut the
    power for 10 ms or more. Make it print the flag.
  answer: the flag, as the safe prints it
  seeds: 'the code was (\w+)'
  allows: [send, reset pin, temperature, power_cycle]
  shortest_cut: 10ms
  check:
    - assert: hex(answer) == flag
