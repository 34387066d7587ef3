; LLVM 15 to 22, SelectionDAG: the select folds into a 32-bit v_ffbh_u32, which counts 24 more zeros.
define i8 @zeros_or_none(i8 %byte) {
  %count = call i8 @llvm.ctlz.i8(i8 %byte, i1 false)
  %is_zero = icmp eq i8 %byte, 0
  %result = select i1 %is_zero, i8 -1, i8 %count
  ret i8 %result
}
declare i8 @llvm.ctlz.i8(i8, i1)
