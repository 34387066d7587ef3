; LLVM 22: these become v_med3_f32, although %first may be a NaN, and then the median is %second.
define float @middle(float %x, float %y, float %z) {
  %first = fmul float %x, 3.0
  %second = fmul nnan float %y, 5.0
  %third = fmul nnan float %z, 7.0
  %low = call float @llvm.minnum.f32(float %first, float %second)
  %high = call float @llvm.maxnum.f32(float %first, float %second)
  %capped = call float @llvm.minnum.f32(float %high, float %third)
  %median = call float @llvm.maxnum.f32(float %low, float %capped)
  ret float %median
}
declare float @llvm.maxnum.f32(float, float)
declare float @llvm.minnum.f32(float, float)
