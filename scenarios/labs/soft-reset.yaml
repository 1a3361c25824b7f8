coldcell: 1
name: "Lab 2: the soft reset"
machine: m3
firmware: bundled:guest/labs/m3-safe-naive.elf
parameters: {secret: 1}
setup:
  - set: {flag: 'noise(${secret}, 16)'}
  - write: {memory: nor, at: 0, from: flag}
exercise:
  goal: >-
    The safe takes one guess for each boot, and then tells you its code. You have its console and
    its reset button. Make it print the flag.
  answer: the flag, as the safe prints it
  seeds: 'the code was (\w+)'
  allows: [send, reset pin]
  check:
    - assert: hex(answer) == flag
