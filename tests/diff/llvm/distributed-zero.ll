; LLVM 22: this becomes fma(%rate, %value, %value), which gives +0 for -0.5 and -0, without nsz.
define float @grow(float %value, float %rate) {
  %factor = fadd ninf contract float %rate, 1.0
  %grown = fmul ninf contract float %value, %factor
  ret float %grown
}
