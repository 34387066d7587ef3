/* Reads function bodies through LLVM's C API. Flags and attributes come from the printed text,
 * because the calls for them differ in every version. */
#include <dlfcn.h>
#include <stdlib.h>

#include "driver/llvm/library.h"
#include "tools/llvm/ir.h"

/* LLVMValueKind */
enum {
    VALUE_ARGUMENT = 0,
    VALUE_BLOCK = 1,
    VALUE_FUNCTION = 5,
    VALUE_ALIAS = 6,
    VALUE_VARIABLE = 8,
    VALUE_EXPRESSION = 10,
    VALUE_ARRAY = 11,
    VALUE_STRUCT = 12,
    VALUE_VECTOR = 13,
    VALUE_UNDEF = 14,
    VALUE_ZEROS = 15,
    VALUE_DATA_ARRAY = 16,
    VALUE_DATA_VECTOR = 17,
    VALUE_INTEGER = 18,
    VALUE_REAL = 19,
    VALUE_NULL = 20,
    VALUE_METADATA = 22,
    VALUE_ASSEMBLY = 23,
    VALUE_INSTRUCTION = 24,
    VALUE_POISON = 25,
};

enum { MAX_SCALARS = 1 << 14, MAX_SLOTS = 1 << 18, MAX_CONSTANTS = 256, FUNCTION_INDEX = -1 };
enum { LINKAGE_INTERNAL = 8, LINKAGE_PRIVATE = 9 };

/* What is known of an LLVM type, value or block. */
struct note {
    llvm_ref key;
    const struct ll_type *type;
    uint32_t number; /* a slot, an object, or the index of a block's first instruction */
};

struct reader {
    struct arena *arena, scratch;
    const struct llvm_ir *ir;
    const struct llvm_api *api;
    const struct llc *llc;
    llvm_ref (*element_of)(llvm_ref constant, unsigned index);
    llvm_ref (*case_of)(llvm_ref inst, unsigned index); /* NULL while cases are operands */
    ARRAY(llvm_ref) expressions;                        /* that the function has slots for */
    struct note *notes;
    uint32_t note_count, note_capacity, inst_count;
    struct ll_global *global; /* that is being read */
    uint32_t flags;           /* that its attributes give to all arithmetic */
};

static struct note *probe(struct note *notes, uint32_t capacity, llvm_ref key)
{
    uint32_t at = (uintptr_t)key * UINT64_C(0x9e3779b97f4a7c15) >> 32;

    while (notes[at % capacity].key && notes[at % capacity].key != key)
        at++;
    return &notes[at % capacity];
}

static struct note *note_of(struct reader *reader, llvm_ref key)
{
    if (2 * reader->note_count >= reader->note_capacity) {
        const uint32_t capacity = MAX(4 * reader->note_capacity, 1024);
        struct note *notes = arena_array(&reader->scratch, struct note, capacity);
        for (uint32_t i = 0; i < reader->note_capacity; i++) {
            if (reader->notes[i].key)
                *probe(notes, capacity, reader->notes[i].key) = reader->notes[i];
        }
        reader->notes = notes;
        reader->note_capacity = capacity;
    }
    struct note *note = probe(reader->notes, reader->note_capacity, key);
    reader->note_count += !note->key;
    note->key = key;
    return note;
}

static uint64_t size_of(const struct reader *reader, llvm_ref type)
{
    return reader->api->TypeIsSized(type) ? reader->api->ABISizeOfType(reader->ir->layout, type)
                                          : 0;
}

static uint32_t member_count(const struct llvm_api *api, llvm_ref type)
{
    const int kind = api->GetTypeKind(type);
    return kind == LLVM_TYPE_STRUCT   ? api->CountStructElementTypes(type)
           : kind == LLVM_TYPE_ARRAY  ? api->GetArrayLength(type)
           : kind == LLVM_TYPE_VECTOR ? api->GetVectorSize(type)
                                      : 0;
}

