; LLVM 22: a function reads the aperture from address 0xc0, not from its hidden arguments.
; Run with: --gpu gfx701 --llc llc-22
define i64 @increment(ptr %counter) {
  %old = atomicrmw add ptr %counter, i64 1 monotonic
  ret i64 %old
}
