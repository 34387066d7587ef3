; LLVM 22: a lane's bit of the mask is taken for uniform, so the sum runs on the SALU for all lanes.
; Run with: --gpu gfx900 --llc 'llc-22 -global-isel'
define amdgpu_cs void @bump(i32 inreg %count, i64 inreg %mask, ptr addrspace(1) %out) {
entry:
  %is_chosen = call i1 @llvm.amdgcn.inverse.ballot.i64(i64 %mask)
  br i1 %is_chosen, label %chosen, label %all
chosen:
  %more = add i32 %count, 3
  br label %all
all:
  %result = phi i32 [ %more, %chosen ], [ %count, %entry ]
  store i32 %result, ptr addrspace(1) %out
  ret void
}
