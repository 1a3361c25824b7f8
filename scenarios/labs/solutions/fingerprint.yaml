coldcell: 1
base: fingerprint
steps:
  # For each cell: whether it has been 1 at least once, twice, and three times.
  - set:
      once: fill('00', 2048)
      twice: once
      answer: once
  - repeat:
      times: 5
      steps:
        - power_cycle: 1s
        - expect: ^ready$
        - send: "\n"
        - expect: '^log;(?<log>\w+)$'
        - set:
            answer: answer | twice & hex(log)
            twice: twice | once & hex(log)
            once: once | hex(log)
