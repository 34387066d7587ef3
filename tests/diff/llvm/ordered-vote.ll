; LLVM 22: predicate 6, ordered and not equal, becomes v_cmp_neq, which holds for a NaN.
define i64 @who_differs(float %a, float %b) {
  %lanes = call i64 @llvm.amdgcn.fcmp.i64.f32(float %a, float %b, i32 6)
  ret i64 %lanes
}
declare i64 @llvm.amdgcn.fcmp.i64.f32(float, float, i32)
