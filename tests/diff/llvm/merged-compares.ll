; LLVM 22: the comparisons become one of a minimum, which a signalling NaN makes a NaN.
define i1 @any_below(float %x, float %y, float %z, float %limit) {
  %x_is = fcmp olt float %x, %limit
  %y_is = fcmp olt float %y, %limit
  %z_is = fcmp olt float %z, %limit
  %either = or i1 %x_is, %y_is
  %any = or i1 %either, %z_is
  ret i1 %any
}
