; LLVM 19 to 22, both selectors: a kernel passes an inreg argument in s0, and the callee reads s16.
define i32 @plus_five(i32 inreg %value) noinline {
  %sum = add i32 %value, 5
  ret i32 %sum
}
define amdgpu_kernel void @caller(i32 %value, ptr addrspace(1) %result) {
  %sum = call i32 @plus_five(i32 inreg %value)
  store i32 %sum, ptr addrspace(1) %result
  ret void
}
