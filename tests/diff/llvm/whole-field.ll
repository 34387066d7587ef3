; LLVM 19: the mask becomes v_bfe_u32, which takes a width of 32 for 0.
; Run with: --gpu gfx900 --llc llc-19
define i32 @low_bits(i32 %value, i32 %count) {
  %unwanted = sub i32 32, %count
  %mask = lshr i32 -1, %unwanted
  %bits = and i32 %value, %mask
  ret i32 %bits
}
