; LLVM 22: halves keep their denormals here, but v_mad_mix_f32 flushes them.
define float @accumulate(half %sample, float %gain, float %sum) #0 {
  %wide = fpext half %sample to float
  %next = call float @llvm.fmuladd.f32(float %wide, float %gain, float %sum)
  ret float %next
}
attributes #0 = { "denormal-fp-math-f32"="preserve-sign,preserve-sign" }
declare float @llvm.fmuladd.f32(float, float, float)
