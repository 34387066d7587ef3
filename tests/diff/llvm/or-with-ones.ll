; LLVM 22: the high dword is -1 | %mask, which is folded to %mask.
define amdgpu_kernel void @merge(ptr addrspace(1) %words, ptr addrspace(1) %masks) {
  %bits = load volatile i64, ptr addrspace(1) %words
  %mask = load volatile i64, ptr addrspace(1) %masks
  %count = call i64 @llvm.ctpop.i64(i64 %bits)
  %inverse = xor i64 %count, -1
  %merged = or i64 %inverse, %mask
  store i64 %merged, ptr addrspace(1) %masks
  ret void
}
declare i64 @llvm.ctpop.i64(i64)
