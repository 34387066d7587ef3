; LLVM 22: the address becomes a literal of s_mov_b64, which keeps only 32 bits.
; Run with: --gpu gfx900 --llc 'llc-22 -global-isel'
define amdgpu_kernel void @poke(i32 %value) {
  store i32 %value, ptr addrspace(1) inttoptr (i64 4398046511104 to ptr addrspace(1))
  ret void
}
