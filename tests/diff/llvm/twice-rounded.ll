; LLVM 22: the integer is rounded to a float, and that again.
define bfloat @to_bfloat(i32 %value) {
  %rounded = uitofp i32 %value to bfloat
  ret bfloat %rounded
}
