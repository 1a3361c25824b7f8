coldcell: 1
name: Run the generator backwards from its state in RAM
attack:
  threat: T4
  needs: [nonce]
  assumes: Only xorshift32 and the common 32-bit linear congruential generators are recognised.
  mitigation: >-
    Use a generator with forward secrecy, which hashes its state after each output.
sweep: {chip: 1..3}
trials: 20
steps:
  - cold_boot: victim
  - assert: not victim.alarm
  - read: {asset: ram, via: software, refused: skip, into: loot}
  - assert: len(victim.nonce) >= 8
  - record:
      generator: generator(first.nonce)
      steps_back: rewinds(generator, loot, victim.nonce[0:4])
      harm: steps_back > 0
require: count(harm) == 0
