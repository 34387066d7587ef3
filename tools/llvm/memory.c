/* The interpreter's accesses: where a pointer leads, what is there at first, and who races. */
#include <inttypes.h>

#include "sim/gpu.h"
#include "tools/llvm/machine.h"

enum { MAX_PAGES = 200, MAX_VARIABLE_BYTES = 1 << 22, UNSIZED_VARIABLE_BYTES = 1 << 14 };

struct datum memory_add_object(struct machine *machine, uint64_t key, uint64_t size)
{
    array_push(machine->arena, &machine->objects, (struct object){key, size, .is_ready = true});
    return (struct datum){OBJECT_BASE, .object = machine->objects.count};
}

struct datum memory_add_temporary(struct machine *machine, uint64_t size)
{
    return memory_add_object(machine, key_make(IN_TEMPORARY, machine->objects.count, 0), size);
}

struct datum memory_copy_to_stack(struct machine *machine, const struct ll_type *type,
                                  const struct datum *data)
{
    const struct datum pointer = memory_add_temporary(machine, type->size);

    memory_put_at(machine, NULL, array_last(&machine->objects)->key, type, data);
    return pointer;
}

/* The same in every stage of a module, whose list of variables changes. */
static uint64_t variable_key(const char *name)
{
    struct random hash = {0};

    for (; *name; name++)
        hash.state = random_next(&hash) + *name;
    return key_make(IN_VARIABLE, random_next(&hash), 0);
}

void memory_start_group(struct machine *machine)
{
    const bool is_first = !machine->objects.count;

    for (uint32_t i = 0; is_first && i < machine->module->globals.count; i++) {
        const struct ll_global *global = &machine->module->globals.items[i];
        const uint64_t size = global->is_function                  ? 0
                              : global->size || global->is_defined ? global->size
                                                                   : UNSIZED_VARIABLE_BYTES;
        array_push(
            machine->arena, &machine->objects,
            (struct object){global->is_function ? 0 : variable_key(global->name), size, global});
    }
    for (uint32_t i = 0; i < machine->module->globals.count; i++) {
        if (machine->module->globals.items[i].space == ADDRESS_SPACE_LOCAL) {
            machine->may_fault |= !machine->kernel; /* llc traps for one that no kernel places */
            const uint32_t fresh = memory_add_temporary(machine, 0).object;
            machine->objects.items[i].key = machine->objects.items[fresh - 1].key;
        }
    }
}

static const struct area *area_at(const struct machine *machine, uint64_t key, uint64_t size)
{
    array_foreach (area, &machine->inputs->areas) {
        if (key - area->key < area->size && size <= area->size - (key - area->key))
            return area;
    }
    return NULL;
}

static bool claim_page(struct machine *machine, uint64_t address)
{
    for (uint32_t i = machine->pages.count; i--;) {
        if (machine->pages.items[i] == address / GPU_PAGE_BYTES)
            return true;
    }
    array_push(machine->arena, &machine->pages, address / GPU_PAGE_BYTES);
    return machine->pages.count <= MAX_PAGES;
}

/* The driver's own allocations are between the two ranges. */
static bool is_mapped(struct machine *machine, uint64_t address, uint64_t size, bool is_flat)
{
    if (!machine->maker) { /* made-up memory has an area for each page */
        const struct area *area = area_at(machine, address, MIN(size, 1));
        const uint64_t inside = area ? MIN(size, area->key + area->size - address) : 0;
        return area &&
               (inside == size || is_mapped(machine, address + inside, size - inside, is_flat));
    }
    if (address < POINTERS_ADDRESS
            ? address + size > UINT32_MAX / 2 || (is_flat && address < GPU_PAGE_BYTES)
            : address >= POINTERS_END - size)
        return false;
    for (uint64_t page = address / GPU_PAGE_BYTES; page * GPU_PAGE_BYTES < address + size; page++) {
        if (!claim_page(machine, page * GPU_PAGE_BYTES))
            return false;
    }
    return true;
}

static uint32_t size_in_memory(const struct ll_type *type)
{
    const struct ll_scalar *last = type->scalars.count ? array_last(&type->scalars) : NULL;
    return last ? divide_up(last->offset + last->bits, 8) : 0;
}

