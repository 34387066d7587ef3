; LLVM 22: the old halves go through f32, so a signalling NaN never compares equal to memory.
; Run with: --gpu gfx701 --llc llc-22
define void @add(ptr addrspace(3) %sums, <2 x half> %terms) {
  %old = atomicrmw fadd ptr addrspace(3) %sums, <2 x half> %terms monotonic
  ret void
}
