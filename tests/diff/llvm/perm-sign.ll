; LLVM 22, SelectionDAG: v_perm_b32 takes a byte of %signed where copies of its sign belong.
define i32 @gather(i32 %signed, i32 %other) {
  %top = ashr i32 %signed, 24
  %signs = and i32 %top, 65280
  %low = lshr i32 %other, 24
  %high = shl i32 %other, 16
  %half = or i32 %low, %signs
  %whole = or i32 %half, %high
  ret i32 %whole
}