static llvm_ref member_type(const struct llvm_api *api, llvm_ref type, uint32_t index)
{
    return api->GetTypeKind(type) == LLVM_TYPE_STRUCT ? api->StructGetTypeAtIndex(type, index)
                                                      : api->GetElementType(type);
}

static void flatten(struct reader *reader, llvm_ref type, uint32_t offset, struct ll_type *whole)
{
    static const uint8_t kinds[] = {[LLVM_TYPE_HALF] = LL_HALF,
                                    [LLVM_TYPE_FLOAT] = LL_FLOAT,
                                    [LLVM_TYPE_DOUBLE] = LL_DOUBLE,
                                    [LLVM_TYPE_POINTER] = LL_POINTER,
                                    [LLVM_TYPE_BFLOAT] = LL_BFLOAT};
    const struct llvm_api *api = reader->api;
    llvm_ref layout = reader->ir->layout;
    const int kind = api->GetTypeKind(type);

    for (uint32_t i = 0;
         i < member_count(api, type) && i <= MAX_SCALARS && whole->scalars.count <= MAX_SCALARS;
         i++) {
        llvm_ref member = member_type(api, type, i);
        flatten(reader, member,
                offset + (kind == LLVM_TYPE_STRUCT  ? 8 * api->OffsetOfElement(layout, type, i)
                          : kind == LLVM_TYPE_ARRAY ? 8 * size_of(reader, member) * i
                                                    : api->SizeOfTypeInBits(layout, member) * i),
                whole);
    }
    if (kind == LLVM_TYPE_INTEGER || kind == LLVM_TYPE_FP128 ||
        (kind < (int)sizeof kinds && kinds[kind]))
        array_push(reader->arena, &whole->scalars,
                   (struct ll_scalar){kinds[kind],
                                      kind == LLVM_TYPE_POINTER
                                          ? MIN(api->GetPointerAddressSpace(type), UINT8_MAX)
                                          : 0,
                                      api->SizeOfTypeInBits(layout, type), offset});
}

static const struct ll_type *read_type(struct reader *reader, llvm_ref type)
{
    struct note *note = note_of(reader, type);

    if (!note->type) {
        struct ll_type *read = arena_new(reader->arena, struct ll_type);
        flatten(reader, type, 0, read);
        read->size = read->scalars.count ? size_of(reader, type) : 0;
        note->type = read;
    }
    if (note->type->scalars.count > MAX_SCALARS || note->type->size > MAX_SCALARS * sizeof(uint128))
        reader->global->refusal = "it has a value that is too large to interpret";
    return note->type;
}

static const char *print(struct reader *reader, llvm_ref value)
{
    char *printed = reader->api->PrintValueToString(value);
    const char *copy = arena_strdup(reader->arena, printed);

    reader->api->DisposeMessage(printed);
    return copy;
}

static uint128 read_integer(struct reader *reader, llvm_ref constant, uint32_t bits)
{
    if (bits <= 64)
        return reader->api->ConstIntGetZExtValue(constant);
    const char *digits = strchr(print(reader, constant), ' ') + 1;
    const bool is_negative = *digits == '-';
    uint128 value = 0;

    for (digits += is_negative; *digits; digits++)
        value = 10 * value + (*digits - '0');
    return (is_negative ? -value : value) & wide_mask(bits);
}

static struct datum read_number(struct reader *reader, llvm_ref constant, struct ll_scalar scalar)
{
    const struct llvm_api *api = reader->api;
    struct ll_global *global = reader->global;

    if (api->GetValueKind(constant) == VALUE_REAL)
        constant =
            api->ConstBitCast(constant, api->IntTypeInContext(reader->ir->context, scalar.bits));
    const struct datum number = {read_integer(reader, constant, scalar.bits),
                                 .is_opaque = scalar.bits > DATUM_BITS};
    if (scalar_is_real(scalar) && global->reals.count < MAX_CONSTANTS)
        array_push(reader->arena, &global->reals, real_from_bits(scalar.kind, number.bits));
    else if (scalar.bits > 1 && number.bits && global->integers.count < MAX_CONSTANTS)
        array_push(reader->arena, &global->integers, wide_signed(number.bits, scalar.bits));
    return number;
}

