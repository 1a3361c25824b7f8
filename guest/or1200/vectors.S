/* Reset invalidates both caches and turns them on. Any other vector calls exception_handler. */
    .equ .Lsr, 17
    .equ .Ldcbir, 0x1803
    .equ .Licbir, 0x2002
    .equ .Llargest_cache, 8192
    .equ .Lsupervisor_with_caches, 0x19
    .equ .Lframe, 128 + 4 * 32 /* the red zone, and a word for each register */

    .macro each_scratch_register operation
    .irp number, 4, 5, 6, 7, 8, 9, 11, 12, 13, 15, 17, 19, 21, 23, 25, 27, 29, 31
    \operation \number
    .endr
    .endm
    .macro save number
    l.sw 4 * \number(r1), r\number
    .endm
    .macro restore number
    l.lwz r\number, 4 * \number(r1)
    .endm

    .section .vectors, "ax"
    .org 0x100
    .global reset_vector
reset_vector:
    l.movhi r0, 0
    l.ori r1, r0, .Llargest_cache
1:  l.addi r1, r1, -16
    l.mtspr r0, r1, .Ldcbir
    l.sfne r1, r0
    l.bf 1b
    l.mtspr r0, r1, .Licbir
    l.ori r1, r0, .Lsupervisor_with_caches
    l.mtspr r0, r1, .Lsr
    l.movhi r1, hi(stack_top)
    l.j start
    l.ori r1, r1, lo(stack_top)

    .irp vector, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14
    .org \vector * 0x100
    l.addi r1, r1, -(.Lframe)
    save 3
    l.j exception
    l.ori r3, r0, \vector
    .endr

exception:
    each_scratch_register save
    l.jal exception_handler
    l.nop
    each_scratch_register restore
    restore 3
    l.addi r1, r1, .Lframe
    l.rfe

    .global board_report
board_report:
    l.jr r9
    l.nop 2

    .global board_exit
board_exit:
    l.nop 0xc
    /* Only QEMU's own `virt` board gets here, in the benchmark. This turns it off. */
    l.movhi r3, 0x9600
    l.ori r4, r0, 0x5555
    l.sw 0(r3), r4
1:  l.j 1b
    l.nop
