/* The Miller-Rabin test, through two levels of real calls and with 64-bit remainders. */
__attribute__((noinline)) static uint multiply(uint a, uint b, uint modulus)
{
    return (ulong)a * b % modulus;
}

__attribute__((noinline)) static bool passes(uint number, uint base)
{
    uint twos = 31 - clz((number - 1) & (1 - number)), x = 1;

    for (uint exponent = (number - 1) >> twos; exponent; exponent /= 2) {
        if (exponent & 1)
            x = multiply(x, base, number);
        base = multiply(base, base, number);
    }
    if (x == 1)
        return true;
    while (--twos && x != number - 1)
        x = multiply(x, x, number);
    return x == number - 1;
}

kernel void primes(global const uint *numbers, global uchar *verdicts)
{
    uint number = numbers[get_global_id(0)] | 0x101;
    verdicts[get_global_id(0)] = passes(number, 2) && passes(number, 7) && passes(number, 61);
}
