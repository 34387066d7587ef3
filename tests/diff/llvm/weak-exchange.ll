; LLVM 22: through a fat pointer, a weak exchange never computes whether it succeeded.
define { i32, i1 } @try_lock(ptr addrspace(8) %locks, i32 %free, i32 %owner) {
  %lock = addrspacecast ptr addrspace(8) %locks to ptr addrspace(7)
  %outcome = cmpxchg weak ptr addrspace(7) %lock, i32 %free, i32 %owner acquire monotonic
  ret { i32, i1 } %outcome
}
