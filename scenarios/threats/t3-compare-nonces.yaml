coldcell: 1
name: Look for repeats and linear relations in a thousand boots' nonces
attack:
  threat: T3
  needs: [nonce]
  cwe: 338
  finding: >-
    In {boots} boots, {repeats} nonces came again. {linear_bits} bits of each are sums of its
    other bits, and {seed_bits_given} bits of the seed are sums of them.
  otherwise: >-
    In {boots} boots, no nonce came again, and none has linear relations with itself or the seed.
  mitigation: >-
    Make all that leaves the device with a cryptographic generator on the secure seed. Keep the
    simple seed and its generator for what need not be secret.
steps:
  - compare_nonces: nonces
  - record:
      boots: nonces.boots
      repeats: nonces.repeats
      linear_bits: nonces.linear_bits
      seed_bits_given: nonces.seed_bits_given
      reached: boots >= 1000
      # One repeat of a 32-bit nonce is chance.
      harm: >-
        reached and (repeats > int(nonces.varying_bits <= 40) or linear_bits >= 24 or
        seed_bits_given >= 24)