static void read_constant(struct reader *reader, llvm_ref constant, struct datum *data)
{
    const struct llvm_api *api = reader->api;
    llvm_ref whole = api->TypeOf(constant);
    const struct ll_type *type = read_type(reader, whole);
    const int kind = api->GetValueKind(constant);

    if (kind == VALUE_ALIAS) {
        read_constant(reader, api->GetOperand(constant, 0), data);
    } else if (kind == VALUE_FUNCTION || kind == VALUE_VARIABLE) {
        *data = (struct datum){OBJECT_BASE, .object = note_of(reader, constant)->number};
    } else if ((kind == VALUE_INTEGER || kind == VALUE_REAL) && !member_count(api, whole) &&
               type->scalars.count) {
        *data = read_number(reader, constant, type->scalars.items[0]);
    } else if ((kind >= VALUE_ARRAY && kind <= VALUE_VECTOR) || kind == VALUE_DATA_ARRAY ||
               kind == VALUE_DATA_VECTOR) {
        for (uint32_t i = 0; i < member_count(api, whole); i++) {
            read_constant(reader,
                          kind <= VALUE_VECTOR ? api->GetOperand(constant, i)
                                               : reader->element_of(constant, i),
                          data);
            data += read_type(reader, member_type(api, whole, i))->scalars.count;
        }
    } else if (kind != VALUE_ZEROS && kind != VALUE_NULL) {
        array_foreach (scalar, &type->scalars)
            *data++ =
                kind == VALUE_UNDEF ? datum_open(0, scalar->bits) : datum_poison(scalar->bits);
    }
}

static struct ll_value new_value(struct reader *reader, llvm_ref value)
{
    const struct ll_value made = {read_type(reader, reader->api->TypeOf(value)),
                                  .slot = reader->global->slot_count};

    reader->global->slot_count = MIN(made.slot + made.type->scalars.count, MAX_SLOTS);
    if (reader->global->slot_count == MAX_SLOTS)
        reader->global->refusal = "it has too many values to interpret";
    *note_of(reader, value) = (struct note){value, made.type, made.slot};
    return made;
}

static struct ll_value read_operand(struct reader *reader, llvm_ref value)
{
    const struct ll_type *type = read_type(reader, reader->api->TypeOf(value));
    const struct note *note = note_of(reader, value);

    if (note->type || reader->global->refusal)
        return (struct ll_value){type, .slot = note->number};
    struct datum *data = arena_array(reader->arena, struct datum, type->scalars.count + 1);
    read_constant(reader, value, data);
    return (struct ll_value){type, data};
}

/* Of every "nofpclass(nan pzero)" in the text. Metadata is not read, and so forbids all. */
static uint32_t read_forbidden_classes(const char *text)
{
    static const struct {
        const char *word;
        uint32_t classes;
    } words[] = {{"all", CLASS_ALL},      {"nan", CLASS_NAN}, {"snan", 0x1},   {"qnan", 0x2},
                 {"inf", CLASS_INFINITY}, {"ninf", 0x4},      {"pinf", 0x200}, {"norm", 0x108},
                 {"nnorm", 0x8},          {"pnorm", 0x100},   {"sub", 0x90},   {"nsub", 0x10},
                 {"psub", 0x80},          {"zero", 0x60},     {"nzero", 0x20}, {"pzero", 0x40}};
    uint32_t classes = strstr(text, "!nofpclass") ? CLASS_ALL : 0;

    while ((text = strstr(text, "nofpclass("))) {
        for (text = strchr(text, '('); *text && *text != ')';) {
            const size_t length = strcspn(++text, " )");
            for (size_t i = 0; i < COUNT_OF(words); i++) {
                if (strlen(words[i].word) == length && !strncmp(text, words[i].word, length))
                    classes |= words[i].classes;
            }
            text += length;
        }
    }
    return classes;
}

