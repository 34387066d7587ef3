2 ; A seed for the assembler's fuzzer, with directives that no compiler writes. The 2 chooses the chip.
.macro add to:req, by=1, rest:vararg
.ifb \rest
v_add_f32 v\to, \by, v\to
.exitm
.elseif \by > 1
l\@\(): .long \rest
.endif
.endm
add 1
add by=2, to=3, rest=4
.purgem add
.irp r, 1, 2
.irpc c, 34
1: s_mov_b32 s\r, max(\c, or(1, 2)) << 2 % 3
.endr
.endr
.rept 2
s_cbranch_scc0 1b
.endr
.ifc a, b
.error "no"
.else
s_add_u32 s0, s0, table@rel32@lo+4
.endif
.equiv n, totalnumvgprs(1, 2) + extrasgprs(1, 0, 1)
.pushsection .rodata, "a"
table: .quad . - 1f, table
1: .asciz "a\n\101"
.float 1.5
.fill 2, 4, n
.org 64, 1
.balignw 8, 1, 4
.popsection
.comm c, 8, 4
