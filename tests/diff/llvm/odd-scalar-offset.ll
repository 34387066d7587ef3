; LLVM 22: the odd offset goes into s_load_dword, which drops the low bits of each part of its address.
; Run with: --gpu gfx803 --llc llc-22
define amdgpu_ps i32 @after_tag(ptr addrspace(4) inreg %record) {
  %field = getelementptr i8, ptr addrspace(4) %record, i64 3
  %value = load i32, ptr addrspace(4) %field
  ret i32 %value
}