static bool prepare(struct machine *machine, const struct ll_inst *inst, struct object *object)
{
    const struct ll_global *global = object->global;

    if (global->refusal || global->space == ADDRESS_SPACE_GDS ||
        global->space == ADDRESS_SPACE_PRIVATE ||
        (global->space != ADDRESS_SPACE_LOCAL && object->size > MAX_VARIABLE_BYTES))
        return machine_stop(machine, STOP_UNSUPPORTED, inst,
                            global->refusal ? global->refusal
                                            : "a variable that is too large, or in GDS or scratch");
    if (global->initializer.type && global->space != ADDRESS_SPACE_LOCAL) {
        const uint32_t journal = machine->shadow.journal.count;
        memory_put_at(machine, NULL, object->key, global->initializer.type,
                      global->initializer.constant);
        machine->shadow.journal.count = journal;
    }
    return object->is_ready = true;
}

static bool has_lds_variables(const struct machine *machine)
{
    array_foreach (variable, &machine->source->variables) {
        if (variable->address_space == ADDRESS_SPACE_LOCAL)
            return true;
    }
    return machine->kernel && machine->kernel->lds_bytes; /* a promoted alloca */
}

static bool has_stack(const struct kernel *kernel)
{
    return kernel->scratch_bytes || kernel->dynamic_stack;
}

/* An index is to blame, or else the one pointer that a constant is added to. */
static bool stop_misaligned(struct machine *machine, const struct ll_access *access,
                            uint64_t address)
{
    const uint64_t sources = access->pointer->sources;

    if (!machine_assign(machine, sources, ROLE_OFFSET))
        return false;
    if (machine->maker && is_power_of_two(sources) &&
        lowest_bit(sources) < machine->entry->parameters.count &&
        !machine->entry->parameters.items[lowest_bit(sources)].alignment)
        machine->maker->skews[lowest_bit(sources)] +=
            access->alignment - address % access->alignment;
    return machine_stop(machine, STOP_UNDEFINED, access->inst, "a misaligned access");
}

/* Gives the key of the access. */
static bool locate(struct machine *machine, const struct ll_access *access, bool writes,
                   uint64_t *key)
{
    const struct datum *pointer = access->pointer;
    const uint32_t size = size_in_memory(access->type);
    uint64_t address = (uint64_t)pointer->bits + access->offset;
    bool is_inside = false;

    if (pointer->open)
        return machine_stop_and_tame(machine, access->inst, pointer->sources,
                                     "an undefined pointer");
    if (pointer->object) {
        struct object *object = &machine->objects.items[pointer->object - 1];
        if (!object->is_ready && !prepare(machine, access->inst, object))
            return false;
        if (writes && object->global && object->global->is_constant)
            return machine_stop(machine, STOP_UNDEFINED, access->inst, "a store to a constant");
        is_inside =
            address - OBJECT_BASE <= object->size && size <= object->size - (address - OBJECT_BASE);
        *key = object->key + address - OBJECT_BASE;
    } else if (access->space == ADDRESS_SPACE_LOCAL ||
               (access->space == ADDRESS_SPACE_FLAT && address >> 32 == SHARED_APERTURE >> 32)) {
        const uint32_t limit = target_lds_limit(machine->target);
        address = (uint32_t)address;
        /* Variables are at the start, which is free only if there are none. */
        is_inside = address + size <= limit &&
                    address >= (machine->kernel ? machine->kernel->lds_bytes : limit / 4) *
                                   has_lds_variables(machine);
        *key = key_make(IN_LDS, machine->group_number, address);
    } else if (access->space == ADDRESS_SPACE_GDS) {
        return machine_stop(machine, STOP_UNSUPPORTED, access->inst, "an access to GDS");
    } else if (access->space == ADDRESS_SPACE_PRIVATE) {
        if (!machine->kernel || machine->kernel->scratch_bytes > SCRATCH_POINTERS_START)
            return machine_stop(machine, STOP_UNSUPPORTED, access->inst,
                                "a private pointer that may point into the stack");
        if (inputs_item_count(machine->inputs) > 1)
            return machine_stop(machine, STOP_NEEDS_ORDER, access->inst,
                                "a kernel's private pointer");
        is_inside = (address >= SCRATCH_POINTERS_START || !has_stack(machine->kernel)) &&
                    address + size <= SCRATCH_LIMIT;
        *key = key_make(IN_SCRATCH, 0, address);
    } else {
        if (access->space == ADDRESS_SPACE_CONSTANT32)
            address |= llvm_attribute_number(machine->entry, "amdgpu-32bit-address-high-bits", 0)
                       << 32;
        is_inside = is_mapped(machine, *key = address, size, access->space == ADDRESS_SPACE_FLAT);
    }
    if (writes &&
        (access->space == ADDRESS_SPACE_CONSTANT || access->space == ADDRESS_SPACE_CONSTANT32))
        return machine_stop(machine, STOP_UNDEFINED, access->inst, "a store to constant memory");
    if (!is_inside)
        return machine_stop_and_tame(machine, access->inst, pointer->sources,
                                     "an access out of bounds");
    if (!machine_need_alignment(machine, pointer->sources, MAX(access->alignment, 1)))
        return false;
    if (access->alignment && address % access->alignment)
        return stop_misaligned(machine, access, address);
    return true;
}

