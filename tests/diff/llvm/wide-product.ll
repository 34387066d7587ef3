; LLVM 22: the 24-bit product and the sum become v_mad_u64_u32, which takes all 32 bits.
define i64 @address(i32 %row, i32 %pitch, i64 %base) {
  %offset = call i64 @llvm.amdgcn.mul.u24.i64(i32 %row, i32 %pitch)
  %address = add i64 %base, %offset
  ret i64 %address
}
declare i64 @llvm.amdgcn.mul.u24.i64(i32, i32)
