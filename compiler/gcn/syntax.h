/* The words of machine IR's text form, for its printer and its parser.
 *
 *     machine mode 0x1c0 inputs 8 1 fixed 9 1 no_signed_zeros memory_legal
 *     block0: all_lanes
 *         v_mov_b32_e32 v256, v0
 *         s_branch block1
 *     block1: depth 1 from block0 block1
 *         phi v257, block0 v256, block1 v258
 *         v_mac_f32_e32 v258, 2.0, v257 tied v256 ! nsz
 *
 * The first line gives fields of struct mir, SGPRs before VGPRs; all but `inputs` are optional.
 * `no_scratch` says that s[0:3] are not kept for the scratch descriptor.
 * Lines of `constants` and dwords may follow it, and give the constant data.
 * Instructions are in the assembler's syntax, and `;` starts a comment. `from` lists the
 * predecessors in the lanes' graph. Registers that some operand names together form a tuple. */
#ifndef COMPILER_GCN_SYNTAX_H
#define COMPILER_GCN_SYNTAX_H

/* Both by bit number, and ended by NULL. */
extern const char *const mir_flag_names[];
extern const char *const mir_property_names[];

#endif