static bool races_with(const struct machine *machine, struct touch touch)
{
    return touch.item && touch.item != machine->item->number + 1 &&
           (touch.epoch == machine->epoch || touch.epoch < machine->first_epoch);
}

static bool stop_at_race(struct machine *machine, const struct ll_inst *inst)
{
    return machine_stop(machine, STOP_NEEDS_ORDER, inst, "a race between work-items");
}

static struct datum slice_of(const struct ll_type *type, const struct datum *data, uint32_t *cursor,
                             uint32_t first, uint32_t width)
{
    const struct ll_scalar *scalars = type->scalars.items;
    struct datum whole = {0};
    uint128 covered = 0;

    while (*cursor < type->scalars.count &&
           scalars[*cursor].offset + scalars[*cursor].bits <= first)
        ++*cursor;
    for (uint32_t i = *cursor; i < type->scalars.count && scalars[i].offset < first + width; i++) {
        const uint32_t start = MAX(first, scalars[i].offset),
                       end = MIN(first + width, scalars[i].offset + scalars[i].bits);
        if (scalars[i].offset == first && scalars[i].bits == width)
            return data[i];
        const struct datum part = datum_slice(&data[i], start - scalars[i].offset, end - start);
        datum_splice(&whole, &part, start - first);
        covered |= wide_mask(end - first) & ~wide_mask(start - first);
    }
    whole.open |= whole.is_poison ? wide_mask(width) : wide_mask(width) & ~covered;
    return whole;
}

void data_reinterpret(const struct ll_type *from, const struct datum *in, const struct ll_type *to,
                      struct datum *out)
{
    uint32_t cursor = 0;

    array_foreach (scalar, &to->scalars)
        *out++ = slice_of(from, in, &cursor, scalar->offset, scalar->bits);
}

static bool is_made_of_bytes(const struct ll_type *type)
{
    array_foreach (scalar, &type->scalars) {
        if (scalar->bits % 8)
            return false;
    }
    return true;
}

static const struct ll_type *bytes_type(struct arena *arena, uint32_t size)
{
    struct ll_type *type = arena_new(arena, struct ll_type);

    for (type->size = 0; type->size < size; type->size++)
        array_push(arena, &type->scalars, (struct ll_scalar){.bits = 8, .offset = 8 * type->size});
    return type;
}

/* Work-items that all store the same do not race. */
static bool changes(const struct cell *cell, const struct datum *datum, uint32_t index)
{
    const struct datum old = cell_byte(cell), new = datum_slice(datum, 8 * index, 8);
    return old.bits != new.bits || old.open != new.open || old.is_opaque || new.is_opaque ||
           (old.open && cell->stored->datum.bits != datum->bits);
}

