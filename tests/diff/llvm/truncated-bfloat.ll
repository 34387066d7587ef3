; LLVM 22: the sum is cut to a bfloat, not rounded.
; Run with: --gpu gfx701 --llc llc-22
define void @add(ptr addrspace(1) %sum, ptr addrspace(1) %term) {
  %a = load bfloat, ptr addrspace(1) %sum
  %b = load bfloat, ptr addrspace(1) %term
  %c = fadd bfloat %a, %b
  store bfloat %c, ptr addrspace(1) %sum
  ret void
}
