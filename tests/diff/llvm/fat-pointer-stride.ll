; LLVM 22: the data layout gives a fat pointer 32 bytes in an array, and the code 24.
define void @set_third(ptr addrspace(1) %table, i32 %value) {
  %third = getelementptr ptr addrspace(7), ptr addrspace(1) %table, i32 2
  store i32 %value, ptr addrspace(1) %third
  ret void
}
