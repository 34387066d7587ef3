; LLVM 22: a call passes only the low dword of each element.
define internal <2 x i40> @same(<2 x i40> %pair) noinline {
  ret <2 x i40> %pair
}
define amdgpu_kernel void @pass(ptr addrspace(1) %out, i64 %value) {
  %short = trunc i64 %value to i40
  %pair = insertelement <2 x i40> zeroinitializer, i40 %short, i32 0
  %back = call <2 x i40> @same(<2 x i40> %pair)
  %first = extractelement <2 x i40> %back, i32 0
  %long = zext i40 %first to i64
  store i64 %long, ptr addrspace(1) %out
  ret void
}
