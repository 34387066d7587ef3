; LLVM 22: floor is x - fract(x) with the fraction kept below 1, so a tiny negative x misses -1.
; Run with: --gpu gfx600 --llc llc-22
define double @round_down(double %value) {
  %whole = call double @llvm.floor.f64(double %value)
  ret double %whole
}
