/* Joins the layer into one section that no linker can thin out, so that it can be measured. */
SECTIONS {
    .text.psa_layer : {
        psa_layer_start = .;
        *(.text .text.* .rodata .rodata.*)
        psa_layer_end = .;
    }
}