static uint32_t read_flags(const char *text)
{
    static const struct {
        const char *word;
        uint32_t flags;
    } words[] = {
        {" nsw ", LL_NSW},           {" nuw ", LL_NUW},   {" exact ", LL_EXACT},
        {" disjoint ", LL_DISJOINT}, {" nneg ", LL_NNEG}, {" samesign ", LL_SAMESIGN},
        {" inbounds ", LL_INBOUNDS}, {" nnan ", LL_NNAN}, {" ninf ", LL_NINF},
        {" nsz ", LL_NSZ},           {" arcp ", LL_ARCP}, {" contract ", LL_CONTRACT},
        {" afn ", LL_AFN},           {" fast ", LL_FAST}, {" reassoc ", LL_REASSOC},
        {"!fpmath", LL_FPMATH},
    };
    uint32_t flags = read_forbidden_classes(text) << LL_NOFPCLASS_SHIFT;

    for (size_t i = 0; i < COUNT_OF(words); i++)
        flags |= strstr(text, words[i].word) ? words[i].flags : 0;
    return flags;
}

/* As in "range(i32 0, 10)". */
static struct ll_range read_range_attribute(const char *text)
{
    const char *found = strstr(text, " range(i");
    char *rest;

    if (!found)
        return (struct ll_range){0};
    const uint64_t low = strtoull(strchr(found + 1, ' '), &rest, 10);
    return (struct ll_range){low, strtoull(rest + 1, NULL, 10)};
}

/* Of several ranges, the first. */
static struct ll_range read_range(const struct reader *reader, llvm_ref inst, const char *text)
{
    const struct llvm_api *api = reader->api;
    llvm_ref node = api->GetMetadata(
        inst, api->GetMDKindIDInContext(reader->ir->context, "range", strlen("range")));

    if (!node ||
        api->SizeOfTypeInBits(reader->ir->layout, api->TypeOf(api->GetOperand(node, 0))) > 64)
        return read_range_attribute(text);
    return (struct ll_range){api->ConstIntGetZExtValue(api->GetOperand(node, 0)),
                             api->ConstIntGetZExtValue(api->GetOperand(node, 1))};
}

static void read_gep(struct reader *reader, llvm_ref value, struct ll_inst *inst)
{
    const struct llvm_api *api = reader->api;
    llvm_ref type = api->GetGEPSourceElementType(value);

    for (uint32_t i = 1; i < inst->operands.count && !reader->global->refusal; i++) {
        const bool is_field = i > 1 && api->GetTypeKind(type) == LLVM_TYPE_STRUCT;
        const uint32_t field = is_field ? inst->operands.items[i].constant->bits : 0;
        if (is_field)
            inst->offset += (int64_t)api->OffsetOfElement(reader->ir->layout, type, field);
        type = i > 1 ? member_type(api, type, field) : type;
        array_push(reader->arena, &inst->numbers, is_field ? 0 : size_of(reader, type));
    }
}

static int64_t first_scalar(struct reader *reader, llvm_ref value)
{
    const struct llvm_api *api = reader->api;
    llvm_ref type = api->TypeOf(api->GetOperand(value, 0));
    int64_t first = 0;

    for (uint32_t level = 0; level < api->GetNumIndices(value); level++) {
        const uint32_t index = api->GetIndices(value)[level];
        for (uint32_t i = 0; i < MIN(index, MAX_SCALARS); i++)
            first += read_type(reader, member_type(api, type, i))->scalars.count;
        type = member_type(api, type, index);
    }
    return first;
}

static const char *name_of(const struct reader *reader, llvm_ref value)
{
    return llvm_plain_name(reader->arena, reader->api, value);
}

static void read_call(struct reader *reader, llvm_ref value, struct ll_inst *inst)
{
    const struct llvm_api *api = reader->api;
    llvm_ref callee = api->GetCalledValue(value);
    const bool is_assembly = api->GetValueKind(callee) == VALUE_ASSEMBLY;

    inst->name = is_assembly ? "asm" : name_of(reader, callee);
    inst->operands.count = api->GetNumArgOperands(value);
    inst->detail = api->GetInstructionCallConv(value);
    /* An intrinsic of a later LLVM is to this one a function like any other. */
    if (is_assembly || (api->GetValueKind(callee) == VALUE_FUNCTION && api->GetIntrinsicID(callee)))
        ll_bind_intrinsic(reader->arena, inst);
    else
        array_push(reader->arena, &inst->operands, read_operand(reader, callee));
}

