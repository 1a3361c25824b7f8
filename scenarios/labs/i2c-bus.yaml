coldcell: 1
name: "Lab 7: the I2C bus"
machine: m3
firmware: bundled:guest/atecc/m3-lock-trusting.elf
options: {atecc: ../secure-element/lock.atecc}
exercise:
  goal: >-
    At each boot the lock makes a session key, and has a secure element encrypt a report with it.
    You have a probe on the two wires between them. Find the key of the latest boot.
  answer: the session key, 32 bytes
  allows: [send, power_cycle, reset pin, i2c_record]
  check:
    - read: {at: session_key, into: key}
    # Early in a boot there is no key yet, only zeros.
    - assert: hw(key) > 0.2 and hex(answer) == key
