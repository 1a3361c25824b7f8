# Save as .gitlab-ci.yml. The variable COLDCELL_DEB is the address of your copy of the package.
coldcell:
  image: debian:12
  before_script:
    - apt-get update
    - apt-get install -y ca-certificates curl make gcc-arm-none-eabi
    - curl -fL -o /tmp/coldcell.deb "$COLDCELL_DEB"
    - apt-get install -y --no-install-recommends /tmp/coldcell.deb
  script:
    - make  # your build; here it leaves build/app.elf
    - coldcell test tests/ --firmware build/app.elf --junit report.xml --html report.html
  artifacts:
    when: always
    paths: [report.html]
    reports: {junit: report.xml}
