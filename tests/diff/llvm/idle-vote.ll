; LLVM 22: the mask of a uniform condition has ones for the idle lanes too.
define amdgpu_kernel void @vote(ptr addrspace(1) %out, i32 %a, i32 %b) {
  %is_small = icmp slt i32 %a, 9
  %is_large = icmp sgt i32 %b, 4
  %both = and i1 %is_small, %is_large
  %lanes = call i64 @llvm.amdgcn.icmp.i64.i1(i1 %both, i1 false, i32 33)
  store i64 %lanes, ptr addrspace(1) %out
  ret void
}
declare i64 @llvm.amdgcn.icmp.i64.i1(i1, i1, i32)
