/* SPIR-V that glslang never writes, and input that must be refused. */
#include "tests/compiler/harness.h"

/* The body has %i, the lane, and %x, its input word, and must end in a block that defines %r. */
static const char *module_with(const char *decorations, const char *declarations, const char *body)
{
    return arena_printf(
        test_arena(),
        "OpCapability Shader\nOpCapability Int64\nOpCapability VariablePointers\n"
        "OpMemoryModel Logical GLSL450\nOpEntryPoint GLCompute %%main \"main\" %%index\n"
        "OpExecutionMode %%main LocalSize 64 1 1\nOpDecorate %%index BuiltIn LocalInvocationIndex\n"
        "OpDecorate %%words ArrayStride 4\nOpDecorate %%word ArrayStride 4\n"
        "OpDecorate %%block Block\nOpMemberDecorate %%block 0 Offset 0\n"
        "OpDecorate %%set DescriptorSet 0\n%%set = OpDecorationGroup\nOpGroupDecorate %%set %%src %%dst\n"
        "OpDecorate %%src Binding 0\nOpDecorate %%dst Binding 1\n%s\n"
        "%%void = OpTypeVoid\n%%fn = OpTypeFunction %%void\n%%bool = OpTypeBool\n%%u32 = OpTypeInt 32 0\n"
        "%%u64 = OpTypeInt 64 0\n%%words = OpTypeRuntimeArray %%u32\n%%block = OpTypeStruct %%words\n"
        "%%buffer = OpTypePointer StorageBuffer %%block\n%%word = OpTypePointer StorageBuffer %%u32\n"
        "%%input = OpTypePointer Input %%u32\n%%index = OpVariable %%input Input\n"
        "%%src = OpVariable %%buffer StorageBuffer\n%%dst = OpVariable %%buffer StorageBuffer\n"
        "%%c0 = OpConstant %%u32 0\n%%c1 = OpConstant %%u32 1\n%%c3 = OpConstant %%u32 3\n%s\n"
        "%%main = OpFunction %%void None %%fn\n%%entry = OpLabel\n%%i = OpLoad %%u32 %%index\n"
        "%%from = OpAccessChain %%word %%src %%c0 %%i\n%%x = OpLoad %%u32 %%from\n%s\n"
        "%%to = OpAccessChain %%word %%dst %%c0 %%i\nOpStore %%to %%r\nOpReturn\nOpFunctionEnd\n",
        decorations, declarations, body);
}

static void check_module(const char *source, uint32_t (*wanted)(uint32_t i))
{
    struct shader_test test = {source, .language = LANGUAGE_SPIRV_TEXT};
    for (uint32_t i = 0; i < BUFFER_WORDS; i++) {
        test.buffers.input[i] = 10 * i;
        test.buffers.output[i] = i < WAVE_LANES ? wanted(i) : 0;
    }
    harness_check_stages(&test);
}

static void check_body(const char *declarations, const char *body, uint32_t (*wanted)(uint32_t i))
{
    check_module(module_with("", declarations, body), wanted);
}

static uint32_t after_swaps(uint32_t i)
{
    return i % 2 ? i : 10 * i;
}

TEST(phis_swap_and_leave_a_one_block_loop)
{
    check_body("",
               "OpBranch %loop\n%loop = OpLabel\n%n = OpPhi %u32 %c0 %entry %m %loop\n"
               "%a = OpPhi %u32 %x %entry %b %loop\n%b = OpPhi %u32 %i %entry %a %loop\n"
               "%m = OpIAdd %u32 %n %c1\n%more = OpULessThan %bool %n %i\n"
               "OpLoopMerge %end %loop None\nOpBranchConditional %more %loop %end\n"
               "%end = OpLabel\n%r = OpCopyObject %u32 %a",
               after_swaps);
}

static uint32_t through_pointer(uint32_t i)
{
    return i < 3 ? 0 : 10 * (i - 1 + i);
}

