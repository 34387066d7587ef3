; LLVM 22: an unsigned field of a value that is all sign bits is left sign-extended.
define i32 @low_bits(i32 %value) {
  %signs = ashr i32 %value, 31
  %field = call i32 @llvm.amdgcn.ubfe.i32(i32 %signs, i32 0, i32 3)
  ret i32 %field
}
declare i32 @llvm.amdgcn.ubfe.i32(i32, i32, i32)
