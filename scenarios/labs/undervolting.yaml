coldcell: 1
name: "Lab 4: undervolting"
machine: m3
firmware: bundled:guest/labs/m3-safe-thermometer.elf
parameters: {secret: 1}
setup:
  - set: {flag: 'noise(${secret}, 16)'}
  - write: {memory: nor, at: 0, from: flag}
exercise:
  goal: >-
    The safe now refuses to work in the cold. You have a bench supply, which takes a second to
    change its setting. Make it print the flag.
  answer: the flag, as the safe prints it
  seeds: 'the code was (\w+)'
  allows: [send, reset pin, power_cycle, supply]
  shortest_cut: 1s
  check:
    - assert: hex(answer) == flag