TEST(variable_pointers_cross_buffers_and_loops)
{
    check_body("%minus = OpConstant %u32 0xffffffff\n%null = OpConstantNull %word",
               "%low = OpULessThan %bool %i %c3\n%spare = OpAccessChain %word %dst %c0 %c1\n"
               "%first = OpSelect %word %low %spare %from\nOpBranch %loop\n%loop = OpLabel\n"
               "%p = OpPhi %word %first %entry %q %loop\n%n = OpPhi %u32 %c0 %entry %m %loop\n"
               "%q = OpPtrAccessChain %word %p %c1\n%m = OpIAdd %u32 %n %c1\n"
               "%more = OpULessThan %bool %n %i\nOpLoopMerge %end %loop None\n"
               "OpBranchConditional %more %loop %end\n%end = OpLabel\n"
               "%back = OpPtrAccessChain %word %p %minus\n%r = OpLoad %u32 %back",
               through_pointer);
}

static uint32_t after_switch(uint32_t i)
{
    return i == 1 ? 3 + 1 : i == 2 ? 0 + 1 : i == 5 ? 50 : 3;
}

TEST(a_wide_switch_falls_through)
{
    check_body(
        "%c32 = OpConstant %u32 32",
        "%narrow = OpUConvert %u64 %i\n%wide = OpShiftLeftLogical %u64 %narrow %c32\n"
        "OpSelectionMerge %end None\n"
        "OpSwitch %wide %other 0x100000000 %one 0x200000000 %two 0x500000000 %end 5 %other\n"
        "%one = OpLabel\nOpBranch %two\n%two = OpLabel\n%t = OpPhi %u32 %c0 %entry %c3 %one\n"
        "%u = OpIAdd %u32 %t %c1\nOpBranch %end\n%other = OpLabel\nOpBranch %end\n"
        "%end = OpLabel\n%r = OpPhi %u32 %x %entry %u %two %c3 %other",
        after_switch);
}

static uint32_t both_stores(uint32_t i)
{
    return 10 * i + i;
}

/* A struct from a read-only buffer may be copied to a variable of the very same type. */
TEST(only_buffers_are_read_only)
{
    static const char *const classes[] = {"Workgroup", "Private"};
    for (uint32_t i = 0; i < COUNT_OF(classes); i++) {
        const char *declarations =
            arena_printf(test_arena(),
                         "%%c99 = OpConstant %%u32 99\n%%cell = OpTypeStruct %%u32\n"
                         "%%cells = OpTypeArray %%cell %%c99\n%%all = OpTypePointer %1$s %%cells\n"
                         "%%one = OpTypePointer %1$s %%cell\n%%copy = OpVariable %%all %1$s",
                         classes[i]);
        check_module(module_with("OpMemberDecorate %cell 0 NonWritable", declarations,
                                 "%p = OpAccessChain %one %copy %i\n"
                                 "%first = OpCompositeConstruct %cell %x\nOpStore %p %first\n"
                                 "%a = OpLoad %cell %p\n%a0 = OpCompositeExtract %u32 %a 0\n"
                                 "%second = OpCompositeConstruct %cell %i\nOpStore %p %second\n"
                                 "%b = OpLoad %cell %p\n%b0 = OpCompositeExtract %u32 %b 0\n"
                                 "%r = OpIAdd %u32 %a0 %b0"),
                     both_stores);
    }
}

static void check_refusal(struct error error, enum status status, const char *part)
{
    CHECK_EQUAL(error.status, status);
    CHECK_CONTAINS(error.message, part);
}

/* The validator cannot count the elements that such an array needs. */
TEST(a_composite_must_fit_its_specialised_array)
{
    static const char *const parts[] = {"%x", "%x %x %x"};
    for (uint32_t i = 0; i < COUNT_OF(parts); i++) {
        const char *body = arena_printf(
            test_arena(),
            "%%a = OpCompositeConstruct %%pair %s\n%%r = OpCompositeExtract %%u32 %%a 1", parts[i]);
        const char *source =
            module_with("", "%two = OpSpecConstant %u32 2\n%pair = OpTypeArray %u32 %two", body);
        check_refusal(harness_refusal(LANGUAGE_SPIRV_TEXT, STAGE_COMPUTE, source), STATUS_BAD_INPUT,
                      "an array that is specialised to 2");
    }
}

