; LLVM 22, SelectionDAG: the median becomes a clamp, which without DX10_CLAMP lets a NaN through.
; Unoptimised code has v_med3_f32, which gives 0.
define float @unit(float %value) "amdgpu-dx10-clamp"="false" {
  %within = call float @llvm.amdgcn.fmed3.f32(float 0.0, float 1.0, float %value)
  ret float %within
}
