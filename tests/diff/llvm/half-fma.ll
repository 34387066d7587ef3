; LLVM 22: the fused result is rounded to a float, and that again.
; Run with: --gpu gfx600 --llc llc-22
define <2 x half> @triple(<2 x half> %values, <2 x half> %terms) {
  %sums = call <2 x half> @llvm.fma.v2f16(<2 x half> <half 3.0, half 3.0>, <2 x half> %values, <2 x half> %terms)
  ret <2 x half> %sums
}