static bool put_scalars(struct machine *machine, const struct ll_access *access, uint64_t key,
                        const struct datum *data)
{
    const struct ll_type *type = access->type;

    if (!is_made_of_bytes(type)) {
        struct ll_access as_bytes = *access;
        struct datum *bytes = arena_array(machine->arena, struct datum, size_in_memory(type));
        data_reinterpret(type, data,
                         as_bytes.type = bytes_type(machine->arena, size_in_memory(type)), bytes);
        return put_scalars(machine, &as_bytes, key, bytes);
    }
    for (uint32_t i = 0, end = 0; i < type->scalars.count; i++) {
        static const struct stored padding = {{.open = UINT8_MAX}, {.bits = 8}};
        const struct ll_scalar scalar = type->scalars.items[i];
        struct stored *stored = arena_new(machine->arena, struct stored);
        *stored = (struct stored){data[i], scalar, access->inst,
                                  access->inst ? machine->item->number : 0};
        for (; end < scalar.offset / 8; end++) {
            struct cell *cell = shadow_edit(&machine->shadow, key + end);
            cell->stored = &padding, cell->index = 0;
        }
        for (uint32_t byte = 0; byte < scalar.bits / 8; byte++, end++) {
            struct cell *cell = shadow_edit(&machine->shadow, key + end);
            if (access->inst &&
                (races_with(machine, cell->read) ||
                 (races_with(machine, cell->write) && !access->reduction)) &&
                changes(cell, &data[i], byte))
                return stop_at_race(machine, access->inst);
            cell->stored = stored;
            cell->index = MIN(byte, UINT8_MAX);
            cell->reduction = access->reduction;
            if (access->inst)
                cell->write = (struct touch){races_with(machine, cell->write) && access->reduction
                                                 ? SEVERAL_ITEMS
                                                 : machine->item->number + 1,
                                             machine->epoch};
        }
    }
    machine->work += type->size;
    return true;
}

bool memory_put_at(struct machine *machine, const struct ll_inst *inst, uint64_t key,
                   const struct ll_type *type, const struct datum *data)
{
    return put_scalars(machine, &(struct ll_access){inst, .type = type}, key, data);
}

static bool is_in_resource(const struct ll_access *access)
{
    return access->space >= ADDRESS_SPACE_FAT_BUFFER &&
           access->space <= ADDRESS_SPACE_BUFFER_RESOURCE + 1;
}

bool memory_put(struct machine *machine, const struct ll_access *access, const struct datum *data)
{
    uint64_t key = 0;

    if (access->pointer->is_opaque && !access->pointer->open) {
        for (uint32_t i = 0; i < access->type->scalars.count; i++) {
            if (data[i].open || data[i].object)
                return machine_stop(machine, STOP_UNDEFINED, access->inst,
                                    "an unspecified value is stored to an unknown address");
        }
        return machine_go_blind(machine, access->inst);
    }
    return locate(machine, access, true, &key) && put_scalars(machine, access, key, data);
}

/* The bytes with which an access starts out, or NULL if they are undefined. */
static const uint8_t *first_contents(struct machine *machine, const struct ll_access *access,
                                     uint64_t key)
{
    const struct ll_global *global =
        access->pointer->object ? machine->objects.items[access->pointer->object - 1].global : NULL;
    uint8_t *bytes = arena_alloc(machine->arena, access->type->size);

    if (key_place(key) == IN_TEMPORARY)
        return NULL;
    if (global && global->is_defined)
        return global->starts_as_zeros ? bytes : NULL;
    if (machine->maker) {
        maker_draw(machine->maker, access->type, load_source(access->inst), access->inst->range,
                   bytes);
        return bytes;
    }
    uint64_t done = 0;
    for (const struct area *area;
         done < access->type->size && (area = area_at(machine, key + done, 1)) && area->initial;) {
        const uint64_t start = key + done - area->key,
                       size = MIN(access->type->size - done, area->size - start);
        memcpy(bytes + done, area->initial + start, size);
        done += size;
    }
    return done ? bytes : NULL;
}

static void fill(struct machine *machine, const struct ll_access *access, uint64_t key)
{
    const uint8_t *bytes = first_contents(machine, access, key);
    struct stored *stored = NULL;

    for (uint32_t i = 0; i < size_in_memory(access->type); i++) {
        if (i % sizeof(uint128) == 0) {
            const uint32_t width = 8 * MIN(size_in_memory(access->type) - i, sizeof(uint128));
            stored = arena_new(machine->arena, struct stored);
            stored->scalar.bits = width;
            stored->datum =
                bytes ? (struct datum){bytes_get(bytes + i, stored->scalar),
                                       .sources = UINT64_C(1) << load_source(access->inst)}
                      : datum_open(0, width);
        }
        struct cell *cell = shadow_edit(&machine->shadow, key + i);
        if (!cell->stored)
            *cell = (struct cell){stored, .index = i % sizeof(uint128),
                                  .initial = bytes ? bytes[i] : 0, .has_initial = bytes};
    }
}

