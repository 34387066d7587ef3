; LLVM 22: if some lanes live on, the wave stays in the loop with an empty EXEC.
define amdgpu_ps void @discard(float %depth) {
  %is_far = fcmp ogt float %depth, 1.0
  br i1 %is_far, label %die, label %live
die:
  call void @llvm.amdgcn.kill(i1 false)
  br label %die
live:
  call void @llvm.amdgcn.exp.f32(i32 0, i32 1, float %depth, float 0.0, float 0.0, float 0.0, i1 true, i1 true)
  ret void
}
declare void @llvm.amdgcn.exp.f32(i32, i32, float, float, float, float, i1, i1)
declare void @llvm.amdgcn.kill(i1)
