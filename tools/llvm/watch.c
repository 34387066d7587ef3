/* Records what one work-item reads and computes, for the report. */
#include <inttypes.h>

#include "tools/llvm/machine.h"

enum { MAX_SHOWN_INPUTS = 12 };

const char *scalar_describe(struct arena *arena, struct ll_scalar scalar, uint128 bits)
{
    const int digits = (int)divide_up(MIN(scalar.bits, 64), 4);

    if (scalar.bits > 64)
        return arena_printf(arena, "0x%" PRIx64 "%016" PRIx64, (uint64_t)(bits >> 64),
                            (uint64_t)bits);
    if (scalar_is_real(scalar))
        return arena_printf(arena, "%.*g (0x%0*" PRIx64 ")", scalar.bits == 64 ? 17 : 9,
                            real_from_bits(scalar.kind, bits), digits, (uint64_t)bits);
    return arena_printf(arena, "%" PRId64 " (0x%0*" PRIx64 ")",
                        scalar.bits == 1 ? (int64_t)bits : sign_extend(bits, scalar.bits), digits,
                        (uint64_t)bits);
}

void watch_note(const struct machine *machine, const char *name, const struct ll_type *type,
                const struct datum *data)
{
    struct watch *watch = machine->watch;

    for (uint32_t i = 0; watch && watch->item == machine->item->number && i < type->scalars.count;
         i++) {
        const struct ll_scalar scalar = type->scalars.items[i];
        for (uint32_t bit = 0; bit < MIN(scalar.bits, DATUM_BITS); bit += 32)
            array_push(watch->arena, &watch->words, (uint32_t)(data[i].bits >> bit));
        array_push(watch->arena, &watch->words, (uint32_t)wide_signed(data[i].bits, scalar.bits));
        if (name && scalar.kind != LL_POINTER && watch->inputs.count < MAX_SHOWN_INPUTS &&
            datum_is_known(&data[i]))
            array_push(
                watch->arena, &watch->inputs,
                arena_printf(watch->arena, "%s%.*s%s = %s", *name == '%' ? "" : "%",
                             (int)strcspn(name, " "), name,
                             type->scalars.count > 1 ? arena_printf(watch->arena, "[%u]", i) : "",
                             scalar_describe(watch->arena, scalar, data[i].bits)));
    }
}