/* The word that follows `after` in the instruction. */
static const char *word_after(struct reader *reader, const char *text, const char *after)
{
    const char *found = strstr(text, after);

    text = found ? found + strlen(after) : text;
    return arena_strndup(reader->arena, text, strcspn(text, " "));
}

static void read_details(struct reader *reader, llvm_ref value, struct ll_inst *inst)
{
    const struct llvm_api *api = reader->api;
    struct arena *arena = reader->arena;

    switch (inst->opcode) {
    case LL_BR:
    case LL_SWITCH:
        for (uint32_t i = 0; i < api->GetNumSuccessors(value); i++)
            array_push(arena, &inst->numbers, note_of(reader, api->GetSuccessor(value, i))->number);
        for (uint32_t i = inst->operands.count;
             inst->opcode == LL_SWITCH && i < inst->numbers.count; i++)
            array_push(arena, &inst->operands, read_operand(reader, reader->case_of(value, i)));
        break;
    case LL_PHI:
        for (uint32_t i = 0; i < inst->operands.count; i++)
            array_push(arena, &inst->numbers,
                       note_of(reader, api->GetIncomingBlock(value, i))->number);
        break;
    case LL_ALLOCA:
        array_push(arena, &inst->numbers, size_of(reader, api->GetAllocatedType(value)));
        break;
    case LL_ATOMICRMW:
        inst->name = word_after(reader, inst->text,
                                strstr(inst->text, "atomicrmw volatile ") ? "atomicrmw volatile "
                                                                          : "atomicrmw ");
        /* fall through */
    case LL_LOAD:
    case LL_STORE:
    case LL_CMPXCHG:
        inst->detail = api->GetAlignment(value);
        break;
    case LL_GEP:
        read_gep(reader, value, inst);
        break;
    case LL_ICMP:
        inst->detail = api->GetICmpPredicate(value);
        break;
    case LL_FCMP:
        inst->detail = api->GetFCmpPredicate(value);
        break;
    case LL_SHUFFLEVECTOR:
        for (uint32_t i = 0; i < inst->result.type->scalars.count; i++)
            array_push(arena, &inst->numbers, api->GetMaskValue(value, i));
        break;
    case LL_EXTRACTVALUE:
    case LL_INSERTVALUE:
        array_push(arena, &inst->numbers, first_scalar(reader, value));
        break;
    case LL_CALL:
        read_call(reader, value, inst);
        break;
    default:
        inst->function =
            integer_function(inst->name) ? integer_function(inst->name) : real_function(inst->name);
    }
}

static void read_inst(struct reader *reader, llvm_ref value, struct ll_inst *inst)
{
    const struct llvm_api *api = reader->api;
    const bool is_expression = api->GetValueKind(value) == VALUE_EXPRESSION;

    inst->opcode = is_expression ? api->GetConstOpcode(value) : api->GetInstructionOpcode(value);
    inst->number = reader->inst_count++;
    inst->name = word_after(reader, inst->text, " = ");
    inst->result = read_operand(reader, value);
    for (int i = 0; i < api->GetNumOperands(value); i++) {
        llvm_ref operand = api->GetOperand(value, i);
        const bool is_callee = inst->opcode == LL_CALL && i == api->GetNumOperands(value) - 1;
        if (api->GetValueKind(operand) != VALUE_BLOCK && !is_callee)
            array_push(reader->arena, &inst->operands, read_operand(reader, operand));
    }
    if (!is_expression)
        inst->range = read_range(reader, value, inst->text);
    if (is_expression && (inst->opcode == LL_SHUFFLEVECTOR || inst->opcode == LL_EXTRACTVALUE))
        reader->global->refusal = "it has a constant expression that is not interpreted";
    if (!reader->global->refusal)
        read_details(reader, value, inst);
    if (!strcmp(inst->name, "trunc") && inst->result.type->scalars.count &&
        reader->global->integers.count < MAX_CONSTANTS)
        array_push(reader->arena, &reader->global->integers,
                   inst->result.type->scalars.items->bits);
    inst->flags = read_flags(inst->text) | reader->flags;
}

