/* What is not modelled is refused by name, and lack of memory is said. */
#include "tests/support/command.h"

TEST(a_pal_shader_with_scratch)
{
    test_file("a.ll", "define amdgpu_cs void @main() {\n"
                      "  %p = alloca i32, addrspace(5)\n"
                      "  store volatile i32 1, ptr addrspace(5) %p\n"
                      "  ret void\n}\n");
    expect_status(STATUS_OK, "clang-19 -c -nogpulib --target=amdgcn--amdpal -mcpu=gfx803 a.ll && "
                             "gcnsim dis a.o");
    expect_output(STATUS_UNSUPPORTED, "gcnsim run a.o --grid 64 --group 64", "uses scratch");
    test_file("a.json", "{\"version\": 1}");
    expect_output(STATUS_UNSUPPORTED, "gcnsim run a.o --state a.json", "uses scratch");
}

#ifndef GCNSIM_SANITIZE /* which cannot run with its addresses limited */
TEST(lack_of_memory)
{
    expect_output(STATUS_BAD_INPUT,
                  "truncate -s 32M a.raw && ulimit -v 400000 && gcnsim run a.raw --gpu fiji",
                  "gcnsim: the host is out of memory");
}
#endif
