# shellcheck shell=bash
# The manual's reader, for run_manual.py: the files that they bring to PAGE, and shorter runs.

coldcell() {
    local caps=()
    case "$1 $* " in
    *" --trial "* | *" --time "* | *" --boots "* | *" --until "* | *" --gdb "* | *" --control "*) ;;
    *" --trials "*) caps=() ;;
    "test "*) [[ $PAGE =~ ^(tutorial|power-cuts)$ ]] || caps=(--trials 2) ;; # these show whole results
    "audit "*) caps=(--trials 1 --set guesses=100000) ;;
    "grade "*" --target "*) caps=(--seed 1 --seconds 5) ;; # a search in vain would take a minute
    "grade "*) caps=(--seed 1) ;;
    "run "*) caps=(--time 100ms) ;;
    "lab "*) caps=(--measure 1) ;;
    esac
    command coldcell "$@" "${caps[@]}"
}

# Debian's, which has pytest and NumPy, whatever else is on the path.
python3() { /usr/bin/python3 "$@"; }
pytest() { python3 -m pytest "$@"; }

# Waits until the last command that was started in the background, or its child, has a socket.
await_server() {
    for _ in $(seq 1200); do
        for process in $! $(pgrep -P $!); do
            [ -z "$(find "/proc/$process/fd" -lname 'socket:*')" ] || return 0
        done
        sleep 0.05
    done
    exit 1
}

dumps() {
    local chip=0
    for folder in "$@"; do
        chip=$((chip + 1))
        command coldcell sram dump --chip $chip --count 9 --out "$folder"
    done
}

scenario() {
    printf 'coldcell: 1\nmachine: m3\nfirmware: %s\nsteps: [expect: "%s"]\n' "$2" "$3" >"$1"
}

guest=$BUILD/guest
cp "$guest/m3-seeds.elf" app.elf
cp "$guest/m3-weak-enrol.elf" enrol.elf
cp "$guest/m3-weak-enrol.elf" factory.elf
cp "$guest/m3-weak.elf" reconstruct.elf

case $PAGE in
README) dumps board-1 board-2 ;;
analysis)
    dumps boards/{a,b} board-b my-board
    cp -r boards/a board-a
    command coldcell sram dump --chip 1 --temperature -18C --count 9 --out board-a-cold
    scenario attack.yaml app.elf seed
    printf ':020000040807EB\n:0100000000FF\n:00000001FF\n' >helper-data.hex
    ;;
checks)
    cp "$BUILD/tests/engines/planted-m3.elf" app.elf
    echo m >typed # which makes it read what it never wrote
    exec <typed
    mkdir scenarios
    scenario scenarios/s.yaml ../reconstruct.elf .
    ;;
console) scenario enrol.yaml enrol.elf enrolled ;;
dumps)
    dumps board
    for dump in board/*; do
        echo booting
        od -An -vtx4 -N 4096 "$dump"
    done >log.txt
    ;;
git*)
    mkdir build tests
    mv app.elf build
    command coldcell init build/app.elf --name tests/app
    ;;
nrf52840dk)
    cp "$guest/nrf52840dk-seeds.elf" app.elf
    arm-none-eabi-objcopy -O ihex app.elf softdevice.hex
    printf ':020000040002F8\n:01600000009F\n:00000001FF\n' >app.hex
    ;;
or1200)
    ln -s "$BUILD" build
    printf '#include <stdio.h>\nint main(void) { return puts("hello") < 0; }\n' >hello.c
    ;;
targets) cp reconstruct.elf app.elf ;;
cold-cut | debug-port | fingerprint | helper-data | i2c-bus | memory-bus | soft-reset | undervolting)
    printf 'coldcell: 1\nbase: %s\nsteps: [run: 1ms]\n' "$PAGE" >mine.yaml
    ;;
esac
