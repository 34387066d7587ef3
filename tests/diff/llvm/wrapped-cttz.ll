; LLVM 22: v_ffbl_b32 gives -1 for an upper half of zero, and adding 32 makes that 31.
; Run with: --gpu gfx803 --llc llc-22
define amdgpu_kernel void @trailing_zeros(ptr addrspace(1) %packed) {
  %value = load i64, ptr addrspace(1) %packed, align 1
  %count = call i64 @llvm.cttz.i64(i64 %value, i1 true)
  %has_ones = icmp ne i64 %value, 0
  %result = select i1 %has_ones, i64 %count, i64 64
  store i64 %result, ptr addrspace(1) %packed, align 1
  ret void
}