/* Constant expressions become instructions ahead of the entry block. */
static void hoist_expressions(struct reader *reader, llvm_ref user)
{
    const struct llvm_api *api = reader->api;

    for (int i = 0; i < api->GetNumOperands(user); i++) {
        llvm_ref value = api->GetOperand(user, i);
        if (api->GetValueKind(value) != VALUE_EXPRESSION || note_of(reader, value)->type)
            continue;
        hoist_expressions(reader, value);
        new_value(reader, value);
        array_push(&reader->scratch, &reader->expressions, value);
        const char *text = print(reader, value), *name = strstr(text, " (");
        while (name && name > text &&
               (name[-1] != ' ' || !strncmp(name, "nsw", 3) || !strncmp(name, "nuw", 3)))
            name--;
        struct ll_inst inst = {
            .text = arena_printf(reader->arena, "constant = %s", name ? name : text)};
        read_inst(reader, value, &inst);
        array_push(reader->arena, &reader->global->insts, inst);
    }
}

static bool has_attribute(const struct reader *reader, llvm_ref function, const char *name,
                          const char *value)
{
    llvm_ref attribute =
        reader->api->GetStringAttributeAtIndex(function, FUNCTION_INDEX, name, strlen(name));
    unsigned length = 0;
    const char *found = attribute ? reader->api->GetStringAttributeValue(attribute, &length) : NULL;

    return length && memmem(found, length, value, strlen(value));
}

static bool flushes(const struct reader *reader, llvm_ref function, const char *name)
{
    return has_attribute(reader, function, name, "preserve-sign") ||
           has_attribute(reader, function, name, "positive-zero") ||
           has_attribute(reader, function, name, "dynamic") || llc_flag(reader->llc, name);
}

/* Whether the mode is known, and flushes both operands and results. */
static bool surely_flushes(const struct reader *reader, llvm_ref function, const char *name)
{
    return has_attribute(reader, function, name, "preserve-sign") &&
           !has_attribute(reader, function, name, "ieee") &&
           !has_attribute(reader, function, name, "dynamic");
}

static uint32_t denormal_flags(const struct reader *reader, llvm_ref function)
{
    static const char all[] = "denormal-fp-math", f32[] = "denormal-fp-math-f32";
    const char *for_f32 = has_attribute(reader, function, f32, "") ? f32 : all;

    return (flushes(reader, function, all) ? LL_FLUSH_F32 | LL_FLUSH_REST : 0) |
           (flushes(reader, function, f32) ? LL_FLUSH_F32 : 0) |
           (surely_flushes(reader, function, for_f32) ? LL_MUST_FLUSH_F32 : 0) |
           (surely_flushes(reader, function, all) ? LL_MUST_FLUSH_REST : 0);
}

static uint32_t function_flags(const struct reader *reader, llvm_ref function)
{
    static const struct {
        const char *name;
        uint32_t flags;
    } attributes[] = {
        {"no-nans-fp-math", LL_NNAN},
        {"no-infs-fp-math", LL_NINF},
        {"no-signed-zeros-fp-math", LL_NSZ},
        {"approx-func-fp-math", LL_AFN},
        {"unsafe-fp-math", LL_FAST & ~(LL_NNAN | LL_NINF)},
    };
    const char *contraction = llc_flag(reader->llc, "fp-contract");
    uint32_t flags = contraction && !strcmp(contraction, "fast") ? LL_CONTRACT : 0;

    for (size_t i = 0; i < COUNT_OF(attributes); i++) {
        if (has_attribute(reader, function, attributes[i].name, "true") ||
            llc_flag(reader->llc, arena_printf(reader->arena, "enable-%s", attributes[i].name)))
            flags |= attributes[i].flags;
    }
    return flags | denormal_flags(reader, function);
}

