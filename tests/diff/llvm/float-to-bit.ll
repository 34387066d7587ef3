; LLVM 22: all of (-2, -1] truncates to -1, which fits an i1, but the code tests for -1.0 alone.
define i1 @to_bit(float %value) {
  %bit = fptosi float %value to i1
  ret i1 %bit
}
