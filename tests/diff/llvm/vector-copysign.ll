; LLVM 22: the signs come from the low halves of the doubles' high dwords.
define <2 x half> @with_signs(<2 x half> %sizes, <2 x double> %signs) {
  %narrow = fptrunc <2 x double> %signs to <2 x half>
  %signed = call <2 x half> @llvm.copysign.v2f16(<2 x half> %sizes, <2 x half> %narrow)
  ret <2 x half> %signed
}
declare <2 x half> @llvm.copysign.v2f16(<2 x half>, <2 x half>)
