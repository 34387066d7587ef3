; LLVM 22: the operand is no denormal, so the scaling is left out. But the result may be one.
define float @power(half %exponent) {
  %wide = fpext half %exponent to float
  %power = call float @llvm.exp2.f32(float %wide)
  ret float %power
}
declare float @llvm.exp2.f32(float)
