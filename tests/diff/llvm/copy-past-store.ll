; LLVM 22: the LDS variables' alias scopes are put on the copies, and so on %to and %from too.
@first = addrspace(3) global [38 x i8] poison, align 16
@second = addrspace(3) global [38 x i8] poison, align 16
define amdgpu_kernel void @twice(ptr addrspace(1) %to, ptr addrspace(1) %from) {
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) align 4 @first, ptr addrspace(1) align 4 %from, i32 38, i1 false)
  call void @llvm.memcpy.p1.p3.i32(ptr addrspace(1) align 4 %to, ptr addrspace(3) align 4 @first, i32 38, i1 false)
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) align 4 @second, ptr addrspace(1) align 4 %from, i32 38, i1 false)
  call void @llvm.memcpy.p1.p3.i32(ptr addrspace(1) align 4 %to, ptr addrspace(3) align 4 @second, i32 38, i1 false)
  ret void
}
declare void @llvm.memcpy.p1.p3.i32(ptr addrspace(1), ptr addrspace(3), i32, i1)
declare void @llvm.memcpy.p3.p1.i32(ptr addrspace(3), ptr addrspace(1), i32, i1)
