/* COUNT additions, run once. With none, it is the empty kernel. */
__attribute__((amdgpu_flat_work_group_size(1, 1024))) kernel void run(global uint *data, uint n)
{
    __asm volatile(".rept %0\nv_add_f32 v0, v0, v0\n.endr" : : "n"(COUNT) : "v0");
}
