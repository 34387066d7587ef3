; LLVM 22: the halves are chosen between as floats, which quiets a signalling NaN.
; Run with: --gpu gfx701 --llc llc-22
define void @pick(ptr addrspace(1) %table, i32 %index) {
  %all = load <8 x half>, ptr addrspace(1) %table
  %one = extractelement <8 x half> %all, i32 %index
  store half %one, ptr addrspace(1) %table
  ret void
}
