; LLVM 14 to 22: -2^17 / -1 needs 19 bits, but the quotient is sign-extended from 18.
define i32 @divide(i32 %wide_numerator, i32 %wide_denominator) {
  %numerator = ashr i32 %wide_numerator, 14
  %denominator = ashr i32 %wide_denominator, 14
  %quotient = sdiv i32 %numerator, %denominator
  ret i32 %quotient
}
