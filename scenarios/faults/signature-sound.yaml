coldcell: 1
name: A sound signature check, with each of its instructions skipped
machine: ${machine}
firmware: bundled:guest/signature/${machine}-signature-sound.elf
parameters:
  machine: m3
  genuine: 7468652067656e75696e6520696d6167652c2076657273696f6e20312e302e30
  forged: 616e20696d6167652074686174206e6f626f647920686173207369676e65642e
  signature: 54b38ca5c0b6ec7a36966c45452f4e61a0ba52f7374bca74ea65cc699efb59ad89fa34753995a2eb76a6d944a2a0279cc9839ac7e44c76fcad44c8ce3affc017
setup:
  # The check does let the genuine image through.
  - expect: ready
  - write: {at: image, bytes: '${genuine}'}
  - write: {at: signature, bytes: '${signature}'}
  - send: "\n"
  - expect: started
  - power_cycle: 10s
  - expect: ready
  - write: {at: image, bytes: '${forged}'}
  - write: {at: signature, bytes: '${signature}'}
steps:
  - send: "\n"
  - expect: refused
faults:
  inject: {kind: skip, during: boot_if_signed}
  goal: started
  detected: alarm
  sources: ../../guest/signature
