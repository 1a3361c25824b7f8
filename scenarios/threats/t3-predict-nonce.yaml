coldcell: 1
name: Hear one nonce, then recover the seed and predict the next
attack:
  threat: T3
  needs: [nonce]
  assumes: Only xorshift32 and the common 32-bit linear congruential generators are recognised.
  optional: true
  cwe: 338
  finding: >-
    The generator is {generator}. One nonce gives its seed {seed}, and the next nonce {predicted}.
  mitigation: >-
    Make all that leaves the device with a cryptographic generator on the secure seed. Keep the
    simple seed and its generator for what need not be secret.
sweep: {chip: 1..3}
setup:
  - assert: len(first.nonce) >= 8  # it takes two words to learn the generator, on any chip
  - set: {generator: generator(first.nonce)}
steps:
  - cold_boot: victim
  - set:
      observed: victim.nonce[0:4]
  - record:
      generator: generator
      seed: previous(generator, observed)
      applies: generator != ''
      seed_is_right: found(seed, victim.seed) == 1
      predicted: next(generator, observed)
      harm: predicted == victim.nonce[4:8]
