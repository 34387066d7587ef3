/* Genetic programming: each work-item interprets its own program, a real call for each step. */
#define LENGTH 64

struct machine {
    int registers[4];
    uint next;
};

__attribute__((noinline)) static void execute(struct machine *machine, uchar code)
{
    int *to = &machine->registers[code & 3];
    uint a = *to, b = machine->registers[code >> 2 & 3];

    switch (code >> 5) {
    case 0: *to = a + b; break;
    case 1: *to = a - b + code; break;
    case 2: *to = a * (b | 1); break;
    case 3: *to = b ? a / b + 1 : a; break;
    case 4: *to = rotate(a, b); break;
    case 5: *to = max(*to, (int)b) ^ 0x55; break;
    case 6: *to = popcount(a) + b; break;
    default: machine->next += a < b;
    }
}

kernel void bytecode(global const uchar *programs, global int4 *states)
{
    size_t own = get_global_id(0);
    struct machine machine = {{0}, 0};

    vstore4(states[own], 0, machine.registers);
    while (machine.next < LENGTH)
        execute(&machine, programs[own * LENGTH + machine.next++]);
    states[own] = vload4(0, machine.registers);
}
