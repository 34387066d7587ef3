/* n trips of MADS dependent multiply-adds, in each of LOOPS loops. */
__attribute__((amdgpu_flat_work_group_size(1, 1024))) kernel void run(global uint *data, uint n)
{
    for (int loop = 0; loop < LOOPS; loop++)
        __asm volatile("s_mov_b32 s20, %0\n"
                       "1:\n"
                       ".rept %1\nv_mad_f32 v1, v1, v2, v3\n.endr\n"
                       "s_add_i32 s20, s20, -1\n"
                       "s_cmp_eq_u32 s20, 0\n"
                       "s_cbranch_scc0 1b"
                       :
                       : "s"(n), "n"(MADS)
                       : "s20", "v1", "v2", "v3");
}
