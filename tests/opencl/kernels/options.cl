/* Library functions: Black-Scholes call prices, with exp, log, sqrt and division. */
static float normal_below(float x)
{
    float k = 1 / (1 + 0.33267f * fabs(x));
    float density = 0.39894228f * exp(-x * x / 2);
    float tail = density * k * (0.4361836f + k * (0.937298f * k - 0.1201676f));
    return x > 0 ? 1 - tail : tail;
}

kernel void options(global const float *spots, global const float *terms, global float *prices)
{
    const float rate = 0.02f, volatility = 0.3f, strike = 1;
    float spot = 0.9f + spots[get_global_id(0)], years = 0.25f + terms[get_global_id(0)];
    float spread = volatility * sqrt(years);
    float d = (log(spot / strike) + (rate + volatility * volatility / 2) * years) / spread;

    prices[get_global_id(0)] =
        spot * normal_below(d) - strike * exp(-rate * years) * normal_below(d - spread);
}
