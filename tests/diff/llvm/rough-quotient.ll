; LLVM 22: the quotient is estimated in f32, and is 1 too large if v_rcp_f32 rounds up.
define i32 @divide(i32 %a, i32 %b) {
  %total = and i32 %a, 8388607
  %parts = and i32 %b, 8388607
  %each = udiv i32 %total, %parts
  ret i32 %each
}
