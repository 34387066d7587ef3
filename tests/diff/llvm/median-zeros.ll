; LLVM 22: these order -0 below +0, but v_med3_f32 takes the zeros for equal.
define float @middle(float %x, float %y, float %z) {
  %low = call nnan float @llvm.minimumnum.f32(float %x, float %y)
  %high = call nnan float @llvm.maximumnum.f32(float %x, float %y)
  %capped = call nnan float @llvm.minimumnum.f32(float %high, float %z)
  %median = call nnan float @llvm.maximumnum.f32(float %low, float %capped)
  ret float %median
}
declare float @llvm.maximumnum.f32(float, float)
declare float @llvm.minimumnum.f32(float, float)
