; LLVM 22: the callee returns to the caller's caller with only the branch's lanes in EXEC.
declare void @elsewhere(i32)
define void @maybe_leave(i32 %value) {
  %is_odd = trunc i32 %value to i1
  br i1 %is_odd, label %leave, label %stay
leave:
  musttail call void @elsewhere(i32 %value)
  ret void
stay:
  ret void
}
