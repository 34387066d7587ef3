#version 450
// An interpreter of a small register machine.
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer C { uint code[]; };
layout(binding = 1) buffer M { int memory[]; };

void main()
{
    int a = int(gl_GlobalInvocationID.x), b = 1;
    for (uint pc = 0, fuel = 1000; fuel > 0; fuel--) {
        uint word = code[pc++];
        int operand = int(word) >> 8;
        switch (word & 255) {
        case 0:
            memory[gl_GlobalInvocationID.x] = a;
            return;
        case 1:
            a += operand;
            break;
        case 2:
            a *= b;
            break;
        case 3:
            b = memory[a & 1023];
            break;
        case 4:
            if (a < b)
                pc = uint(operand);
            break;
        case 5:
            a = a / max(operand, 1);
            break;
        case 6:
            a ^= b;
            b ^= a;
            a ^= b;
            break;
        default:
            a = findMSB(a) + bitCount(b);
        }
    }
}
