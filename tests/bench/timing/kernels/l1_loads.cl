/* Each lane sums 256 loads that hit in L1. VIEW names the kind of resource and START the pattern;
 * an element has BYTES bytes and COMPONENTS components. n is 0, unknown to the compiler. */
typedef float value __attribute__((ext_vector_type(COMPONENTS)));

#define TEXT(x) #x
#define INTRINSIC(name, components, rest) __asm("llvm.amdgcn." name ".v" TEXT(components) "f32" rest)

#if COMPONENTS == 1
#define value float
#undef INTRINSIC
#define INTRINSIC(name, components, rest) __asm("llvm.amdgcn." name ".f32" rest)
#endif

value load_raw(uint4, uint offset, uint scalar_offset, uint policy)
    INTRINSIC("raw.buffer.load", COMPONENTS, "");
value load_scalar(uint4, uint offset, uint policy) INTRINSIC("s.buffer.load", COMPONENTS, "");
value load_structured(uint4, uint index, uint offset, uint scalar_offset, uint policy)
    INTRINSIC("struct.buffer.load", COMPONENTS, "");
value load_typed(uint4, uint index, uint offset, uint scalar_offset, uint policy)
    INTRINSIC("struct.buffer.load.format", COMPONENTS, "");
value load_texel(uint mask, uint x, uint y, uint8, uint fail, uint policy)
    INTRINSIC("image.load.2d", COMPONENTS, ".i32");

enum view { raw, structured, typed, texture };
enum start { same, linear, scattered };
enum { XYZW = 0xfac, FLOAT = 7, DFMT_32 = 4, DFMT_8_8_8_8 = 10, DFMT_32_32_32_32 = 14, TYPE_2D = 9 };
enum { DFMT = COMPONENTS == 1 ? DFMT_32 : BYTES == 4 ? DFMT_8_8_8_8 : DFMT_32_32_32_32 };
enum { NFMT = DFMT == DFMT_8_8_8_8 ? 0 : FLOAT };

#ifdef __GFX9__
enum { PACKED_ROWS = 0 };
#else
enum { PACKED_ROWS = 31 };
#endif

static value load_element(ulong base, uint element)
{
    uint4 buffer = (uint4)((uint)base, base >> 32, 4096, XYZW | NFMT << 12 | DFMT << 15);
    if (VIEW == raw)
        return START == same ? load_scalar(buffer, element * BYTES, 0)
                             : load_raw(buffer, element * BYTES, 0, 0);
    buffer.y |= BYTES << 16;
    return VIEW == typed ? load_typed(buffer, element, 0, 0, 0)
                         : load_structured(buffer, element, 0, 0, 0);
}

static value load_from_texture(ulong base, uint lane, uint i)
{
    uint8 image = (uint8)(__builtin_amdgcn_readfirstlane(base >> 8), base >> 40 | DFMT << 20 | NFMT << 26, 31 | 31 << 14,
                          XYZW | PACKED_ROWS << 20 | TYPE_2D << 28, 31 << 13, 0, 0, 0);
    uint x = START == linear ? lane % 16 : lane % 16 * 3 & 4;
    uint y = START == linear ? lane / 16 : lane / 16 * 3 & 4;
    return load_texel((1 << COMPONENTS) - 1, x + i % 16, y + i / 16, image, 0, 0);
}

kernel void run(global uint *data, uint n)
{
    local value shared[256];
    uint lane = get_local_id(0);
    uint start = START == same ? 0 : START == linear ? lane : lane * 3 % 16;
    value sum = 0;

#pragma unroll 4
    for (uint i = 0; i < 256; i++)
        sum += VIEW == texture ? load_from_texture((ulong)data, lane, i | n)
                               : load_element((ulong)data, start + i | n);
    shared[lane] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (n)
        *(global value *)data = shared[n];
}
