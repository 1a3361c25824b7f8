coldcell: 1
name: "Lab 5: helper data"
target: helper-data-target.yaml
exercise:
  goal: >-
    The device stores no key, only helper data in its external flash. You have a probe on that
    flash, and other chips of the same kind. Find the key.
  answer: the key, 32 bytes
  allows: [power_cycle, reset pin, read via bus, fleet, search_key]
  check:
    - assert: len(answer) > 0 and hex(answer) == first.key
