/* Unrolled loads, each waited for: FIRST of them STRIDE bytes apart, then AGAIN from the start. */
#define WALK(count)                                                                        \
    __asm volatile("v_mov_b32 v2, %0\n"                                                    \
                   "v_mov_b32 v3, %1\n"                                                    \
                   ".rept %2\n"                                                            \
                   "flat_load_dword v4, v[2:3]\n"                                          \
                   ".if %3\n"                                                              \
                   "v_add_u32 v2, vcc, %3, v2\n"                                           \
                   "v_addc_u32 v3, vcc, 0, v3, vcc\n"                                      \
                   "s_mov_b64 vcc, 0\n"                                                    \
                   ".endif\n"                                                              \
                   "s_waitcnt vmcnt(0)\n"                                                  \
                   ".endr"                                                                 \
                   :                                                                       \
                   : "s"((uint)(ulong)data), "s"((uint)((ulong)data >> 32)), "n"(count), "n"(STRIDE) \
                   : "v2", "v3", "v4", "vcc")

kernel void run(global uint *data, uint n)
{
    WALK(FIRST);
    WALK(AGAIN);
}