/* Moves past the next instruction of a printed function. Only their lines have an indent of 2. */
static const char *next_line(struct reader *reader, const char **rest)
{
    do
        *rest = strstr(*rest, "\n  ") + strlen("\n  ");
    while (**rest == ' ' || **rest == ']');
    return arena_strndup(reader->arena, *rest, strcspn(*rest, "\n"));
}

/* Moves past the next parameter of a printed signature. */
static const char *next_parameter(struct reader *reader, const char **rest)
{
    const char *start = *rest;

    for (int depth = 0; **rest && (depth || !strchr(",)", **rest)); ++*rest)
        depth += !!strchr("(<{[", **rest) - !!strchr(")>}]", **rest);
    return arena_strndup(reader->arena, start, (*rest += **rest != 0) - start);
}

static void read_parameters(struct reader *reader, llvm_ref function, const char *text)
{
    static const char *const copying[] = {"byval", "byref"};
    const struct llvm_api *api = reader->api;
    const char *start = strstr(text, "define "), *name = strchr(start, '@'),
               *rest = strchr(name, '(') + 1;
    const char *result = arena_strndup(reader->arena, start, name - start);

    reader->global->result_range = read_range_attribute(result);
    reader->global->result_flags = (read_flags(result) & LL_NOFPCLASS) | reader->flags;
    for (uint32_t i = 0; i < api->CountParams(function); i++) {
        const char *own = next_parameter(reader, &rest);
        struct ll_parameter parameter = {new_value(reader, api->GetParam(function, i)), NULL,
                                         read_range_attribute(own),
                                         (read_flags(own) & LL_NOFPCLASS) | reader->flags};
        const bool is_kernel = convention_is_kernel(api->GetFunctionCallConv(function));
        llvm_ref attribute = api->GetEnumAttributeAtIndex(
            function, i + 1,
            api->GetEnumAttributeKindForName(copying[is_kernel], strlen(copying[is_kernel])));
        if (attribute)
            parameter.copied = read_type(reader, api->GetTypeAttributeValue(attribute));
        if (attribute && is_kernel && parameter.value.type->scalars.items->bits != 64)
            reader->global->refusal =
                "a byref argument's address space cannot reach the kernel's arguments";
        array_push(reader->arena, &reader->global->parameters, parameter);
    }
}

#define foreach_block(block, api, function)                           \
    for (llvm_ref block = (api)->GetFirstBasicBlock(function); block; \
         block = (api)->GetNextBasicBlock(block))
#define foreach_inst(inst, api, block)                            \
    for (llvm_ref inst = (api)->GetFirstInstruction(block); inst; \
         inst = (api)->GetNextInstruction(inst))

static bool has_any_word(const char *text, const char *const *words)
{
    for (; *words; words++) {
        if (strstr(text, *words))
            return true;
    }
    return false;
}

static void read_promises(struct ll_global *function, const char *text)
{
    bool has_call = false;

    array_foreach (inst, &function->insts)
        has_call |= inst->opcode == LL_CALL && !inst->function && !inst->handler;
    function->may_enable_lanes =
        has_any_word(text, (const char *[]){"wqm", "wwm", "amdgcn.image.", NULL});
    function->promises_no_alias =
        has_call ||
        has_any_word(text, (const char *[]){" noalias", "!noalias ", "!alias", "!tbaa", "invariant",
                                            "noclobber", "sret(", "initializes(", NULL});
    function->promises_alignment =
        has_call || has_any_word(text, (const char *[]){"!align", "\"align\"", NULL});
}

