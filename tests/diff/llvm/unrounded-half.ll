; LLVM 22: the product stays a float, although nothing allows it to skip its rounding to a half.
; Run with: --gpu gfx701 --llc llc-22
define float @weigh(half %sample, half %weight, float %total) {
  %product = fmul half %sample, %weight
  %wide = fpext half %product to float
  %sum = fadd float %total, %wide
  ret float %sum
}