/* LLVM's atomic optimizer and its loops, like the simulator, serve a wave's lanes in order. That is
 * the order of the work-items here only if they meet at one instruction, once. */
static bool keeps_lane_order(struct machine *machine, const struct ll_inst *inst,
                             const struct cell *cell)
{
    if (!machine->maker || !machine->inputs->orders_atomics ||
        (!machine->item->loop_path && machine->item->frames.count == 1 &&
         (!races_with(machine, cell->write) || cell->stored->inst == inst)))
        return true;
    machine->maker->has_unordered_atomics = true;
    return machine_stop(machine, STOP_NEW_ROLE, inst, "a race between work-items");
}

static bool get_scalar(struct machine *machine, const struct ll_access *access, uint64_t key,
                       struct ll_scalar scalar, struct datum *datum)
{
    const struct stored *whole = NULL;
    bool is_whole = true;

    *datum = (struct datum){0};
    for (uint32_t byte = 0; byte < scalar.bits / 8; byte++) {
        struct cell *cell = shadow_edit(&machine->shadow, key + scalar.offset / 8 + byte);
        if (races_with(machine, cell->write) &&
            (!access->reduction || access->reduction != cell->reduction))
            return stop_at_race(machine, access->inst);
        if (access->reduction && !keeps_lane_order(machine, access->inst, cell))
            return false;
        if (!access->reduction)
            cell->read = (struct touch){races_with(machine, cell->read) ? SEVERAL_ITEMS
                                                                        : machine->item->number + 1,
                                        machine->epoch};
        whole = byte ? whole : cell->stored;
        is_whole &= cell->stored == whole && cell->index == byte;
        const struct datum part = cell_byte(cell);
        datum_splice(datum, &part, 8 * byte);
    }
    if (whole && is_whole && whole->scalar.bits == scalar.bits)
        *datum = whole->datum;
    if (datum->object && scalar.kind != LL_POINTER)
        *datum = datum_open(0, scalar.bits);
    datum->is_opaque |= machine->is_blind;
    datum_inherit(datum, datum, scalar.bits);
    return true;
}

static bool get_scalars(struct machine *machine, const struct ll_access *access, uint64_t key,
                        struct datum *data)
{
    const struct ll_type *type = access->type;
    const uint32_t size = size_in_memory(type);

    for (uint32_t i = 0; i < size; i++) {
        if (!shadow_cell(&machine->shadow, key + i)->stored)
            fill(machine, access, key);
    }
    machine->work += type->size;
    if (!is_made_of_bytes(type)) {
        struct ll_access as_bytes = *access;
        struct datum *bytes = arena_array(machine->arena, struct datum, size);
        as_bytes.type = bytes_type(machine->arena, size);
        if (!get_scalars(machine, &as_bytes, key, bytes))
            return false;
        data_reinterpret(as_bytes.type, bytes, type, data);
        /* No store of this type has left the last byte's spare bits so. */
        if (type->scalars.count == 1 &&
            (bytes[size - 1].bits & ~bytes[size - 1].open) >> type->scalars.items->bits % 8)
            *data = datum_poison(type->scalars.items->bits);
        return true;
    }
    array_foreach (scalar, &type->scalars) {
        if (!get_scalar(machine, access, key, *scalar, data++))
            return false;
    }
    return true;
}

bool memory_get(struct machine *machine, const struct ll_access *access, struct datum *data)
{
    uint64_t key = 0;

    if (!access->pointer->is_opaque || access->pointer->open)
        return locate(machine, access, false, &key) && get_scalars(machine, access, key, data);
    /* It may be that of a variable or of the stack, and so be undefined. */
    const bool is_input = !access->pointer->object && access->space != ADDRESS_SPACE_PRIVATE &&
                          access->space != ADDRESS_SPACE_LOCAL;
    array_foreach (scalar, &access->type->scalars)
        *data++ = is_input ? (struct datum){.is_opaque = true} : datum_open(0, scalar->bits);
    machine->has_opaque_access = true;
    return machine_assign(machine, access->pointer->sources,
                          is_in_resource(access) ? ROLE_OFFSET : ROLE_SMALL);
}

