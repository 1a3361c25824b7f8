# A CI matrix, for a runner that has coldcell. An earlier stage builds the firmware.
variables:
  SCENARIOS: scenarios

shard:
  stage: test
  parallel: 4
  # A shard with failed trials exits 1. The verdict is the merge's.
  script: >
    coldcell test "$SCENARIOS" --shard "$CI_NODE_INDEX/$CI_NODE_TOTAL"
    --json "shard-$CI_NODE_INDEX.json" || [ $? = 1 ]
  artifacts:
    paths: [shard-*.json]

merge:
  stage: test
  needs: [shard]
  script: coldcell merge shard-*.json --json all.json --junit all.xml --html all.html
  artifacts:
    when: always
    paths: [all.json, all.html]
    reports: {junit: all.xml}
