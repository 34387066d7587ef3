/* Colour grading of an RGBA image of halves, in half arithmetic where the device has it. */
#ifdef cl_khr_fp16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
typedef half real;
typedef half4 real4;
#define LOAD vload4
#define STORE vstore4
#else
typedef float real;
typedef float4 real4;
#define LOAD vload_half4
#define STORE vstore_half4
#endif

kernel void half_grade(global const half *image, global half *graded, float saturation)
{
    real4 color = LOAD(get_global_id(0), image);
    real grey = color.x * (real)0.25f + color.y * (real)0.625f + color.z * (real)0.125f;

    color = clamp(grey + (color - grey) * (real)saturation, (real)0, (real)1);
    STORE(color * color * ((real)3 - (real)2 * color), get_global_id(0), graded);
}