static struct datum wrap_around(const struct operation *o, const char *name)
{
    const uint128 old = o->in[0].bits, given = o->in[1].bits;
    const uint128 bits = !strcmp(name, "xchg")        ? given
                         : !strcmp(name, "nand")      ? ~(old & given)
                         : !strcmp(name, "uinc_wrap") ? (old >= given ? 0 : old + 1)
                         : !strcmp(name, "udec_wrap") ? (!old || old > given ? given : old - 1)
                         : old >= given               ? old - given
                         : !strcmp(name, "usub_cond") ? old
                                                      : 0;
    struct datum result = {bits & wide_mask(o->to.bits),
                           o->in[0].open || o->in[1].open ? wide_mask(o->to.bits) : 0};

    datum_inherit(&result, &o->in[0], o->to.bits);
    datum_inherit(&result, &o->in[1], o->to.bits);
    return !strcmp(name, "xchg") ? o->in[1] : result;
}

static const struct atomic {
    const char *name, *function;
    char reduction;
} atomics[] = {
    {"add", "add", '+'},   {"sub", "sub", '+'},     {"and", "and", '&'},     {"or", "or", '|'},
    {"xor", "xor", '^'},   {"min", "smin", '<'},    {"max", "smax", '>'},    {"umin", "umin", '['},
    {"umax", "umax", ']'}, {"fadd", "fadd"},        {"fsub", "fsub"},        {"fmin", "minnum"},
    {"fmax", "maxnum"},    {"fminimum", "minimum"}, {"fmaximum", "maximum"},
};

/* The order of commutative atomics changes what each returns, and not what they leave. */
static bool modify(struct machine *machine, struct ll_access *access)
{
    const struct ll_inst *inst = access->inst;
    const struct atomic *atomic = NULL;
    struct datum *old = machine_result(machine, inst);
    struct datum *new = arena_array(machine->arena, struct datum, access->type->scalars.count);

    for (size_t i = 0; i < COUNT_OF(atomics); i++)
        atomic = strcmp(atomics[i].name, inst->name) ? atomic : &atomics[i];
    access->reduction = atomic && inputs_item_count(machine->inputs) > 1 ? atomic->reduction : 0;
    machine->has_atomic = true;
    if (!memory_get(machine, access, old))
        return false;
    for (uint32_t i = 0; i < access->type->scalars.count; i++) {
        const struct ll_scalar scalar = access->type->scalars.items[i];
        const struct operation operation = {{old[i], machine_operand(machine, inst, 1)[i]},
                                            scalar,
                                            scalar,
                                            .flags = inst->flags | LL_FLUSH_F32 | LL_FLUSH_REST};
        new[i] =
            !atomic ? wrap_around(&operation, inst->name)
                    : operation_apply((scalar_is_real(scalar) ? real_function
                                                              : integer_function)(atomic->function),
                                      &operation);
        if (access->reduction && !machine->inputs->orders_atomics)
            old[i].open = wide_mask(scalar.bits);
    }
    return memory_put(machine, access, new);
}

static bool compare_and_swap(struct machine *machine, struct ll_access *access)
{
    const struct datum *wanted = machine_operand(machine, access->inst, 1);
    struct datum *result = machine_result(machine, access->inst);

    if (!memory_get(machine, access, result))
        return false;
    /* The bits of a NaN are open, but a loop compares them with a copy of themselves. */
    if ((result->open && result->open != wanted->open) || (wanted->open && !result->open) ||
        wanted->is_poison)
        return machine_stop(machine, STOP_UNDEFINED, access->inst,
                            "a comparison with an undefined value");
    result[1] = (struct datum){result->bits == wanted->bits,
                               .is_opaque = result->is_opaque || wanted->is_opaque};
    if (result[1].is_opaque && !machine_go_blind(machine, access->inst))
        return false;
    return !result[1].bits ||
           memory_put(machine, access, machine_operand(machine, access->inst, 2));
}

