; LLVM 22: the integer is zero-extended, but two dwords of the descriptor are left undefined.
define ptr addrspace(7) @at_offset(i32 %offset) {
  %pointer = inttoptr i32 %offset to ptr addrspace(7)
  ret ptr addrspace(7) %pointer
}
