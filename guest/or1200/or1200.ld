/* What must outlast a reset, and the PUF's cells, are reached at SRAM's uncached alias: that way
 * round, neither the cache nor the memory guard comes between. */
MEMORY {
    ram (rwx)    : ORIGIN = 0x00000000, LENGTH = 1M
    fixed (rw)   : ORIGIN = 0x00100000, LENGTH = 512K
    uncached (rw): ORIGIN = 0x80180000, LENGTH = 512K
}

ENTRY(reset_vector)

SECTIONS {
    .text : {
        KEEP(*(.vectors))
        *(.text .text.* .rodata .rodata.*)
    } > ram

    .data : ALIGN(16) { *(.data .data.*) } > ram

    .bss (NOLOAD) : ALIGN(16) {
        bss_start = .;
        *(.bss .bss.* COMMON)
        . = ALIGN(16);
        bss_end = .;
    } > ram

    /* The key is made before .bss is cleared, but need not outlast a reset. */
    .guarded (NOLOAD) : ALIGN(16) { *puf-key.o(.noinit) } > ram

    /* For what a scenario must find at the same address in every build. */
    .fixed (NOLOAD) : { *(.fixed) } > fixed

    .noinit (NOLOAD) : { *(.noinit) } > uncached
    .puf (NOLOAD) : ALIGN(4096) { *(.puf) } > uncached
}

stack_top = ORIGIN(ram) + LENGTH(ram);
