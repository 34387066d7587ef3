/* One wave runs CODE 512 times in each of n trips. s[24:27] is a V# and v40 a lane's dword. */
kernel void run(global uint *data, uint n)
{
    local uint shared[1024];
    uint4 buffer = (uint4)((uint)(ulong)data, (ulong)data >> 32, 4096, 0x27fac);

    __asm volatile("s_mov_b32 m0, -1\n"
                   ".p2align 5\n"
                   "1:\n"
                   ".rept 512\n" CODE "\n.endr\n"
                   "s_sub_u32 %0, %0, 1\n"
                   "s_cbranch_scc0 1b\n"
                   "s_waitcnt 0"
                   : "+{s20}"(n)
                   : "{s[24:27]}"(buffer), "{s[28:29]}"(data), "{v40}"((uint)get_local_id(0) * 4),
                     "{v41}"((uint)get_local_id(0) * 8), "{v42}"((uint)get_local_id(0) * 16),
                     "v"(shared)
                   : "memory", "vcc", "v0", "v1", "v2", "v3", "s32", "s33", "s34", "s35", "s36",
                     "s37", "s38", "s39");
}
