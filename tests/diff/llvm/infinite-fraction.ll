; LLVM 22: for an infinity the minimum gives its constant, and v_fract_f32 a NaN.
define float @fraction(float %value) {
  %whole = call float @llvm.floor.f32(float %value)
  %rest = fsub float %value, %whole
  %below_one = call float @llvm.minnum.f32(float %rest, float 0x3FEFFFFFE0000000)
  %is_number = fcmp ord float %value, 0.0
  %fraction = select i1 %is_number, float %below_one, float %value
  ret float %fraction
}
declare float @llvm.floor.f32(float)
declare float @llvm.minnum.f32(float, float)