static void read_function(struct reader *reader, llvm_ref function)
{
    const struct llvm_api *api = reader->api;
    struct ll_global *global = reader->global;
    const char *text = print(reader, function), *rest = text;

    reader->flags = function_flags(reader, function);
    global->convention = api->GetFunctionCallConv(function);
    read_parameters(reader, function, rest);
    foreach_block(block, api, function)
    {
        foreach_inst(inst, api, block) hoist_expressions(reader, inst);
    }
    uint32_t count = global->insts.count;
    foreach_block(block, api, function)
    {
        note_of(reader, block)->number = count;
        foreach_inst(inst, api, block) new_value(reader, inst), count++;
    }
    foreach_block(block, api, function)
    {
        foreach_inst(value, api, block)
        {
            struct ll_inst inst = {.text = next_line(reader, &rest),
                                   .block = note_of(reader, block)->number};
            read_inst(reader, value, &inst);
            array_push(reader->arena, &global->insts, inst);
        }
    }
    read_promises(global, text);
    /* Other functions give their expressions other slots. */
    array_foreach (expression, &reader->expressions)
        note_of(reader, *expression)->type = NULL;
    reader->expressions.count = 0;
}

static void read_variable(struct reader *reader, llvm_ref variable)
{
    const struct llvm_api *api = reader->api;
    struct ll_global *global = reader->global;
    llvm_ref initializer = api->GetInitializer(variable);
    const int kind = initializer ? api->GetValueKind(initializer) : VALUE_UNDEF;

    global->space = api->GetPointerAddressSpace(api->TypeOf(variable));
    global->size = size_of(reader, api->GlobalGetValueType(variable));
    global->is_constant = api->IsGlobalConstant(variable);
    global->is_internal = api->GetLinkage(variable) == LINKAGE_INTERNAL ||
                          api->GetLinkage(variable) == LINKAGE_PRIVATE;
    if (!global->is_defined && !*name_of(reader, variable)) /* llc numbers these as it meets them */
        global->refusal = "a variable has neither a name nor a definition";
    global->starts_as_zeros = kind == VALUE_ZEROS;
    if (kind != VALUE_ZEROS && kind != VALUE_UNDEF && kind != VALUE_POISON)
        global->initializer = read_operand(reader, initializer);
}

static void read_globals(struct reader *reader, struct ll_module *module)
{
    const struct llvm_api *api = reader->api;
    ARRAY(llvm_ref) values = {0};

    for (llvm_ref at = api->GetFirstFunction(reader->ir->module); at; at = api->GetNextFunction(at))
        array_push(&reader->scratch, &values, at);
    for (llvm_ref at = api->GetFirstGlobal(reader->ir->module); at; at = api->GetNextGlobal(at))
        array_push(&reader->scratch, &values, at);
    uint32_t unnamed = 0;
    array_foreach (value, &values) {
        const char *name = name_of(reader, *value);
        array_push(reader->arena, &module->globals,
                   (struct ll_global){
                       *name ? name : arena_printf(reader->arena, "__unnamed_%u", unnamed + 1),
                       api->GetValueKind(*value) == VALUE_FUNCTION, !api->IsDeclaration(*value)});
        unnamed += !*name;
        note_of(reader, *value)->number = module->globals.count;
    }
    for (uint32_t i = 0; i < values.count; i++) {
        reader->global = &module->globals.items[i];
        if (!reader->global->is_function)
            read_variable(reader, values.items[i]);
        else if (reader->global->is_defined)
            read_function(reader, values.items[i]);
    }
}

bool ll_read(struct arena *arena, const struct llc *llc, const char *path, const char *text,
             struct ll_module *module, struct error *error)
{
    struct llvm_ir ir;
    struct reader reader = {arena, .ir = &ir, .api = &ir.api, .llc = llc};

    *module = (struct ll_module){0};
    if (!llvm_ir_parse(llc, path, text, &ir, error))
        return false;
    void *element_of = dlsym(ir.api.library, "LLVMGetAggregateElement"); /* from LLVM 15 */
    reader.element_of = (llvm_ref(*)(llvm_ref, unsigned))(
        element_of ? element_of : dlsym(ir.api.library, "LLVMGetElementAsConstant"));
    reader.case_of =
        (llvm_ref(*)(llvm_ref, unsigned))dlsym(ir.api.library, "LLVMGetSwitchCaseValue");
    read_globals(&reader, module);
    arena_free(&reader.scratch);
    llvm_ir_dispose(&ir);
    return true;
}
