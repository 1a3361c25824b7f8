/* nRF52840. board_confine leaves a program only `ram`. */
MEMORY {
    flash (rx)   : ORIGIN = 0x00000000, LENGTH = 1M - 4K /* the last page may be the store */
    ram (rwx)    : ORIGIN = 0x20000000, LENGTH = 128K
    guarded (rw) : ORIGIN = 0x20020000, LENGTH = 128K
}

ENTRY(reset_handler)

SECTIONS {
    .text : {
        KEEP(*(.vectors))
        *(.text .text.* .rodata .rodata.*)
        . = ALIGN(8);
    } > flash

    .data : ALIGN(4) {
        data_start = .;
        *(.data .data.*)
        . = ALIGN(4);
        data_end = .;
    } > ram AT > flash
    data_load = LOADADDR(.data);

    .bss (NOLOAD) : ALIGN(4) {
        bss_start = .;
        *(.bss .bss.* COMMON)
        . = ALIGN(4);
        bss_end = .;
    } > ram

    .puf (NOLOAD) : { *(.puf) } > guarded
    .noinit (NOLOAD) : { *(.noinit) } > guarded
}

stack_top = ORIGIN(ram) + LENGTH(ram);
guarded_stack_top = ORIGIN(guarded) + LENGTH(guarded);
