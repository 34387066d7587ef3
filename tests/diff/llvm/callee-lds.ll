; LLVM 22: the callee traps, although its kernel has given the variable an address.
; Run with: --gpu gfx900 --llc 'llc-22 -global-isel'
@counter = addrspace(3) global i32 poison

define internal void @set(i32 %value) {
  store i32 %value, ptr addrspace(3) @counter
  ret void
}

define amdgpu_kernel void @start(i32 %value) {
  call void @set(i32 %value)
  ret void
}
