; LLVM 22: of two uses of a negated reciprocal, one gets the 1 subtracted twice.
define float @blend(float %x, float %y) {
  %large = fmul contract float %y, 50.0
  %zero = fmul contract float %x, 0.0
  %sum = fadd reassoc nsz contract float %large, %y
  %same = fadd nsz contract float %sum, %zero
  %gap = fsub reassoc nsz contract float 1.0, %same
  %inverse = fdiv afn float 1.0, %gap
  %minus_x = fneg float %x
  %scaled = fmul float %inverse, %minus_x
  %opposite = fmul float %inverse, -1.0
  %greater = call float @llvm.maxnum.f32(float %scaled, float %opposite)
  %result = fadd float %opposite, %greater
  ret float %result
}
declare float @llvm.maxnum.f32(float, float)
