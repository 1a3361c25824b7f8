# Save as .github/workflows/firmware.yml. The variable COLDCELL_DEB is the address of your copy of the package.
name: firmware
on: [push, pull_request]

jobs:
  coldcell:
    runs-on: ubuntu-latest
    container: debian:12
    steps:
      - uses: actions/checkout@v4
      - name: Install coldcell and a compiler
        env:
          COLDCELL_DEB: ${{ vars.COLDCELL_DEB }}
        run: |
          apt-get update
          apt-get install -y ca-certificates curl make gcc-arm-none-eabi
          curl -fL -o /tmp/coldcell.deb "$COLDCELL_DEB"
          apt-get install -y --no-install-recommends /tmp/coldcell.deb
      - run: make  # your build; here it leaves build/app.elf
      - run: coldcell test tests/ --firmware build/app.elf --junit report.xml --html report.html
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: coldcell
          path: report.*