bool memory_execute(struct machine *machine, const struct ll_inst *inst)
{
    const struct ll_value pointer = inst->operands.items[inst->opcode == LL_STORE];
    struct ll_access access = {inst,
                               machine_value(machine, pointer),
                               pointer.type->scalars.items->space,
                               0,
                               inst->detail,
                               inst->opcode == LL_LOAD
                                   ? inst->result.type
                                   : inst->operands.items[inst->opcode != LL_STORE].type};

    switch (inst->opcode) {
    case LL_LOAD:
        return memory_get(machine, &access, machine_result(machine, inst));
    case LL_STORE:
        return memory_put(machine, &access, machine_operand(machine, inst, 0));
    case LL_CMPXCHG:
        return compare_and_swap(machine, &access);
    default:
        return modify(machine, &access);
    }
}

/* Ordinary floats, so that a stray read shows and an image has something in it. */
static void add_area(struct machine *machine, uint64_t key, uint64_t size, const char *name)
{
    uint32_t *words = arena_alloc(machine->arena, align_up(size, sizeof *words));
    const uint32_t salt = random_next(&machine->maker->random);

    for (uint32_t i = 0; i < divide_up(size, sizeof *words); i++)
        words[i] = f32_bits(0.25F) + ((i + salt) * 0x9e3779b1 >> 8);
    for (uint64_t line = 0; line < size; line += SHADOW_LINE_BYTES) {
        const struct cell *cells = shadow_find(&machine->shadow, key + line);
        for (uint32_t i = 0; cells && i < MIN(SHADOW_LINE_BYTES, size - line); i++) {
            if (cells[i].has_initial)
                ((uint8_t *)words)[line + i] = cells[i].initial;
        }
    }
    array_push(machine->arena, &machine->inputs->areas,
               (struct area){key, size, (const uint8_t *)words, name});
}

static void list_variable(struct machine *machine, const struct object *object)
{
    const struct ll_global *global = object->global;

    if (!object->is_ready || key_place(object->key) != IN_VARIABLE ||
        area_at(machine, object->key, 0))
        return;
    if (!global->is_defined && machine->maker)
        add_area(machine, object->key, object->size, global->name);
    else if (global->is_defined && !global->is_constant && !global->is_internal)
        array_push(machine->arena, &machine->inputs->areas,
                   (struct area){object->key, object->size, NULL, global->name});
}

void memory_list_areas(struct machine *machine)
{
    struct inputs *inputs = machine->inputs;
    const uint32_t items = inputs_item_count(inputs);

    if (machine->maker) {
        /* A load may be moved to where it does not run in the IR. */
        array_foreach (pointee, &inputs->pointees)
            claim_page(machine, pointee->key);
        array_foreach (page, &machine->pages)
            add_area(machine, *page * GPU_PAGE_BYTES, GPU_PAGE_BYTES, NULL);
        foreach_bit (resource, machine->maker->resources)
            add_area(machine, RESOURCES_ADDRESS + resource * RESOURCE_BYTES, RESOURCE_BYTES,
                     "a descriptor's memory");
        array_foreach (line, &machine->shadow.lines) {
            const uint64_t key = (*line)->key;
            if (key_place(key) == IN_LDS || key_place(key) == IN_SCRATCH)
                add_area(machine, key, SHADOW_LINE_BYTES,
                         key_place(key) == IN_LDS ? "LDS" : "scratch");
        }
    }
    array_foreach (object, &machine->objects) {
        if (object->global)
            list_variable(machine, object);
        else if (machine->maker && key_place(object->key) == IN_PRIVATE_ARGUMENT &&
                 !area_at(machine, object->key, 1))
            add_area(machine, object->key, object->size * items,
                     machine->entry->parameters.items[key_number(object->key)].name);
    }
    if (machine->entry->result.type.size && !area_at(machine, key_make(IN_RESULT, 0, 0), 1))
        array_push(machine->arena, &inputs->areas,
                   (struct area){key_make(IN_RESULT, 0, 0),
                                 (uint64_t)machine->entry->result.type.size * items, NULL,
                                 "returned"});
    foreach_bit (target, machine->exported) {
        if (!area_at(machine, key_make(IN_EXPORT, target, 0), 1))
            array_push(machine->arena, &inputs->areas,
                       (struct area){key_make(IN_EXPORT, target, 0), sizeof(float[4]) * items, NULL,
                                     arena_printf(machine->arena, "export %" PRIu64, target)});
    }
}