TEST(errors_name_their_place_and_cause)
{
    check_refusal(
        harness_refusal(LANGUAGE_GLSL, STAGE_FRAGMENT, "#version 450\n\nvoid main() { x = 1; }\n"),
        STATUS_BAD_INPUT, "test:3: 'x' : undeclared identifier");
    check_refusal(harness_refusal(LANGUAGE_GLSL, STAGE_VERTEX, "#version 450\n"), STATUS_BAD_INPUT,
                  "test: there is no main()");
    check_refusal(
        harness_refusal(LANGUAGE_SPIRV_TEXT, STAGE_COMPUTE, "OpCapability Shader\nOpBogus\n"),
        STATUS_BAD_INPUT, "test:2: ");
    check_refusal(harness_refusal(LANGUAGE_SPIRV_TEXT, STAGE_COMPUTE, "OpCapability Shader\n"),
                  STATUS_BAD_INPUT, "test: invalid SPIR-V: ");
    check_refusal(harness_refusal(LANGUAGE_SPIRV, STAGE_COMPUTE, "not a module at all, this"),
                  STATUS_BAD_INPUT, "not a SPIR-V module");
}

TEST(the_unsupported_is_refused_by_name)
{
    static const struct {
        enum stage stage;
        const char *source, *name;
    } cases[] = {
        {STAGE_FRAGMENT, "layout(binding = 0) uniform sampler2DMS s; void main() {}",
         "a multisampled image"},
        {STAGE_FRAGMENT,
         "\n#extension GL_ARB_sparse_texture2 : require\n"
         "layout(binding = 0) uniform sampler2D s;"
         "void main() { vec4 c; sparseTextureARB(s, vec2(0), c); }",
         "OpCapability SparseResidency"},
        {STAGE_COMPUTE, "layout(local_size_x = 1024, local_size_y = 2) in; void main() {}",
         "1024x2x1"},
        {STAGE_COMPUTE, "shared uint s[20000]; void main() { s[gl_WorkGroupID.x] = 1u; }",
         "80000 bytes of shared"},
    };
    for (uint32_t i = 0; i < COUNT_OF(cases); i++) {
        const char *source = arena_printf(test_arena(), "#version 450\n%s\n", cases[i].source);
        check_refusal(harness_refusal(LANGUAGE_GLSL, cases[i].stage, source), STATUS_UNSUPPORTED,
                      cases[i].name);
    }
}

TEST(the_table_of_passes_runs_from_inline_to_emit)
{
    uint32_t last = 0;
    while (pass_at(last + 1))
        last++;
    CHECK_STRING(pass_at(0)->name, "inline");
    CHECK_STRING(pass_at(last)->name, "emit");
}

TEST(every_bug_lives_in_a_real_pass)
{
    for (uint32_t i = 0; bug_at(i); i++)
        CHECK(pass_find(bug_at(i)->pass), "%s is in no pass", bug_at(i)->name);
}

TEST(bindings_are_in_order_and_only_the_last_is_unsized)
{
    static const char text[] = "#version 450\n#extension GL_EXT_nonuniform_qualifier : require\n"
                               "layout(binding = 0) buffer A { uint x; } a[];\n"
                               "layout(binding = 1) buffer B { uint x; } b[];\n"
                               "layout(set = 1, binding = 0) uniform sampler2D unused[2];\n"
                               "layout(binding = 7) uniform U { uint i; };\n"
                               "void main() { a[i].x = b[i].x; }\n";
    static const struct binding wanted[] = {
        {"U", BINDING_UNIFORM_BUFFER, 0, 7, 1, 0},
        {"unused", BINDING_IMAGE_SAMPLER, 1, 0, 2, 16},
        {"a", BINDING_STORAGE_BUFFER, 0, 0, 4096, 112},
        {"b", BINDING_STORAGE_BUFFER, 0, 1, 0, 112 + 4096 * 16},
    };
    struct shader_source source = harness_text(LANGUAGE_GLSL, STAGE_COMPUTE, text);
    struct error error;
    const struct program *program = compile_shader(
        test_arena(), &source, &(struct compile_options){*target_default()}, NULL, &error);
    REQUIRE(program, "%s", error.message);
    REQUIRE(program->kernels.items->bindings.count == COUNT_OF(wanted), "the count is wrong");
    for (uint32_t i = 0; i < COUNT_OF(wanted); i++) {
        const struct binding *binding = &program->kernels.items->bindings.items[i];
        CHECK_STRING(binding->name, wanted[i].name);
        CHECK_EQUAL(binding->kind, wanted[i].kind);
        CHECK_EQUAL(binding->count, wanted[i].count);
        CHECK_EQUAL(binding->table_offset, wanted[i].table_offset);
    }
}
