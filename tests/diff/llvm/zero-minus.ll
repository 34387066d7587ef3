; LLVM 22: 0 - x becomes a neg modifier, but 0 - 0 is +0.
define float @scale_opposite(float %value, float %factor) {
  %opposite = fsub float 0.0, %value
  %scaled = fmul float %opposite, %factor
  ret float %scaled
}
