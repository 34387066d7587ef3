; LLVM 22: the array moves to registers, and an index whose byte offset wraps selects wrongly.
define i32 @pick(i32 %a, i32 %b, i32 %index) {
  %array = alloca [2 x i32], addrspace(5)
  %second = getelementptr i32, ptr addrspace(5) %array, i32 1
  store i32 %a, ptr addrspace(5) %array
  store i32 %b, ptr addrspace(5) %second
  %wrapping = or i32 %index, 1073741824
  %chosen = getelementptr [2 x i32], ptr addrspace(5) %array, i32 0, i32 %wrapping
  %value = load i32, ptr addrspace(5) %chosen
  ret i32 %value
}
