/* Each group transforms 256 complex points: Stockham's radix 2, between two halves of LDS. */
#define POINTS 256

kernel void fft(global const float2 *signals, global float2 *spectra)
{
    local float2 points[2][POINTS];
    int own = get_local_id(0), start = get_group_id(0) * POINTS, side = 0;

    points[0][own] = signals[start + own];
    points[0][own + POINTS / 2] = signals[start + own + POINTS / 2];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int span = 1; span < POINTS; span *= 2, side ^= 1) {
        int k = own & (span - 1);
        float cosine, sine = sincos(-M_PI_F * k / span, &cosine);
        float2 a = points[side][own], b = points[side][own + POINTS / 2];
        b = (float2)(b.x * cosine - b.y * sine, b.x * sine + b.y * cosine);
        points[side ^ 1][2 * own - k] = a + b;
        points[side ^ 1][2 * own - k + span] = a - b;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    spectra[start + own] = points[side][own];
    spectra[start + own + POINTS / 2] = points[side][own + POINTS / 2];
}
