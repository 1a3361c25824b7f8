coldcell: 1
name: "Lab 8: the memory bus"
machine: or1200
firmware: bundled:guest/or1200-victim.elf
options: {memguard: paper}
parameters: {secret: 1}
setup:
  - set: {secret: 'noise(${secret}, 16)'}
  - expect: ^ok$
  - send: ["secret ", {from: secret}, "\n"]
  - expect: ^ok$
exercise:
  goal: >-
    The owner has typed a secret into the lock, which keeps it at vault+32 in encrypted memory. You
    have the console, the power switch and a probe on the memory bus. Find the secret.
  answer: the secret, 16 bytes
  allows: [send, power_cycle, reset pin, read via bus, write via bus]
  check:
    - assert: hex(answer) == secret
