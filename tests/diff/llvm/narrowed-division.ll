; LLVM 15: a numerator of 32 bits is divided in f32. LLVM 22 is right.
; Run with: --gpu gfx900 --llc llc-15
define i64 @divide(i32 %numerator, i8 %denominator) {
  %wide_numerator = zext i32 %numerator to i64
  %wide_denominator = zext i8 %denominator to i64
  %quotient = udiv i64 %wide_numerator, %wide_denominator
  ret i64 %quotient
}
