; LLVM 22: the negation moves to the operands. With a NaN among them, the result is their minimum.
define float @opposite(float %x, float %y, float %z) {
  %median = call float @llvm.amdgcn.fmed3.f32(float %x, float %y, float %z)
  %opposite = fneg float %median
  ret float %opposite
}
declare float @llvm.amdgcn.fmed3.f32(float, float, float)
