coldcell_profile: 1
name: 'profile-1'
about: 'Fitted to 10 readouts of 2 chips.'

cells:
  noise: {value: 0.1281, source: 'fitted to the intra-device distance'}
  noise_spread: {value: 0.0671, source: 'fitted to that distance''s spread over blocks'}
  bias: {value: 0.0278, source: 'fitted to the Hamming weight'}
  bias_spread: {value: 0.0019, source: 'fitted to that weight''s spread over chips'}
  per_kelvin: {value: 0.004, assumed: 'as on the IoT-LAB M3'}

retention:
  median_time: {value: 0.003s, assumed: 'an M3 shows signs of retention below 3 ms'}
  time_spread: {value: 0.38, source: 'the middle one of the Tribler project''s three SRAM chips'}
  jitter: {value: 0.03, assumed: 'a cell''s time is said to be fairly repeatable'}
  activation_energy: {value: 0.25eV, assumed: 'it gives 44 ms at -40 C, as Cakir et al. report of a 65 nm chip'}
  voltage: {value: 150mV, assumed: 'published values lie under 300 mV'}
  voltage_spread: {value: 50mV, assumed: 'published values lie under 300 mV'}

ramp:
  bias: {value: -0.2, assumed: 'an ATmega328''s weight falls by 0.08 on a slow ramp'}
  mismatch: {value: 0.25, assumed: 'that chip''s slow and fast patterns are 0.12 apart'}
  half_time: {value: 0.1s, assumed: 'no figure is known'}

aging:
  drift_per_year: {value: 0.045, assumed: 'as on the IoT-LAB M3'}
  time_exponent: {value: 0.21, source: 'typical of NBTI, JEDEC JEP122H'}
  voltage_exponent: {value: 3.4, source: 'typical of NBTI, JEDEC JEP122H'}
  activation_energy: {value: 0.05eV, source: 'typical of NBTI, JEDEC JEP122H'}
  recoverable: {value: 0.3, assumed: 'NBTI is known to recover in part'}
  recovery_time: {value: 168h, assumed: 'no figure is known'}
  typical_zeroed: {value: 27136, assumed: 'as much as firmware has worn on the IoT-LAB M3'}

past_use:
  median_time: {value: 0s, assumed: 'what wear the chips had is in the bias'}
  time_spread: {value: 0, assumed: 'what wear the chips had is in the bias'}
  zeros: {value: 0, assumed: 'what wear the chips had is in the bias'}

layout:
  - {mask: 0x261, amplitude: -0.2256, spread: 0.0253, source: 'fitted to the dumps'' spectrum'}
